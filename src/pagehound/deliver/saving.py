"""Writing waiting saves to their files, each exactly once.

A file is built whole beside its place, the outbox notes that, and only then is it renamed. After a crash, a
noted file that is still there was not renamed, and one that is gone was.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec

from pagehound.deliver.retry import give_up_for_now
from pagehound.deliver.save import PendingSave, Save
from pagehound.errors import PagehoundError
from pagehound.export import ColumnsChanged, Output, write_appended
from pagehound.export.files import cause_of
from pagehound.record import Layout, Record
from pagehound.store import outbox
from pagehound.store.database import Database
from pagehound.store.outbox import Item

_MAX_BATCH_RECORDS = 20_000


@dataclass
class _Batch:
    """Saves that follow each other into one file with the same columns, and are written in one go."""

    mode: str
    output: Output
    layout: Layout
    items: list[Item] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)


def write_saves(database: Database, items: list[Item]) -> None:
    stuck: dict[Path, str] = {}
    for path, batch in _batches(database, _unfinished(database, items)):
        if path not in stuck:
            try:
                _write(database, path, batch)
            except OSError as error:
                stuck[path] = f"cannot write {path}: {cause_of(error)}"
            except PagehoundError as error:
                stuck[path] = f"cannot write {path}: {error}"
        if path in stuck:  # later rows wait too, so that the file stays in order
            give_up_for_now(database, batch.items, stuck[path])


def _unfinished(database: Database, items: list[Item]) -> list[Item]:
    staged = {item.id: Path(item.staged) for item in items if item.staged}
    done = {number for number, path in staged.items() if path.parent.is_dir() and not path.exists()}
    if staged:
        with database.write() as connection:
            outbox.remove(connection, list(done))
            outbox.mark_staged(connection, list(staged), None)
    return [item for item in items if item.id not in done]


def _batches(database: Database, items: list[Item]) -> Iterator[tuple[Path, _Batch]]:
    open_batches: dict[Path, _Batch] = {}
    held = 0
    for item in items:
        with database.read() as connection:
            if (content := outbox.content(connection, item.id)) is None:
                continue
        save, pending = (msgspec.json.decode(item.target, type=Save), msgspec.json.decode(content, type=PendingSave))
        path = Path(os.path.realpath(save.path(pending.variables, pending.times)))
        shape = save.mode, msgspec.structs.replace(save.output, several_pages=pending.several_pages), pending.layout
        batch = open_batches.get(path)
        if batch and (batch.mode, batch.output, batch.layout) != shape:
            yield path, open_batches.pop(path)
        batch = open_batches.setdefault(path, _Batch(*shape))
        batch.items.append(item)
        batch.records[0 if save.mode == "replace" else len(batch.records) :] = pending.records
        if (held := held + len(pending.records)) > _MAX_BATCH_RECORDS:
            yield from open_batches.items()
            open_batches, held = {}, 0
    yield from open_batches.items()


def _write(database: Database, path: Path, batch: _Batch) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    ids = [item.id for item in batch.items]
    staging = path.with_name(f".{path.name}.pagehound")
    try:
        staging.unlink(missing_ok=True)  # a frozen process may still have it open
        path = _stage(staging, path, batch)
    except BaseException:
        with suppress(OSError):
            staging.unlink()
        raise
    _flush_folder(path.parent)
    with database.write() as connection:
        if not outbox.all_there(connection, ids):  # dropped, or written by another while this process was frozen
            return
        outbox.mark_staged(connection, ids, str(staging))
    try:
        staging.replace(path)
    except OSError:
        with database.write() as connection:
            outbox.mark_staged(connection, ids, None)
        staging.unlink()
        raise
    _flush_folder(path.parent)
    with database.write() as connection:
        outbox.remove(connection, ids)


def _stage(staging: Path, first: Path, batch: _Batch) -> Path:
    """Build the new file, and say where it goes: `a.csv`, or `a-2.csv` and so on if that has other columns."""
    numbers, path = count(2), first
    while True:
        existing = path if path.exists() else None
        if existing:
            existing.open("r+b").close()  # renaming would get around a file that is read-only or held open
        with suppress(ColumnsChanged), staging.open("wb") as file:
            if existing:
                shutil.copymode(existing, staging)
            appended = existing if batch.mode == "append" else None
            write_appended(appended, batch.records, batch.layout, batch.output, file)
            file.flush()
            os.fsync(file.fileno())
            return path
        path = first.with_stem(f"{first.stem}-{next(numbers)}")


def _flush_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        with suppress(OSError):  # some network file systems cannot
            os.fsync(descriptor)
        os.close(descriptor)
