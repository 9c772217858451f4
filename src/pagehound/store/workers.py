"""Queries on workers, and on the watches that they hand to each other."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, delete, func, insert, select, update

from pagehound.store.tables import machines, suspects, watches, workers
from pagehound.store.watches import StoredWatch

_ACTIVE = ~watches.c.paused & ~watches.c.removed
_STILL_SUSPECT = (suspects.c.watch_id == watches.c.id) & suspects.c.checked_at.is_not_distinct_from(
    watches.c.checked_at
)


class StoredWorker(Struct):
    """A row of the table, in the order of its columns."""

    claimant: int
    name: str
    browser: bool
    started_at: float
    checks: int = 0
    under_way: int = 0


def listed(connection: Connection) -> list[StoredWorker]:
    return [StoredWorker(*row) for row in connection.execute(select(workers).order_by(workers.c.started_at))]


def put(connection: Connection, worker: StoredWorker) -> None:
    remove(connection, worker.claimant)
    connection.execute(insert(workers), asdict(worker))


def remove(connection: Connection, claimant: int) -> None:
    connection.execute(delete(workers).where(workers.c.claimant == claimant))


def take_over(connection: Connection, giver: int, taker: int, ids: Sequence[int], due_by: float) -> list[StoredWatch]:
    """Those of `ids` that `giver` still has, and that are still due."""
    query = update(watches).where(watches.c.id.in_(ids), watches.c.claimed_by == giver)
    query = query.where(_ACTIVE, watches.c.due_at <= due_by).values(claimed_by=taker, revision=watches.c.revision + 1)
    rows: Iterable[Any] = connection.execute(query.returning(watches))
    return [StoredWatch(*row) for row in rows]


def revoke(connection: Connection, claimant: int) -> None:
    """Free a claimant's watches. A result that it writes later does not count."""
    query = update(watches).where(watches.c.claimed_by == claimant)
    connection.execute(query.values(claimed_by=None, revision=watches.c.revision + 1))


def suspect(connection: Connection, claimant: int) -> None:
    """Count a death against each watch that the claimant has."""
    held = watches.c.claimed_by == claimant
    query = select(watches.c.id, func.coalesce(suspects.c.deaths, 0) + 1, watches.c.checked_at)
    rows = connection.execute(query.outerjoin(suspects, _STILL_SUSPECT).where(held).with_for_update(of=watches)).all()
    if rows:
        connection.execute(delete(suspects).where(suspects.c.watch_id.in_([row[0] for row in rows])))
        connection.execute(insert(suspects), [dict(zip(suspects.c.keys(), row, strict=True)) for row in rows])


def deaths(connection: Connection, claimant: int) -> dict[int, int]:
    """By id, for the claimant's watches that have not been checked since a worker died over them."""
    query = select(suspects.c.watch_id, suspects.c.deaths).where(_STILL_SUSPECT, watches.c.claimed_by == claimant)
    return dict(connection.execute(query).all())


def clear_suspects(connection: Connection) -> None:
    connection.execute(delete(suspects).where(~select(1).where(_STILL_SUSPECT).exists()))


def backlog(connection: Connection, now: float) -> tuple[int, float | None]:
    """How many watches are due and have no result yet, and the earliest of their times. It reads no others."""
    due = select(func.count(), func.min(watches.c.due_at)).where(_ACTIVE, watches.c.due_at <= now)
    claimed = watches.c.claimed_by
    parts = [connection.execute(due.where(index)).one() for index in (claimed.is_(None), claimed.is_not(None))]
    return sum(count for count, _ in parts), min((first for count, first in parts if count), default=None)


def machine(connection: Connection, duty: str) -> str | None:
    name: str | None = connection.scalar(select(machines.c.name).where(machines.c.duty == duty))
    return name


def appoint(connection: Connection, duty: str, name: str) -> None:
    connection.execute(delete(machines).where(machines.c.duty == duty))
    connection.execute(insert(machines).values(duty=duty, name=name))
