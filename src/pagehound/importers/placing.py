"""Which of an import's watches the store has already, and what the new ones are called."""

import re
from collections import Counter, defaultdict, deque

import msgspec
from sqlalchemy import Connection

from pagehound.importers.past import Past
from pagehound.importers.report import Imported, Omission
from pagehound.store import history, watches
from pagehound.store.watches import StoredWatch
from pagehound.watch.settings import Settings

_WHAT_IS_WATCHED = ("url", "method", "body", "template", "ignore", "when")
_LEFT = "the watch in the store is left as it is"
_OWN_HISTORY = "the watch has a history in the store; to take the file's, `remove --purge` it and import again"


class Placer:
    """A watch is known by the settings that it was created with, so later edits make no difference."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._earlier: dict[bytes, deque[StoredWatch]] = defaultdict(deque)
        self._names: set[str] = set()
        self._numbers = Counter[str]()
        self._placed: dict[bytes, str] = {}
        for stored in watches.listed(connection):
            self._earlier[_identity(_applied(stored))].append(stored)
            self._names.add(stored.name)

    def place(self, settings: Settings, past: Past, entry: Imported) -> StoredWatch | None:
        """Set the entry's name and outcome. Gives the watch, perhaps a removed one, that the store has for it."""
        whole, known = msgspec.json.encode(settings), None
        if whole in self._placed and not past.versions:
            entry.name, entry.outcome = self._placed[whole], "present"
        elif twins := self._earlier.get(_identity(settings)):
            known = twins.popleft()
            entry.name, entry.outcome, before = known.name, "present", _applied(known)
            if keys := [key for key in before | settings if key != "name" and before.get(key) != settings.get(key)]:
                entry.omissions.append(Omission(", ".join(keys), _LEFT))
        else:
            entry.name, known = self._free_name(settings)
        self._placed[whole] = entry.name
        if known is None:
            entry.versions = len(past.versions)
        elif past.versions:
            kept = {version.time for version in history.entries(self._connection, known.id)}
            if new := sum(version.time not in kept for version in past.versions):
                entry.omissions.append(Omission(f"{new:,} of {len(past.versions):,} snapshots", _OWN_HISTORY))
        return known

    def _free_name(self, settings: Settings) -> tuple[str, StoredWatch | None]:
        stem = settings["name"]
        while True:
            self._numbers[stem] += 1
            name = stem if self._numbers[stem] == 1 else f"{stem}-{self._numbers[stem]}"
            if name not in self._names:
                removed = watches.by_names(self._connection, [name]).get(name)
                if removed is None or _identity(_applied(removed)) == _identity(settings):
                    self._names.add(name)
                    return name, removed


def _applied(stored: StoredWatch) -> Settings:
    return msgspec.json.decode(stored.applied, type=Settings | None) or {}


def _identity(settings: Settings) -> bytes:
    stem = re.sub(r"(-\d+)+$", "", settings.get("name", ""))
    return msgspec.json.encode([stem, *map(settings.get, _WHAT_IS_WATCHED)])
