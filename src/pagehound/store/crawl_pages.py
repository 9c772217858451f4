"""Queries on a crawl's pages. Pages are numbered from 0, in the order of the crawl."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import astuple
from sqlalchemy import Connection, delete, func, select

from pagehound.record import Record
from pagehound.store import crawl_cells, tables
from pagehound.store.bulk import insert_rows
from pagehound.store.containing import has_bytes
from pagehound.store.crawl_rows import PAGE_PART, Body, CrawledPage, Part, Summary
from pagehound.store.tables import crawl_bodies, crawl_links, crawl_pages, crawl_parts

_decode = msgspec.json.Decoder(Record).decode
_SUMMARY = [crawl_pages.c[name] for name in Summary.__struct_fields__]


def add(connection: Connection, crawl: int, first: int, pages: Sequence[CrawledPage]) -> None:
    numbered = list(enumerate(pages, first))
    insert_rows(connection, crawl_pages, [(crawl, n, *astuple(page.summary)) for n, page in numbered])
    insert_rows(connection, crawl_links, [(crawl, n, page.targets) for n, page in numbered if page.targets])
    insert_rows(connection, crawl_bodies, [(crawl, n, *astuple(page.body)) for n, page in numbered if page.body])
    add_parts(connection, crawl, [(n, part) for n, page in numbered for part in page.parts])


def add_parts(connection: Connection, crawl: int, parts: Sequence[tuple[int, Part]]) -> None:
    insert_rows(connection, crawl_parts, [(crawl, part.number, page, part.data) for page, part in parts])
    starts = crawl_cells.starts(connection, crawl, {(part.number, cell[0]) for _, part in parts for cell in part.cells})
    cells = [(starts[part.number, cell[0]] + page, *cell[1:]) for page, part in parts for cell in part.cells]
    insert_rows(connection, tables.crawl_cells, sorted(cells))


def replace_part(connection: Connection, crawl: int, page: int, part: Part) -> None:
    c = crawl_parts.c
    connection.execute(delete(crawl_parts).where(c.crawl_id == crawl, c.part == part.number, c.page == page))
    crawl_cells.remove_page(connection, crawl, part.number, page)
    add_parts(connection, crawl, [(page, part)])


def remove_parts(connection: Connection, crawl: int, parts: Collection[int]) -> None:
    connection.execute(delete(crawl_parts).where(crawl_parts.c.crawl_id == crawl, crawl_parts.c.part.in_(list(parts))))
    crawl_cells.remove(connection, crawl, parts)


def merged(parts: Iterable[bytes]) -> Record:
    """A page's own part comes first."""
    record, *others = map(_decode, parts)
    for other in others:
        record.fields |= other.fields
        record.groups |= other.groups
        record.searches |= other.searches
        record.extra |= other.extra
        record.misses |= other.misses
        record.problems += other.problems
        record.html_only += other.html_only
    return record


def records(connection: Connection, crawl: int, pages: Sequence[int], parts: Collection[int]) -> list[Record]:
    c = crawl_parts.c
    query = select(c.page, c.data).where(c.crawl_id == crawl, c.part.in_([PAGE_PART, *parts]), c.page.in_(pages))
    found: dict[int, list[bytes]] = {page: [] for page in pages}
    for page, data in connection.execute(query.order_by(c.part)).all():
        found[page].append(data)
    return [merged(data) for data in found.values() if data]


def bodies(connection: Connection, crawl: int, first: int, limit: int) -> list[tuple[int, Body]]:
    c = crawl_bodies.c
    query = select(c.page, c.url, c.status, c.content_type, c.time, c.data).where(c.crawl_id == crawl, c.page >= first)
    return [(page, Body(*rest)) for page, *rest in connection.execute(query.order_by(c.page).limit(limit))]


def number_of(connection: Connection, crawl: int, key: int) -> int | None:
    c = crawl_pages.c
    return connection.scalars(select(c.page).where(c.crawl_id == crawl, c.key == key)).first()


def summaries(connection: Connection, crawl: int, checks: int | None = None) -> Iterator[tuple[int, Summary]]:
    """Of every page, or of those that fail one of `checks` by themselves."""
    c = crawl_pages.c
    query = select(c.page, *_SUMMARY).where(c.crawl_id == crawl).order_by(c.page)
    if checks is not None:
        query = query.where(c.checks.bitwise_and(checks) != 0)
    return ((page, Summary(*rest)) for page, *rest in connection.execute(query))


def links(connection: Connection, crawl: int) -> Iterator[tuple[str, int, bytes]]:
    """Each page's URL and key, and the packed keys that it links or redirects to."""
    c, own = crawl_pages.c, crawl_links.c
    query = select(c.url, c.key, own.targets).join_from(
        crawl_links, crawl_pages, (c.crawl_id == own.crawl_id) & (c.page == own.page)
    )
    rows = connection.execute(query.where(own.crawl_id == crawl).order_by(own.page))
    return ((url, key, targets) for url, key, targets in rows)


def linking(connection: Connection, crawl: int, key: int, limit: int | None) -> list[int]:
    """The pages that link or redirect to a key, other than its own."""
    c, own = crawl_links.c, number_of(connection, crawl, key)
    query = select(c.page).where(c.crawl_id == crawl, c.page != own, has_bytes(c.targets, array("q", [key]).tobytes()))
    return list(connection.scalars(query.order_by(c.page).limit(limit)))


def repeated(connection: Connection, crawl: int, name: str) -> set[int]:
    """The digests of `title`, `description`, `h1` or `content` that several pages have."""
    column = crawl_pages.c[name]
    query = select(column).where(crawl_pages.c.crawl_id == crawl, column.is_not(None))
    return set(connection.scalars(query.group_by(column).having(func.count() > 1)))
