"""Files of watches: `apply` reads one into the store, and `dump` writes one."""

from collections.abc import Iterable
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection
lazy import xxhash

from pagehound.config.typed import read
from pagehound.config.yamlfile import yaml_file
from pagehound.errors import ConfigError, under
from pagehound.store import watches
from pagehound.store.watches import StoredWatch
from pagehound.watch.catalog import Catalog, settings_of
from pagehound.watch.library import Library
from pagehound.watch.plan import check_shareable
from pagehound.watch.settings import Settings, Watch, name_from

_ABSENT = sentinel("_ABSENT")


class WatchFile(Struct, frozen=True):
    watches: tuple[Any, ...] = ()
    defaults: dict[str, Any] = {}
    tags: dict[str, Any] = {}

    @staticmethod
    def shorthand(value: object) -> dict[str, object]:
        if not isinstance(value, list):
            raise ConfigError("expected `watches:` with a list of watches below it")
        return {"watches": value}


class Applied(Struct):
    """The names of a file's watches, by what happened to them."""

    created: list[str] = []
    updated: list[str] = []
    unchanged: list[str] = []
    notes: list[str] = []


def apply_file(connection: Connection, path: str | PathLike[str], force: bool) -> Applied:
    catalog, folder, report = Catalog(connection), Path(path).absolute().parent, Applied()
    with yaml_file(path) as data:
        file, below = read(data, WatchFile), () if isinstance(data, list) else ("watches",)
        with under("defaults"):
            defaults = shareable(catalog.read(file.defaults, folder, force))
        for tag, given in file.tags.items():
            with under("tags", tag):
                catalog.put_tag(tag, shareable(catalog.read(given, folder, force), "tags"))
        entries = _entries(catalog, file, defaults, folder, force, below)
        stored = watches.by_names(connection, list(entries))
        for name, (index, settings) in entries.items():
            with under(*below, index):
                _apply(catalog, stored.get(name), settings, force, report)
    catalog.flush()
    report.notes += catalog.library.notes
    return report


def shareable(settings: Settings, *also_barred: str) -> Settings:
    for key in settings.keys() & {"name", "url", *also_barred}:
        raise ConfigError("cannot be shared; give it in each watch", key)
    check_shareable(msgspec.convert(settings, Watch))
    return settings


def _entries(
    catalog: Catalog, file: WatchFile, defaults: Settings, folder: Path, force: bool, below: tuple[str, ...]
) -> dict[str, tuple[int, Settings]]:
    """Each watch's place in the file and its settings. A tag's setting wins over the file's default."""
    entries: dict[str, tuple[int, Settings]] = {}
    tags = catalog.library.tags
    for index, given in enumerate(file.watches):
        if given is None:
            continue
        with under(*below, index):
            own = catalog.read(given, folder, force)
            name = own.get("name") or _made_up_name(own.get("url", ""), entries)
            if name in entries:
                raise ConfigError(f"{name!r} is also the name of watch {entries[name][0] + 1}; rename one", "name")
        tagged = {key for tag in (defaults | own).get("tags", ()) for key in tags.get(tag, ())}
        inherited = {key: value for key, value in defaults.items() if key not in tagged and key not in own}
        entries[name] = index, {"name": name} | own | inherited | {"name": name}
    return entries


def _made_up_name(url: str, taken: dict[str, Any]) -> str:
    """It depends on the URL alone, so that a watch keeps its history when the file's order changes."""
    stem = f"{name_from(url)}-{xxhash.xxh32_hexdigest(url.encode())[:6]}"
    return next(name for number in count(1) if (name := f"{stem}-{number}" if number > 1 else stem) not in taken)


def _apply(catalog: Catalog, stored: StoredWatch | None, wanted: Settings, force: bool, report: Applied) -> None:
    name = wanted["name"]
    if stored is None or stored.removed:
        catalog.put(stored, wanted, applied=wanted)
        report.created.append(name)
        return
    current, applied = settings_of(stored), msgspec.json.decode(stored.applied, type=Settings)
    kept = [] if force else _edited_elsewhere(current, applied, wanted)
    settings = {key: value for key, value in wanted.items() if key not in kept}
    settings |= {key: current[key] for key in kept if key in current}
    if kept:
        report.notes.append(f"{name}: kept {', '.join(kept)} as edited elsewhere; --force takes the file's")
    same = _encoded(settings) == _encoded(current)
    (report.unchanged if same else report.updated).append(name)
    if same and applied == wanted:
        catalog.library.plan(settings).check()  # its template file may have changed
    else:
        catalog.put(stored, settings, applied=wanted)


def _encoded(settings: Settings) -> dict[str, bytes]:
    """In a template, the order of rules counts: it is the order of columns."""
    return {key: msgspec.json.encode(value) for key, value in settings.items()}


def _edited_elsewhere(current: Settings, applied: Settings, wanted: Settings) -> list[str]:
    keys = current | applied
    return [
        key for key in keys if current.get(key, _ABSENT) not in (applied.get(key, _ABSENT), wanted.get(key, _ABSENT))
    ]


def dump(library: Library, stored: Iterable[StoredWatch]) -> dict[str, Any]:
    """What `apply` turns back into the same watches, in this store or another."""
    entries = [_portable(settings_of(watch), library) for watch in stored]
    tags = {name: _portable(settings, library) for name, settings in library.tags.items()}
    return ({"tags": tags} if tags else {}) | {"watches": entries}


def _portable(settings: Settings, library: Library) -> Settings:
    """A shared template that no file holds as it is gets written out in full."""
    result = {key: settings[key] for key in ("name", "url") if key in settings} | settings
    name = result.get("template")
    template = library.templates.get(name) if isinstance(name, str) else None
    if template and (template.file_spec != template.spec or not Path(template.name).is_file()):
        result["template"] = msgspec.json.decode(template.spec)
    if result.get("save"):
        result["save"] = [_portable(save, library) for save in result["save"]]
    return result
