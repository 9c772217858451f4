"""Queries on a watch's kept versions and its changes."""

from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, delete, func, insert, select, tuple_, update

from pagehound.store.packing import pack, unpack
from pagehound.store.tables import changes, versions

_LEVEL = 6
"""Whole versions are written seldom and take most of the space, so they get more effort than deltas."""
_LONG_CHANGE = 2000
_OF_PAGE = (versions.c.watch_id == bindparam("watch")) & (versions.c.page == bindparam("of"))
_bases = versions.alias("bases")
_WITH_BASE = (
    select(versions.c.data, versions.c.base, _bases.c.data)
    .outerjoin(
        _bases,
        (_bases.c.watch_id == versions.c.watch_id)
        & (_bases.c.page == versions.c.page)
        & (_bases.c.number == versions.c.base),
    )
    .where(_OF_PAGE, versions.c.number == bindparam("wanted"))
)


class Base(Struct):
    """A version that is stored whole, and that later ones are deltas from. Reading any takes two steps at most."""

    number: int
    content: bytes
    size: int


class NewVersion(Struct):
    watch_id: int
    page: str
    number: int
    time: float
    changed: bool
    base: int | None
    data: bytes


class NewChange(Struct):
    watch_id: int
    number: int
    time: float
    outcome: str
    data: bytes
    on_version: bool = False


class Entry(Struct):
    page: str
    number: int
    time: float
    changed: bool


def packed(content: bytes, base: Base | None) -> tuple[int | None, bytes]:
    """A version's `base` and `data`: a delta, unless the page has drifted so far that a new base is cheaper."""
    if base and len(delta := pack(content, base.content)) < base.size / 2:
        return base.number, delta
    return None, pack(content, level=_LEVEL)


def packed_change(content: bytes, version: bytes | None) -> tuple[bytes, bool]:
    """A change's `data` and `on_version`. A long one repeats text that its version has."""
    base = version if len(content) > _LONG_CHANGE else None
    return pack(content, base), bool(base)


def unpacked_change(connection: Connection, watch_id: int, number: int, data: bytes, on_version: bool) -> bytes:
    found = version(connection, watch_id, "", number) if on_version else None
    return unpack(data, found[0] if found else None)


def add(connection: Connection, new_versions: Sequence[NewVersion], new_changes: Sequence[NewChange]) -> None:
    for table, rows in ((versions, new_versions), (changes, new_changes)):
        if rows:
            connection.execute(insert(table), [msgspec.structs.asdict(row) for row in rows])


def version(connection: Connection, watch_id: int, page: str, number: int) -> tuple[bytes, Base] | None:
    """A version's content, and the base for the next one."""
    row = connection.execute(_WITH_BASE, {"watch": watch_id, "of": page, "wanted": number}).first()
    if row is None:
        return None
    data, base_number, base_data = row
    if base_number is None:
        content = unpack(data)
        return content, Base(number, content, len(data))
    base = Base(base_number, unpack(base_data), len(base_data))
    return unpack(data, base.content), base


def entries(connection: Connection, watch_id: int) -> list[Entry]:
    """Oldest first."""
    query = select(versions.c.page, versions.c.number, versions.c.time, versions.c.changed)
    query = query.where(versions.c.watch_id == watch_id).order_by(versions.c.number, versions.c.page)
    return [Entry(*row) for row in connection.execute(query)]


def change(connection: Connection, watch_id: int, number: int) -> bytes | None:
    query = select(changes.c.data, changes.c.on_version)
    row = connection.execute(query.where(changes.c.watch_id == watch_id, changes.c.number == number)).first()
    return unpacked_change(connection, watch_id, number, row.data, row.on_version) if row else None


def last_change_number(connection: Connection, watch_id: int) -> int | None:
    query = select(func.max(changes.c.number)).where(changes.c.watch_id == watch_id, changes.c.outcome == "changed")
    number: int | None = connection.scalar(query)
    return number


def first_number_kept(connection: Connection, watch_id: int, *, count: int | None, since: float | None) -> int:
    """The number of the oldest change among the last `count`, or made after `since`; at least the last one."""
    numbers = select(changes.c.number).where(changes.c.watch_id == watch_id, changes.c.outcome != "failed")
    last = numbers.order_by(changes.c.number.desc()).limit(count or 1).subquery()
    first: int = connection.scalar(select(func.min(last.c.number))) or 0
    if since is not None:
        recent = numbers.where(changes.c.time >= since).order_by(changes.c.number).limit(1)
        first = min(first, connection.scalar(recent) or first)
    return first


def prune(connection: Connection, watch_id: int, first_kept: int, needed: Collection[tuple[str, int]]) -> None:
    """Drop what is older than `first_kept`, but for each page's latest version, `needed`, and their bases."""
    connection.execute(delete(changes).where(changes.c.watch_id == watch_id, changes.c.number < first_kept))
    mine = versions.c.watch_id == watch_id
    rows = connection.execute(select(versions.c.page, versions.c.number, versions.c.base).where(mine)).all()
    connection.execute(update(versions).where(mine, versions.c.number < first_kept).values(changed=False))
    latest = {page: number for page, number, _ in sorted(rows, key=lambda row: row.number)}
    kept = [row for row in rows if row.number >= min(first_kept, latest[row.page]) or row[:2] in needed]
    keep = {(row.page, number) for row in kept for number in (row.number, row.base)}
    old = [(row.page, row.number) for row in rows if (row.page, row.number) not in keep]
    for start in range(0, len(old), 1000):
        chunk = tuple_(versions.c.page, versions.c.number).in_(old[start : start + 1000])
        connection.execute(delete(versions).where(mine, chunk))
