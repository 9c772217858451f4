"""A stored crawl as a table to filter, sort, page through and export."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from pagehound.compare.condition import Condition
from pagehound.compare.condition.names import columns_of
from pagehound.compare.condition.tree import Column, Test
from pagehound.config.typed import nearest
from pagehound.crawler.checks import CHECKS, PAGE_COLUMNS, SITE_COLUMNS
from pagehound.crawler.scope import key_of
from pagehound.crawler.stored import Crawl
from pagehound.errors import PageError, UsageError
from pagehound.fetch.target import parse_target
from pagehound.page import Page
from pagehound.record import Layout, Record
from pagehound.store import crawl_pages, crawls
from pagehound.store.crawl_columns import Columns
from pagehound.store.crawl_rows import PAGE_PART, SITE_PART
from pagehound.store.crawl_where import Selector
from pagehound.store.database import Database
from pagehound.store.packing import unpack

_CHUNK = 500


class Slice(Struct, frozen=True):
    records: list[Record]
    total: int
    """Of all the pages that the filter lets through."""


class Query(Struct, frozen=True):
    test: Test | None
    sort: Column | None
    descending: bool

    @classmethod
    def of(cls, rules: Layout, where: str | None, sort: str | None) -> Query:
        """Raises UsageError unless every name is a rule, a built-in column or a check."""
        layout = replace(rules, extra=(*PAGE_COLUMNS, *SITE_COLUMNS, *CHECKS))
        test = Condition(where, layout, watch=False).tree if where and where.strip() else None
        if not sort:
            return cls(test, None, False)
        columns = columns_of(layout)
        name = sort if sort in columns else sort.removeprefix("-")
        if name not in columns:
            raise UsageError(f"there is no column {name!r} to sort by; {nearest(name, columns)}")
        return cls(test, columns[name], name != sort)


class Results:
    """`where` is a condition. `sort` is a column's name, after a `-` for descending order."""

    def __init__(self, database: Database, crawl: Crawl) -> None:
        self._database = database
        self.crawl = crawl
        self._id = crawl.row.id
        self._rule_parts = crawl.rules.parts
        self.layout = replace(crawl.rules.layout, extra=PAGE_COLUMNS + SITE_COLUMNS)

    def slice(self, where: str | None = None, sort: str | None = None, offset: int = 0, limit: int = 100) -> Slice:
        query = Query.of(self.layout, where, sort)
        with self._selecting() as (connection, selector):
            pages, total = selector.pages(query.test, query.sort, query.descending, offset, limit)
            return Slice(list(self._read(connection, pages)), total)

    def records(self, where: str | None = None, sort: str | None = None) -> Iterator[Record]:
        """The pages are chosen at once, and read a few at a time, so that any thread may ask for the next."""
        query = Query.of(self.layout, where, sort)
        with self._selecting() as (_, selector):
            pages = array("q", selector.pages(query.test, query.sort, query.descending)[0])
        return self.numbered(pages)

    def numbered(self, pages: Sequence[int]) -> Iterator[Record]:
        """The records of pages, which count from 0 in the order of the crawl."""
        for start in range(0, len(pages), _CHUNK):
            with self._database.read() as connection:
                records = list(self._read(connection, pages[start : start + _CHUNK]))
            yield from records

    def record(self, url: str) -> Record | None:
        number = self._number(url)
        return None if number is None else next(self.numbered([number]))

    def page(self, url: str) -> Page | None:
        """The page as it was fetched, if the URL gave one."""
        if (number := self._number(url)) is None:
            return None
        with self._database.read() as connection:
            found = dict(crawl_pages.bodies(connection, self._id, number, 1)).get(number)
        return Page(unpack(found.data), found.url, found.content_type, found.status) if found else None

    def inlinks(self, url: str, limit: int | None = None) -> Iterator[Record]:
        """The pages that link or redirect to a URL."""
        with self._database.read() as connection:
            return self.numbered(crawl_pages.linking(connection, self._id, _key(url), limit))

    def left_out(self) -> Iterator[tuple[str, str]]:
        """Each URL that was met and not fetched, with its reason."""
        with self._database.read() as connection:
            yield from crawls.left_out(connection, self._id)
            standing = self.crawl.standing
            first = [standing.cut_off.url] if standing.cut_off else []
            rest = (url for url in crawls.unfetched(connection, self._id, self.crawl.row.passed) if url not in first)
            yield from ((url, standing.ended or "queued") for url in chain(first, rest))

    def _number(self, url: str) -> int | None:
        with self._database.read() as connection:
            return crawl_pages.number_of(connection, self._id, _key(url))

    @contextmanager
    def _selecting(self) -> Iterator[tuple[Connection, Selector]]:
        def with_checks(pages: Sequence[int]) -> Iterator[Record]:
            for record in self._read(connection, pages):
                record.extra |= dict.fromkeys(CHECKS, False) | dict.fromkeys(record.extra["checks"] or (), True)
                yield record

        try:
            with self._database.read() as connection:
                columns = Columns(self._database, connection, self._id, self._part_of)
                yield connection, Selector(columns, with_checks, CHECKS)
        except PageError as error:
            raise UsageError(error.message) from None

    def _part_of(self, column: Column) -> int:
        if column.kind in ("field", "search", "group", "cell"):
            return self._rule_parts[column.group or column.name]
        return SITE_PART if column.name in SITE_COLUMNS or column.name in CHECKS else PAGE_PART

    def _read(self, connection: Connection, pages: Sequence[int]) -> Iterator[Record]:
        parts = [SITE_PART, *self.crawl.rules.specs]
        for start in range(0, len(pages), _CHUNK):
            for record in crawl_pages.records(connection, self._id, list(pages[start : start + _CHUNK]), parts):
                if "checks" not in record.extra:
                    record.extra |= dict.fromkeys(SITE_COLUMNS)
                yield fitted(record, self.layout)


def fitted(record: Record, layout: Layout) -> Record:
    """With exactly the layout's rules, also where there was no page to run them on."""
    record.fields = {name: record.fields.get(name) for name in layout.fields}
    record.groups = {name: record.groups.get(name, []) for name in layout.groups}
    record.searches = {name: record.searches.get(name) for name in layout.searches}
    if record.problems:
        names = {*layout.fields, *layout.groups, *layout.searches}
        record.problems = [each for each in record.problems if {each.field, each.field.rpartition(".")[0]} & names]
    return record


def _key(url: str) -> int:
    target = parse_target(url)
    return key_of(target.url.partition("#")[0] if target else url)
