"""Queries on the outbox: alerts and saves that have not arrived yet."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, select, update

from pagehound.store.packing import pack, unpack
from pagehound.store.tables import outbox, watches

Kind = Literal["alert", "save"]

SAVES = "save"
"""The lane of all saves."""
_CHUNK = 5000
_LANE = case((outbox.c.kind == "save", SAVES), else_=outbox.c.target)
"""Items of one lane go out in order, from one process at a time. All saves share one, as they may share files."""


class NewItem(Struct):
    watch_id: int
    kind: Kind
    target: str
    data: bytes
    time: float
    held_until: float | None = None


class Item(Struct):
    id: int
    watch: str
    kind: Kind
    target: str
    time: float
    held_until: float | None
    retry_at: float
    attempts: int
    error: str | None
    staged: str | None


_ITEMS = (
    select(outbox.c.id, watches.c.name, *(outbox.c[name] for name in Item.__struct_fields__[2:]))
    .join(watches)
    .order_by(outbox.c.id)
)


def add(connection: Connection, items: Sequence[NewItem]) -> None:
    rows = [msgspec.structs.asdict(item) | {"data": pack(item.data), "retry_at": 0, "attempts": 0} for item in items]
    if rows:
        connection.execute(insert(outbox), rows)


def waiting(connection: Connection, watch_id: int | None = None) -> list[Item]:
    query = _ITEMS if watch_id is None else _ITEMS.where(outbox.c.watch_id == watch_id)
    return [Item(*row) for row in connection.execute(query)]


def content(connection: Connection, item_id: int) -> bytes | None:
    """None if the item has been dropped meanwhile."""
    data = connection.scalar(select(outbox.c.data).where(outbox.c.id == item_id))
    return None if data is None else unpack(data)


def ready_lanes(connection: Connection, now: float, *, early: bool) -> list[str]:
    """The lanes with something to try. `early` disregards the back-off."""
    query = select(_LANE).where(outbox.c.held_until.is_(None) | (outbox.c.held_until <= now)).distinct()
    return list(connection.scalars(query if early else query.where(outbox.c.retry_at <= now)))


def claim(connection: Connection, claimant: int, lane: str) -> list[Item]:
    """All of a lane's items, or none if somebody is at it. The transaction names the lane as its part."""
    in_lane = _LANE.in_([lane])
    if connection.scalar(select(func.count(outbox.c.claimed_by)).where(in_lane)):
        return []
    connection.execute(update(outbox).where(in_lane).values(claimed_by=claimant))
    return [Item(*row) for row in connection.execute(_ITEMS.where(in_lane, outbox.c.claimed_by == claimant))]


def remove(connection: Connection, ids: Sequence[int]) -> None:
    for chunk in _chunks(ids):
        connection.execute(delete(outbox).where(chunk))


def mark_failed(connection: Connection, ids: Sequence[int], error: str, retry_at: float) -> None:
    for chunk in _chunks(ids):
        connection.execute(
            update(outbox).where(chunk).values(error=error, retry_at=retry_at, attempts=outbox.c.attempts + 1)
        )


def mark_staged(connection: Connection, ids: Sequence[int], path: str | None) -> None:
    for chunk in _chunks(ids):
        connection.execute(update(outbox).where(chunk).values(staged=path))


def all_there(connection: Connection, ids: Sequence[int]) -> bool:
    return sum(connection.scalar(select(func.count()).where(chunk)) or 0 for chunk in _chunks(ids)) == len(ids)


def redirect(connection: Connection, watch_id: int, old: str, new: str) -> None:
    """Send a watch's waiting items to the target that has replaced theirs."""
    query = update(outbox).where(outbox.c.watch_id == watch_id, outbox.c.target == old, outbox.c.staged.is_(None))
    connection.execute(query.values(target=new, retry_at=0))


def _chunks(ids: Sequence[int]) -> list[ColumnElement[bool]]:
    return [outbox.c.id.in_(ids[start : start + _CHUNK]) for start in range(0, len(ids), _CHUNK)]
