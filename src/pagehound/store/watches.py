"""Queries on watches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, func, insert, select, update

from pagehound.store.tables import watches

_CHUNK = 5000
_LEEWAY_SECONDS = 30
"""Or else a round that cron starts every N minutes could come just before an `every: Nm` watch is due."""
_ACTIVE = ~watches.c.paused & ~watches.c.removed
_FREE = watches.c.claimed_by.is_(None)


class StoredWatch(Struct):
    """A row of the table, in the order of its columns."""

    id: int
    name: str
    url: str
    settings: str
    applied: str
    tags: str
    paused: bool
    removed: bool
    revision: int
    claimed_by: int | None
    due_at: float
    checked_at: float | None
    changed_at: float | None
    health: str
    summary: str | None
    state: str


class Selection(Struct, frozen=True):
    """Which watches a round checks: the named ones, paused or not, or else all that are active."""

    ids: tuple[int, ...] | None = None
    tag: str | None = None
    due_by: float | None = None


def by_names(connection: Connection, names: Sequence[str]) -> dict[str, StoredWatch]:
    """Removed watches too."""
    found: dict[str, StoredWatch] = {}
    for start in range(0, len(names), _CHUNK):
        query = select(watches).where(watches.c.name.in_(names[start : start + _CHUNK]))
        found |= {row.name: StoredWatch(*row) for row in connection.execute(query)}
    return found


def all_names(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(watches.c.name).where(~watches.c.removed)).all()


def listed(connection: Connection, tag: str | None = None) -> Iterator[StoredWatch]:
    query = select(watches).where(~watches.c.removed, *_tagged(tag)).order_by(watches.c.id)
    return (StoredWatch(*row) for row in connection.execute(query))


def mentioning(connection: Connection, text: str) -> list[StoredWatch]:
    """The watches whose settings hold this text as a value, such as a shared template's name."""
    query = select(watches).where(~watches.c.removed, _holds(watches.c.settings, text)).order_by(watches.c.id)
    return [StoredWatch(*row) for row in connection.execute(query)]


def add(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        fresh = {"removed": False, "revision": 0, "health": "new", "state": "{}"}
        connection.execute(insert(watches), [fresh | row for row in rows])


def change(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Set the same columns in each row, which `watch_id` names. A check that is under way no longer counts."""
    if rows:
        query = update(watches).where(watches.c.id == bindparam("watch_id"))
        connection.execute(query.values(revision=watches.c.revision + 1), list(rows))


def purge(connection: Connection, watch_id: int) -> None:
    connection.execute(delete(watches).where(watches.c.id == watch_id))


def selected_ids(connection: Connection, selection: Selection) -> Sequence[int]:
    return connection.scalars(select(watches.c.id).where(*_selected(selection)).order_by(watches.c.id)).all()


def claim(connection: Connection, claimant: int, ids: Sequence[int], selection: Selection) -> list[StoredWatch]:
    """Those of `ids` that are still selected and that nobody else is checking."""
    return _claim(connection, claimant, select(watches.c.id).where(watches.c.id.in_(ids), *_selected(selection), _FREE))


def claim_due(connection: Connection, claimant: int, now: float, limit: int) -> list[StoredWatch]:
    due = select(watches.c.id).where(_ACTIVE, _FREE, watches.c.due_at <= now).order_by(watches.c.due_at)
    return _claim(connection, claimant, due.limit(limit))


def next_due(connection: Connection) -> float | None:
    moment: float | None = connection.scalar(select(func.min(watches.c.due_at)).where(_ACTIVE, _FREE))
    return moment


def checked_after(connection: Connection, moment: float) -> list[int]:
    """The watches last checked in what is now the future, as the clock has been set back."""
    return list(connection.scalars(select(watches.c.id).where(watches.c.checked_at > moment, _ACTIVE, _FREE)))


def unedited(connection: Connection, claimed: Sequence[StoredWatch]) -> set[int]:
    """The ids of those that are as they were when they were claimed, and now stay so until the commit."""
    query = select(watches.c.id, watches.c.revision).where(watches.c.id.in_([watch.id for watch in claimed]))
    current = {row.id: row.revision for row in connection.execute(query.with_for_update())}
    return {watch.id for watch in claimed if current.get(watch.id) == watch.revision}


def release(connection: Connection, claimant: int, ids: Sequence[int]) -> None:
    if ids:
        mine = update(watches).where(watches.c.id.in_(ids), watches.c.claimed_by == claimant)
        connection.execute(mine.values(claimed_by=None))


def _claim(connection: Connection, claimant: int, ids: Select[Any]) -> list[StoredWatch]:
    query = update(watches).where(watches.c.id.in_(ids.with_for_update(skip_locked=True)))
    rows: Iterable[Any] = connection.execute(
        query.values(claimed_by=claimant, revision=watches.c.revision + 1).returning(watches)
    )
    return sorted((StoredWatch(*row) for row in rows), key=lambda watch: watch.id)


def _selected(selection: Selection) -> Iterator[ColumnElement[bool]]:
    yield _ACTIVE if selection.ids is None else watches.c.id.in_(selection.ids) & ~watches.c.removed
    yield from _tagged(selection.tag)
    if selection.due_by is not None:
        early, wait = watches.c.due_at - selection.due_by, watches.c.due_at - watches.c.checked_at
        yield (early <= 0) | ((early <= _LEEWAY_SECONDS) & (early <= wait / 10))


def _tagged(tag: str | None) -> list[ColumnElement[bool]]:
    return [] if tag is None else [_holds(watches.c.tags, tag)]


def _holds(column: ColumnElement[str], text: str) -> ColumnElement[bool]:
    """Not LIKE, which ignores case in SQLite."""
    return func.replace(column, msgspec.json.encode(text).decode(), "") != column
