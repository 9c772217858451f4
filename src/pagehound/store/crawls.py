"""Queries on crawls and their queues."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, delete, func, insert, literal, select, update

from pagehound.errors import StoreError
from pagehound.store import crawl_cells
from pagehound.store.bulk import insert_rows
from pagehound.store.tables import crawl_left_out, crawl_pages, crawl_queue, crawls

Queued = tuple[str, int, int, bool]
"""URL, key, depth, and whether a public page led there."""


class StoredCrawl(Struct):
    """A row of the table, in the order of its columns."""

    id: int
    name: str
    plan: str
    rules: str
    standing: str
    passed: int
    checks: str | None
    started_at: float
    updated_at: float
    claimed_by: int | None


def by_name(connection: Connection, name: str) -> StoredCrawl | None:
    row = connection.execute(select(crawls).where(crawls.c.name == name)).first()
    return StoredCrawl(*row) if row else None


def listed(connection: Connection) -> list[StoredCrawl]:
    return [StoredCrawl(*row) for row in connection.execute(select(crawls).order_by(crawls.c.id))]


def names(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(crawls.c.name).order_by(crawls.c.id)).all()


def add(connection: Connection, **values: Any) -> int:
    return int(connection.execute(insert(crawls).values(**values).returning(crawls.c.id)).scalar_one())


def change(connection: Connection, crawl: int, **values: Any) -> None:
    connection.execute(update(crawls).where(crawls.c.id == crawl).values(**values))


def hold(connection: Connection, crawl: int, claimant: int) -> None:
    """Raise StoreError unless the claimant still has the crawl, which it then keeps until the commit."""
    if connection.scalar(select(crawls.c.claimed_by).where(crawls.c.id == crawl).with_for_update()) != claimant:
        raise StoreError("the crawl has been taken away from this process; what it had stored is kept")


def remove(connection: Connection, crawl: int) -> None:
    crawl_cells.remove(connection, crawl)
    connection.execute(delete(crawls).where(crawls.c.id == crawl))


def enqueue(connection: Connection, crawl: int, first: int, entries: Sequence[Queued]) -> None:
    insert_rows(connection, crawl_queue, [(crawl, number, *entry) for number, entry in enumerate(entries, first)])


def queue_length(connection: Connection, crawl: int) -> int:
    """With the entries that have been dealt with."""
    last = connection.scalar(select(func.max(crawl_queue.c.number)).where(crawl_queue.c.crawl_id == crawl))
    return 0 if last is None else int(last) + 1


def queued(connection: Connection, crawl: int, first: int, limit: int | None = None) -> Iterator[Queued]:
    c = crawl_queue.c
    query = select(c.url, c.key, c.depth, c.public).where(c.crawl_id == crawl, c.number >= first).order_by(c.number)
    return ((url, key, depth, public) for url, key, depth, public in connection.execute(query.limit(limit)))


def depths(connection: Connection, crawl: int, left_out: int) -> dict[int, int]:
    """By key, for every URL met. Those that were left out have the depth `left_out`."""
    found: dict[int, int] = {}
    for table in (crawl_queue, crawl_left_out, crawl_pages):
        depth = literal(left_out) if table is crawl_left_out else table.c.depth
        for key, value in connection.execute(select(table.c.key, depth).where(table.c.crawl_id == crawl)):
            found[key] = value if table is crawl_left_out else min(value, found.get(key, value))
    return found


def set_aside(connection: Connection, crawl: int, urls: Sequence[tuple[int, str, str]]) -> None:
    """Each is a key, a URL and a reason."""
    insert_rows(connection, crawl_left_out, [(crawl, *row) for row in urls])


def left_out(connection: Connection, crawl: int) -> Iterator[tuple[str, str]]:
    """Each URL with its reason."""
    c, fetched = crawl_left_out.c, select(crawl_pages.c.key).where(crawl_pages.c.crawl_id == crawl)
    query = select(c.url, c.reason).where(c.crawl_id == crawl, c.key.not_in(fetched)).order_by(c.reason, c.url)
    return ((url, reason) for url, reason in connection.execute(query))


def unfetched(connection: Connection, crawl: int, passed: int) -> Iterator[str]:
    c, fetched = crawl_queue.c, select(crawl_pages.c.key).where(crawl_pages.c.crawl_id == crawl)
    query = select(c.url).where(c.crawl_id == crawl, c.number >= passed, c.key.not_in(fetched)).order_by(c.number)
    return iter(connection.scalars(query))
