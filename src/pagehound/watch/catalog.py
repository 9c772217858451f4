"""Adding, changing and removing watches."""

import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection

from pagehound.config.typed import nearest
from pagehound.errors import UsageError
from pagehound.store import outbox, watches
from pagehound.store.watches import StoredWatch
from pagehound.watch.library import Library
from pagehound.watch.settings import Settings, Watch, name_from, read_settings, shown_url
from pagehound.watch.state import WatchState

_TIMING = ("every", "timezone", "active", "jitter")


def find(connection: Connection, names: Sequence[str], *, removed: bool = False) -> list[StoredWatch]:
    """The watches of these names. `removed` allows those of which only the history is left."""
    found = watches.by_names(connection, names)
    for name in names:
        if name not in found:
            raise UsageError(f"there is no watch named {name!r}; {nearest(name, watches.all_names(connection))}")
        if found[name].removed and not removed:
            raise UsageError(f"the watch {name!r} was removed; `pagehound history` still has its past")
    return [found[name] for name in dict.fromkeys(names)]


def settings_of(stored: StoredWatch) -> Settings:
    return msgspec.json.decode(stored.settings, type=Settings)


class Catalog:
    """Changes within one transaction. Each is checked as it is made, and all are written by `flush`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.library = Library(connection)
        self._added: list[dict[str, Any]] = []
        self._changed: list[dict[str, Any]] = []

    def read(self, data: object, folder: Path | None, force: bool = False) -> Settings:
        """Settings as a user gave them. With no `folder` they can name no file to read."""
        settings = read_settings(data)
        if folder:
            self.library.take_files(self.connection, settings, folder, force)
        return settings

    def add(self, settings: Settings) -> str:
        if "name" not in settings:
            stem = name_from(settings.get("url", ""))
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            settings["name"] = next(name for name in names if not watches.by_names(self.connection, [name]))
        name: str = settings["name"]
        stored = watches.by_names(self.connection, [name]).get(name)
        if stored and not stored.removed:
            raise UsageError(f"there is already a watch named {name!r}; use `pagehound edit`, or another name")
        self.put(stored, settings, applied=settings)
        self.flush()
        return name

    def edit(self, stored: StoredWatch, changes: Settings, unset: Iterable[str] = ()) -> None:
        dropped = set(unset)
        for key in dropped - set(Watch.__struct_fields__):
            raise UsageError(f"{key!r} is not a setting; {nearest(key, Watch.__struct_fields__)}")
        settings = {key: value for key, value in settings_of(stored).items() if key not in dropped} | changes
        name = settings.get("name", "")
        if name != stored.name and watches.by_names(self.connection, [name]):
            raise UsageError(f"the name {name!r} is taken, by a watch or by the history of a removed one")
        self.put(stored, settings, applied=None)
        self.flush()

    def put(self, stored: StoredWatch | None, settings: Settings, applied: Settings | None) -> None:
        """Create or update. `applied` is what `add` or a file gave, to tell later edits from."""
        plan = self.library.plan(settings)
        plan.check()
        watch, now = plan.watch, time.time()
        row = {
            "name": watch.name,
            "url": shown_url(watch.url),
            "settings": _json(settings),
            "applied": stored.applied if stored and applied is None else _json(applied),
            "tags": _json(watch.tags),
            "paused": watch.paused,
            "due_at": now,
        }
        if stored is None:
            self._added.append(row)
            return
        row |= {"watch_id": stored.id, "removed": False, "health": stored.health, "state": stored.state}
        if stored.removed:
            row |= {"health": "new", "state": WatchState(versions=WatchState.of(stored.state).versions).to_json()}
        else:
            before = self.library.watch(stored.settings)
            self._redirect_waiting(stored.id, before, watch)
            if stored.checked_at and all(getattr(before, key) == getattr(watch, key) for key in _TIMING):
                row["due_at"] = stored.due_at
            elif stored.checked_at:
                row["due_at"] = watch.schedule.next_due(watch.name, stored.checked_at)
        self._changed.append(row)

    def set_paused(self, stored: StoredWatch, paused: bool) -> None:
        """Unlike other edits this checks nothing, so that a broken watch can be paused."""
        settings = {key: value for key, value in settings_of(stored).items() if key != "paused"}
        if self.library.watch(settings).paused != paused:
            settings["paused"] = paused
        watches.change(self.connection, [{"watch_id": stored.id, "settings": _json(settings), "paused": paused}])

    def put_tag(self, name: str, settings: Settings) -> None:
        """The tag's watches take up its settings at once."""
        if self.library.tags.get(name) == settings:
            return
        tagged = list(watches.listed(self.connection, name))
        before = [self.library.watch(stored.settings) for stored in tagged]
        self.library.put_tag(self.connection, name, settings)
        for stored, old in zip(tagged, before, strict=True):
            new = self.library.watch(stored.settings)
            self._redirect_waiting(stored.id, old, new)
            due = new.schedule.next_due(new.name, stored.checked_at) if stored.checked_at else stored.due_at
            self._changed.append({"watch_id": stored.id, "paused": new.paused, "due_at": due})
        self.flush()

    def remove(self, stored: StoredWatch, purge: bool) -> None:
        if purge:
            watches.purge(self.connection, stored.id)
        else:
            watches.change(self.connection, [{"watch_id": stored.id, "removed": True}])

    def flush(self) -> None:
        watches.add(self.connection, self._added)
        watches.change(self.connection, self._changed)
        self._added, self._changed = [], []

    def _redirect_waiting(self, watch_id: int, old: Watch, new: Watch) -> None:
        """What could not be delivered to a mistyped target goes to the one that replaces it."""
        saves = [_json(save) for save in old.save], [_json(save) for save in new.save]
        for before, after in ((old.notify, new.notify), saves):
            gone, come = (
                [each for each in before if each not in after],
                [each for each in after if each not in before],
            )
            for old_target, new_target in zip(gone, come, strict=False):
                outbox.redirect(self.connection, watch_id, old_target, new_target)


def _json(value: Mapping[str, Any] | object) -> str:
    return msgspec.json.encode(value).decode()
