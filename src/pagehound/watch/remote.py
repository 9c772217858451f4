"""Settings that come through the web. They read no file and no environment variable, and write to one folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from pagehound.config.typed import normal_key, read
from pagehound.errors import ConfigError, under
from pagehound.store import watches
from pagehound.store.database import Database
from pagehound.watch.catalog import Catalog, find, settings_of
from pagehound.watch.destinations import Limits, check_destinations, confined_saves
from pagehound.watch.exposure import Typed, guard_secrets, guard_tagged, refuse_variables, typed_out
from pagehound.watch.library import Library
from pagehound.watch.masks import shown, unmasked
from pagehound.watch.plan import Plan
from pagehound.watch.settings import Settings, read_settings
from pagehound.watch.watchfile import Applied, WatchFile, shareable


class Saved(Struct):
    name: str
    notes: list[str] = []


@dataclass(slots=True)
class Remote:
    """A store as the web may change it."""

    database: Database
    limits: Limits

    def settings(self, name: str) -> Settings:
        """A watch's own settings, with secrets hidden."""
        return shown(self._stored(name))

    def add(self, given: Settings) -> Saved:
        settings, notes = self.admit(given)
        with self.database.write() as connection:
            return Saved(Catalog(connection).add(settings), notes)

    def edit(self, name: str, given: Settings) -> Saved:
        """A setting that is None goes back to its default."""
        before = self._stored(name)
        settings, notes = self.admit(given, before)
        with self.database.write() as connection:
            (stored,) = find(connection, [name])
            _need_unedited(settings_of(stored), before)
            Catalog(connection).edit(stored, settings, before.keys() - settings.keys())
        return Saved(settings["name"], notes)

    def apply(self, file: WatchFile) -> Applied:
        """Create or edit a file's tags and watches by name: all of them, or on any error none. What it omits stays."""
        library, report = self._library(), Applied()
        old_tags = dict(library.tags)
        typed = self._admit_tags(file, library, report)
        entries = _entries(file, library)
        with self.database.read() as connection:
            found = watches.by_names(connection, list(entries)).values()
        before, admitted = {row.name: settings_of(row) for row in found if not row.removed}, {}
        for index, (name, given) in enumerate(entries.items()):
            with under("watches", index):
                admitted[name], notes = _admitted(given, before.get(name, {}), library, self.limits, typed)
            report.notes += [f"{name}: {note}" for note in notes]
        with self.database.write() as connection:
            catalog = Catalog(connection)
            _put_tags(catalog, old_tags, library.tags, typed)
            stored = watches.by_names(connection, list(entries))
            for index, (name, settings) in enumerate(admitted.items()):
                row, old = stored.get(name), before.get(name)
                with under("watches", index):
                    _need_unedited(settings_of(row) if row and not row.removed else None, old)
                    if settings != old:
                        catalog.put(row, settings, applied=None if old else settings)
                (report.unchanged if settings == old else report.updated if old else report.created).append(name)
            catalog.flush()
        return report

    def retag(self, names: Sequence[str], tag: str, *, on: bool) -> None:
        with self.database.write() as connection:
            catalog = Catalog(connection)
            for stored in find(connection, names):
                before = settings_of(stored)
                tags = [each for each in before.get("tags", ()) if each != tag] + [tag] * on
                catalog.put(stored, _admitted({"tags": tags}, before, catalog.library, self.limits)[0], applied=None)
            catalog.flush()

    def plan(self, given: Settings, watch: str | None = None) -> Plan:
        """How a watch would be fetched and read with these edits. Nothing is stored."""
        settings, _ = self.admit(given, None if watch is None else self._stored(watch))
        plan = self._library().plan({"name": "preview"} | settings)
        plan.check()
        return plan

    def rules(self, given: Settings) -> Plan:
        """For a page that is not fetched."""
        return self._library().plan(read_settings(given))

    def admit(self, given: Settings, before: Settings | None = None) -> tuple[Settings, list[str]]:
        """The settings to store, and what the user should know. It may look up names, so it holds no lock."""
        return _admitted(given, before or {}, self._library(), self.limits)

    def _admit_tags(self, file: WatchFile, library: Library, report: Applied) -> Typed:
        """Take the file's tags into this view of the library. Nothing is stored."""
        typed = {}
        for tag, entry in file.tags.items():
            with under("tags", tag):
                given = read(entry, dict[str, Any])
                settings, notes = _admitted(given, library.tags.get(tag, {}), library, self.limits)
                if settings != library.tags.get(tag):
                    library.tags[tag] = shareable(settings, "tags")
                    notes.insert(0, "the tag's settings were saved")
            typed[tag] = typed_out(given)
            report.notes += [f"{tag}: {note}" for note in notes]
        return typed

    def _library(self) -> Library:
        with self.database.read() as connection:
            return Library(connection)

    def _stored(self, name: str) -> Settings:
        with self.database.read() as connection:
            return settings_of(find(connection, [name])[0])


def _admitted(
    given: Settings, before: Settings, library: Library, limits: Limits, typed: Typed | None = None
) -> tuple[Settings, list[str]]:
    unset = {normal_key(key) for key, value in given.items() if value is None}
    edits = {normal_key(key): value for key, value in given.items() if value is not None}
    # Their masks are recognised by the list items that hold them, which must first have their stored form.
    edits |= read_settings({key: edits[key] for key in edits.keys() & {"render", "notify"}})
    edits, restored = unmasked(edits, before)
    edits = read_settings(edits)
    refuse_variables(edits, before)
    settings = {key: value for key, value in before.items() if key not in unset} | edits
    if "name" not in settings and "name" in before:
        settings["name"] = before["name"]
    if edits.get("name", "") in (".", ".."):
        raise ConfigError("needs more than dots", "name")
    if "save" in edits:
        settings["save"] = list(confined_saves(edits["save"], before.get("save", []), limits.output))
    check_destinations(settings, before, limits)
    masks = shown(before)
    kept = restored + [(key,) for key in settings.keys() & before.keys() - edits.keys() if masks[key] != before[key]]
    return settings, guard_secrets(settings, before, library, kept, typed or {})


def _put_tags(catalog: Catalog, before: dict[str, Settings], tags: dict[str, Settings], typed: Typed) -> None:
    if catalog.library.tags != before:
        raise ConfigError("were edited elsewhere just now; apply the file again", "tags")
    changed = [tag for tag in tags if tags[tag] != before.get(tag)]
    for tag in changed:
        with under("tags", tag):
            catalog.put_tag(tag, tags[tag])
    for tag in changed:
        with under("tags", tag):
            for stored in watches.listed(catalog.connection, tag):
                guard_tagged(settings_of(stored), before, tags, typed)
                catalog.library.plan(stored.settings).check()


def _entries(file: WatchFile, library: Library) -> dict[str, Settings]:
    """By name, each with the file's defaults, unless one of its tags has that setting."""
    with under("defaults"):
        defaults = read_settings(file.defaults)
    entries: dict[str, Settings] = {}
    for index, given in enumerate(file.watches):
        with under("watches", index):
            own = read_settings(given)
            if "name" not in own or own["name"] in entries:
                raise ConfigError("each watch needs a name of its own", "name")
        tagged = {key for tag in (defaults | own).get("tags", ()) for key in library.tags.get(tag, ())}
        entries[own["name"]] = {key: value for key, value in defaults.items() if key not in tagged} | own
    return entries


def _need_unedited(now: Settings | None, before: Settings | None) -> None:
    if now != before:
        raise ConfigError("the watch was edited elsewhere just now; save again")
