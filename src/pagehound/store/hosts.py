"""Queries on how the workers together treat each host. Times are the database's, the one clock that all share."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, Double, cast, delete, extract, func, insert, select

from pagehound.store.presence import Presence
from pagehound.store.tables import hosts, seats

_NOW = cast(extract("epoch", func.clock_timestamp()), Double)
_KEPT_SECONDS = 60


class Host(Struct, frozen=True):
    name: str
    started_at: float = 0
    """Of the last request that had a delay."""
    free_at: float = 0
    closed_until: float = 0


class Seat(Struct, frozen=True):
    host: str
    claimant: int
    held: int
    asked_at: float
    waiting_since: float | None


def begin(connection: Connection) -> float:
    """Give the time. The commit will not wait for the disk: these rows matter for seconds, and others wait on them."""
    return float(connection.execute(select(_NOW, func.set_config("synchronous_commit", "off", True))).scalar_one())


def by_names(connection: Connection, names: Collection[str]) -> dict[str, Host]:
    return {row.name: Host(*row) for row in connection.execute(select(hosts).where(hosts.c.name.in_(names)))}


def seats_at(connection: Connection, names: Collection[str]) -> dict[str, list[Seat]]:
    found: dict[str, list[Seat]] = defaultdict(list)
    for row in connection.execute(select(seats).where(seats.c.host.in_(names))):
        found[row.host].append(Seat(*row))
    return found


def put_hosts(connection: Connection, changed: Sequence[Host]) -> None:
    if changed:
        connection.execute(delete(hosts).where(hosts.c.name.in_([host.name for host in changed])))
        connection.execute(insert(hosts), [asdict(host) for host in changed])


def put_seats(connection: Connection, claimant: int, changed: Sequence[Seat]) -> None:
    """A seat that is neither held nor waited for is given up."""
    if changed:
        names = [seat.host for seat in changed]
        connection.execute(delete(seats).where(seats.c.claimant == claimant, seats.c.host.in_(names)))
    if kept := [asdict(seat) for seat in changed if seat.held or seat.waiting_since]:
        connection.execute(insert(seats).returning(seats.c.held), kept)  # with RETURNING it is one statement


def leave(connection: Connection, claimant: int) -> None:
    connection.execute(delete(seats).where(seats.c.claimant == claimant))


def tidy(connection: Connection, presence: Presence) -> None:
    for claimant in connection.scalars(select(seats.c.claimant).distinct()).all():
        if not presence.is_alive(claimant):
            leave(connection, claimant)
    connection.execute(delete(hosts).where(func.greatest(hosts.c.free_at, hosts.c.closed_until) < _NOW - _KEPT_SECONDS))
