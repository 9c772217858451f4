"""An import from start to end. Everything is read and checked first, then written in one transaction."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from pagehound.config.secrets import masked
from pagehound.errors import UsageError
from pagehound.importers.draft import Draft, Source, Unfit
from pagehound.importers.formats import read_file, read_folder
from pagehound.importers.past import Past, past_of
from pagehound.importers.placing import Placer
from pagehound.importers.report import Imported, ImportReport, Omission
from pagehound.importers.vetting import MAX_URL, Admit, tidy, vetted
from pagehound.store import watches
from pagehound.store.database import Database
from pagehound.watch.catalog import Catalog
from pagehound.watch.settings import Settings

MAX_ENTRIES = 100_000
MAX_SETTINGS_BYTES = 100_000_000
_LONGEST_REASON = 300


@dataclass(slots=True)
class _Ready:
    entry: Imported
    settings: Settings
    past: Past


def import_path(database: Database, path: Path, *, dry_run: bool = False) -> ImportReport:
    """A file or a data folder. Raises UsageError if it cannot be read at all, and then nothing is stored."""
    with _naming(str(path)):
        if path.is_dir():
            return _import(database, read_folder(path), dry_run)
        with path.open("rb") as file:
            return _import(database, read_file(file, path), dry_run)


def import_upload(
    database: Database, content: bytes, name: str, *, dry_run: bool = False, admit: Admit | None = None
) -> ImportReport:
    """As `import_path`, but no file is read: `name` only appears in errors. `admit` runs with no lock held."""
    with _naming(tidy(name) or "the upload"):
        return _import(database, read_file(io.BytesIO(content), None), dry_run, admit)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"cannot import {name}: {error}") from None
    except OSError as error:
        raise UsageError(f"cannot import {error.filename or name}: {error.strerror or error}") from None


def _import(database: Database, source: Source, dry_run: bool, admit: Admit | None = None) -> ImportReport:
    drafts = _bounded(source.drafts)
    with database.read() as connection:
        catalog = Catalog(connection)
    ready = [_prepare(draft, catalog, admit) for draft in drafts]
    with database.read() if dry_run else database.write() as connection:
        _place(connection, [each for each in ready if each.settings], dry_run)
    return ImportReport(source.kind, dry_run, [each.entry for each in ready], list(source.notes))


def _bounded(drafts: Iterable[Draft]) -> list[Draft]:
    """Global rules are repeated in each watch, so a small file may hold a great deal."""
    taken, size = [], 0
    for draft in drafts:
        taken.append(draft)
        size += len(msgspec.json.encode([draft.url, draft.title, draft.settings, draft.omissions]))
        if len(taken) > MAX_ENTRIES or size > MAX_SETTINGS_BYTES:
            limits = f"{MAX_ENTRIES:,} entries or {MAX_SETTINGS_BYTES // 1_000_000} MB of settings"
            raise Unfit(f"it has more than the limit of {limits}; split it")
    if not taken:
        raise Unfit("it has no entries")
    return taken


def _prepare(draft: Draft, catalog: Catalog, admit: Admit | None) -> _Ready:
    settings: Settings = {}
    past = Past()
    if not draft.skipped:
        with draft.or_skipped():
            settings = vetted(draft, catalog, admit)
            past = past_of(draft, settings["name"], settings["url"])
    entry = Imported(
        tidy(draft.title),
        masked(settings.get("url", draft.url[:MAX_URL])),
        "skipped" if draft.skipped else "created",
        [key for key in settings if key not in ("name", "url")],
        omissions=[Omission(_short(each.what), _short(each.why)) for each in dict.fromkeys(draft.omissions)],
    )
    return _Ready(entry, settings, past)


def _place(connection: Connection, ready: list[_Ready], dry_run: bool) -> None:
    placer, catalog, pasts = Placer(connection), Catalog(connection), {}
    for each in ready:
        entry = each.entry
        known = placer.place(each.settings, each.past, entry)
        if entry.outcome == "created" and not dry_run:
            settings = each.settings | {"name": entry.name}
            catalog.put(known, settings, applied=settings)
            if entry.versions:
                pasts[entry.name] = each.past
    catalog.flush()
    for name, stored in watches.by_names(connection, list(pasts)).items():
        pasts[name].store(connection, stored)


def _short(text: str) -> str:
    """The end is kept, as it says what follows."""
    half = _LONGEST_REASON // 2
    return text if len(text) <= _LONGEST_REASON else f"{text[:half]}…{text[-half:]}"
