"""Queries for looking through many watches and their changes, a page at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, or_, select

from pagehound.store.history import unpacked_change
from pagehound.store.tables import changes, outbox, reads, watches
from pagehound.store.watches import StoredWatch, _tagged

State = Literal["all", "unread", "problems", "paused"]
Order = Literal["changed", "name", "checked", "added"]

_READ_AT = func.coalesce(select(reads.c.time).where(reads.c.watch_id == watches.c.id).scalar_subquery(), 0)
_STUCK = select(outbox.c.watch_id).where(outbox.c.attempts > 0)
_STATES: dict[State, ColumnElement[bool]] = {
    "all": ~watches.c.removed,
    "unread": watches.c.changed_at.is_not(None) & (watches.c.changed_at > _READ_AT),
    "problems": watches.c.health.in_(("failing", "missing")) | watches.c.id.in_(_STUCK),
    "paused": watches.c.paused,
}
_ORDERS: dict[Order, ColumnElement[Any]] = {
    "changed": watches.c.changed_at.desc().nulls_last(),
    "name": func.lower(watches.c.name),
    "checked": watches.c.checked_at.desc().nulls_last(),
    "added": watches.c.id.desc(),
}


class Filter(Struct, frozen=True):
    words: str = ""
    tag: str | None = None
    state: State = "all"


class Window(Struct, frozen=True):
    """A stretch of the changes, from the newest. `before` and `after` are ids, which it leaves out."""

    limit: int
    offset: int = 0
    before: int | None = None
    after: int | None = None


class StoredChange(Struct):
    id: int
    watch_id: int
    watch: str
    number: int
    time: float
    unread: bool
    content: bytes


class Totals(Struct):
    health: dict[str, int]
    paused: int
    changes: int
    undelivered: int


def watches_page(connection: Connection, chosen: Filter, order: Order, offset: int, limit: int) -> list[StoredWatch]:
    ordering = _ORDERS[order], watches.c.id.desc()
    ids = select(watches.c.id).where(*_matching(chosen), _STATES[chosen.state]).order_by(*ordering)
    query = select(watches).where(watches.c.id.in_(ids.offset(offset).limit(limit))).order_by(*ordering)
    return [StoredWatch(*row) for row in connection.execute(query)]


def matching_names(connection: Connection, chosen: Filter) -> Sequence[str]:
    return connection.scalars(select(watches.c.name).where(*_matching(chosen), _STATES[chosen.state])).all()


def state_counts(connection: Connection, chosen: Filter) -> dict[State, int]:
    """How many watches with these words and this tag are in each state."""
    counts = select(*(func.count(case((condition, 1))) for condition in _STATES.values()))
    return dict(zip(_STATES, connection.execute(counts.where(*_matching(chosen))).one(), strict=True))


def tag_counts(connection: Connection) -> dict[str, int]:
    counts = Counter[str]()
    query = select(watches.c.tags, func.count()).where(~watches.c.removed, watches.c.tags != "[]")
    for tags, count in connection.execute(query.group_by(watches.c.tags)):
        counts.update(dict.fromkeys(msgspec.json.decode(tags), count))
    return dict(sorted(counts.items()))


def settings_naming_templates(connection: Connection) -> Iterator[tuple[str, str]]:
    """The name and settings of each watch that may use a shared template."""
    names_one = watches.c.settings.contains('"template":"')
    query = select(watches.c.name, watches.c.settings).where(~watches.c.removed, names_one).order_by(watches.c.name)
    return ((name, settings) for name, settings in connection.execute(query).all())


def unread_counts(connection: Connection, ids: Sequence[int]) -> dict[int, int]:
    query = select(watches.c.id, func.count()).join(changes).where(watches.c.id.in_(ids))
    query = query.where(changes.c.outcome == "changed", changes.c.time > _READ_AT).group_by(watches.c.id)
    return dict(connection.execute(query).all())


def with_outbox(connection: Connection, ids: Sequence[int]) -> Sequence[int]:
    """Those of these watches for which something waits to be delivered."""
    return connection.scalars(select(outbox.c.watch_id).where(outbox.c.watch_id.in_(ids)).distinct()).all()


def mark_read(connection: Connection, stored: Sequence[StoredWatch]) -> None:
    marks = [{"watch_id": watch.id, "time": watch.changed_at} for watch in stored if watch.changed_at]
    for start in range(0, len(marks), 5000):
        chunk = marks[start : start + 5000]
        connection.execute(delete(reads).where(reads.c.watch_id.in_([mark["watch_id"] for mark in chunk])))
        connection.execute(insert(reads), chunk)


def changes_page(
    connection: Connection, window: Window, *, watch_id: int | None, tag: str | None, firsts: bool
) -> list[StoredChange]:
    """Newest first. `firsts` includes the baselines."""
    unread = (changes.c.outcome == "changed") & (changes.c.time > _READ_AT)
    columns = changes.c.id, watches.c.id, watches.c.name, changes.c.number, changes.c.time, unread, changes.c.data
    query = select(*columns, changes.c.on_version).join_from(changes, watches).where(*_tagged(tag))
    query = query.where(~watches.c.removed if watch_id is None else changes.c.watch_id == watch_id)
    if window.before is not None:
        query = query.where(changes.c.id < window.before)
    if window.after is not None:
        query = query.where(changes.c.id > window.after)
    if not firsts:
        query = query.where(changes.c.outcome != "first")
    rows = connection.execute(query.order_by(changes.c.id.desc()).offset(window.offset).limit(window.limit)).all()
    contents = (unpacked_change(connection, row[1], row[3], row[6], row[7]) for row in rows)
    return [StoredChange(row[0], row[1], row[2], row[3], row[4], bool(row[5]), next(contents)) for row in rows]


def totals(connection: Connection) -> Totals:
    present = ~watches.c.removed
    health = select(watches.c.health, func.count()).where(present).group_by(watches.c.health)
    return Totals(
        dict(connection.execute(health).all()),
        connection.scalar(select(func.count()).where(present, watches.c.paused)) or 0,
        connection.scalar(select(func.count()).select_from(changes)) or 0,
        connection.scalar(select(func.count()).select_from(outbox)) or 0,
    )


def _matching(chosen: Filter) -> Iterator[ColumnElement[bool]]:
    yield ~watches.c.removed
    yield from _tagged(chosen.tag)
    text = watches.c.name + " " + watches.c.url + " " + watches.c.tags + " " + func.coalesce(watches.c.summary, "")
    for word in chosen.words.split()[:10]:
        # SQLite folds the case of ASCII alone.
        forms = dict.fromkeys((word,) if word.isascii() else (word, word.lower(), word.capitalize(), word.upper()))
        yield or_(*(text.icontains(form, autoescape=True) for form in forms))
