"""Watches and their changes a page at a time, with what the user has not seen yet, and actions on many at once."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Connection

from pagehound.record import Change
from pagehound.store import browsing, history, outbox, watches
from pagehound.store.browsing import Filter, Order, State, StoredChange, Window
from pagehound.store.database import Database
from pagehound.store.watches import StoredWatch
from pagehound.watch.catalog import find
from pagehound.watch.library import Library
from pagehound.watch.masks import shown_url
from pagehound.watch.result import CheckResult
from pagehound.watch.state import Version
from pagehound.watch.status import Status, Waiting, statuses


class Listed(Status):
    """How a watch is doing."""

    unread: int


class Listing(Struct):
    watches: list[Listed]
    counts: dict[State, int]


class Logged(CheckResult, kw_only=True):
    """A check that left something in the history."""

    id: int
    version: int
    time: datetime
    unread: bool


def listing(database: Database, chosen: Filter, order: Order, offset: int, limit: int) -> Listing:
    with database.read() as connection:
        stored = browsing.watches_page(connection, chosen, order, offset, limit)
        return Listing(_listed(connection, stored), browsing.state_counts(connection, chosen))


def listed(database: Database, name: str) -> Listed:
    with database.read() as connection:
        return _listed(connection, find(connection, [name], removed=True))[0]


def names(database: Database, chosen: Filter) -> Sequence[str]:
    with database.read() as connection:
        return browsing.matching_names(connection, chosen)


def exists(database: Database, name: str, *, removed: bool = False) -> bool:
    with database.read() as connection:
        stored = watches.by_names(connection, [name]).get(name)
    return stored is not None and (removed or not stored.removed)


def tags(database: Database) -> dict[str, int]:
    with database.read() as connection:
        return browsing.tag_counts(connection)


def totals(database: Database) -> browsing.Totals:
    with database.read() as connection:
        return browsing.totals(connection)


def waiting(database: Database, watch_id: int) -> list[Waiting]:
    with database.read() as connection:
        return [Waiting.of(item) for item in outbox.waiting(connection, watch_id)]


def log(
    database: Database, window: Window, *, watch: str | None = None, tag: str | None = None, firsts: bool = False
) -> list[Logged]:
    """Changes and failures, newest first. `firsts` adds the baselines."""
    with database.read() as connection:
        watch_id = None if watch is None else find(connection, [watch], removed=True)[0].id
        found = browsing.changes_page(connection, window, watch_id=watch_id, tag=tag, firsts=firsts)
    return [_logged(change) for change in found]


def with_first_rows(database: Database, logged: Logged) -> Logged:
    """A baseline as if each of its rows had just been added."""
    if logged.outcome != "first":
        return logged
    with database.read() as connection:
        (stored,) = find(connection, [logged.watch], removed=True)
        kept = history.version(connection, stored.id, "", logged.version)
    groups = Version.of(kept[0]).record.groups if kept else {}
    added = [Change("added", group=name, new=row) for name, rows in groups.items() for row in rows]
    return replace(logged, changes=added + logged.changes)


def mark_read(database: Database, chosen: Sequence[str]) -> None:
    with database.write() as connection:
        browsing.mark_read(connection, find(connection, chosen, removed=True))


def make_due(database: Database, chosen: Sequence[str]) -> None:
    """Have the scheduler check these next. One that is being checked already is left to finish."""
    with database.write() as connection:
        free = (stored for stored in find(connection, chosen) if stored.claimed_by is None)
        watches.change(connection, [{"watch_id": stored.id, "due_at": time.time()} for stored in free])


def _listed(connection: Connection, stored: list[StoredWatch]) -> list[Listed]:
    unread = browsing.unread_counts(connection, [row.id for row in stored])
    behind = browsing.with_outbox(connection, [row.id for row in stored])
    items = [item for watch_id in behind for item in outbox.waiting(connection, watch_id)]
    return [
        Listed(**asdict(replace(status, url=shown_url(status.url))), unread=unread.get(row.id, 0))
        for row, status in zip(stored, statuses(Library(connection), stored, items), strict=True)
    ]


def _logged(change: StoredChange) -> Logged:
    result = msgspec.json.decode(change.content, type=CheckResult)
    shown = asdict(replace(result, watch=change.watch, url=shown_url(result.url)))
    moment = datetime.fromtimestamp(int(change.time), UTC)
    return Logged(**shown, id=change.id, version=change.number, time=moment, unread=change.unread)
