"""One crawl's cells, read a column at a time for a set of its pages."""

import os
from collections.abc import Callable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Integer, Select, Text, case, cast, func, literal, literal_column, select, true

from pagehound.compare.condition.tree import Column
from pagehound.store.crawl_cells import starts
from pagehound.store.crawl_rows import cell_name
from pagehound.store.crawl_tests import Sql
from pagehound.store.database import Database
from pagehound.store.tables import crawl_cells, crawl_pages

_CELL = crawl_cells.c
_SORTED_BYTES = 200
_LOOKUP_COST = 6
"""Looking a page up takes as long as passing this many in a scan."""
PAGES_FOR_A_CORE = 15_000
_MOST_CORES = 4
_OUTDATED = sentinel("_OUTDATED")


class Scan(msgspec.Struct, frozen=True):
    """Rows that each stand for a page. Their `key` is `start` more than its number."""

    query: Select[Any]
    key: Any
    start: int

    @property
    def page(self) -> Any:
        return self.key - self.start

    def select(self, first: int, end: int, *values: Any) -> Select[*tuple[Any, ...]]:
        """For the pages from `first` until `end`."""
        query = self.query.where(self.key >= self.start + first, self.key < self.start + end)
        return query.with_only_columns(*values, maintain_column_froms=True)


class Columns:
    """`part_of` gives the part that holds a column."""

    def __init__(
        self, database: Database, connection: Connection, crawl: int, part_of: Callable[[Column], int]
    ) -> None:
        self._database = database
        self.connection = connection
        self._crawl = crawl
        self._part_of = part_of
        self._starts = starts(connection, crawl)

    @cached_property
    def size(self) -> int:
        """How many pages there are."""
        c = crawl_pages.c
        return self.connection.scalar(select(func.max(c.page) + 1).where(c.crawl_id == self._crawl)) or 0

    def _start(self, column: Column) -> int:
        """The number of its cell for page 0. No cell has those of a column that no page has a value in."""
        return self._starts.get((self._part_of(column), cell_name(column)), 0)

    def cells(self, column: Column, pages: Set[int]) -> Scan:
        return self._scan(select(_CELL.number), _CELL.number, self._start(column), pages)

    def pages(self, pages: Set[int]) -> Scan:
        c = crawl_pages.c
        return self._scan(select(c.page).where(c.crawl_id == self._crawl), c.page, 0, pages)

    def joined(self, scan: Scan, column: Column, cells: Any, *, outer: bool) -> Scan:
        """With each page's cell of one more column, under the alias `cells`."""
        on = cells.c.number == scan.page + self._start(column)
        return replace(scan, query=scan.query.join(cells, on, isouter=outer))

    def _scan(self, query: Select[Any], key: Any, start: int, pages: Set[int]) -> Scan:
        scan = Scan(query, key, start)
        if len(pages) == self.size:
            return scan
        if len(pages) * _LOOKUP_COST < self.size:  # written out: there may be more than a statement has parameters
            keys = ",".join([str(start + page) for page in sorted(pages)])
            return replace(scan, query=query.where(key.in_([literal_column(keys)] if pages else [])))
        marks = bytearray(self.size)
        for page in pages:
            marks[page] = 1
        is_marked = func.substr(literal(bytes(marks)), cast(scan.page + 1, Integer), 1) == literal(b"\1")
        return replace(scan, query=query.where(is_marked))

    def sift(self, scan: Scan, answer: Sql) -> tuple[set[int], set[int]]:
        """The pages for which the answer is true, and those for which it is null."""
        signed = case({1: scan.page, 2: -1 - scan.page}, value=func.coalesce(cast(answer, Integer), 2))
        # One text is many times quicker to hand over than a row for each page.
        listed = ",".join(filter(None, self._in_stretches(scan, func.aggregate_strings(cast(signed, Text), ","))))
        found = set(msgspec.json.decode(f"[{listed}]"))
        unsettled = {number for number in found if number < 0} if "-" in listed else set()
        found -= unsettled
        return found, {-1 - number for number in unsettled}

    def _in_stretches(self, scan: Scan, total: Any) -> list[Any]:
        """An aggregate for each stretch of the pages. A large crawl is read by several cores at once."""

        def read_apart(stretch: Select[Any]) -> Any:
            with self._database.read() as connection:
                is_same = starts(connection, self._crawl) == self._starts  # it sees a later moment than ours
                return connection.scalar(stretch) if is_same else _OUTDATED

        cores = max(min(self.size // PAGES_FOR_A_CORE, os.process_cpu_count() or 1, _MOST_CORES), 1)
        ends = pairwise(self.size * core // cores for core in range(cores + 1))
        first, *others = (scan.select(start, end, total) for start, end in ends)
        with ThreadPoolExecutor(cores) as threads:
            rest = threads.map(read_apart, others)
            totals = [self.connection.scalar(first), *rest]
        return [self.connection.scalar(scan.select(0, self.size, total))] if _OUTDATED in totals else totals

    def ordered(self, pages: Set[int], column: Column, descending: bool, start: int, end: int | None) -> Sequence[int]:
        """A stretch of the pages in a column's order. Those with nothing to sort by come last."""
        scan = self.cells(column, pages)
        stretch = scan.select(0, self.size, scan.page).order_by(*_order(column, descending), scan.key).offset(start)
        first = self.connection.scalars(stretch.limit(None if end is None else end - start)).all()
        if start + len(first) in (end, len(pages)):
            return first
        filled, _ = self.sift(scan, true())
        skipped = len(filled)
        return [*first, *sorted(pages - filled)[max(0, start - skipped) : None if end is None else end - skipped]]


def _order(column: Column, descending: bool) -> list[Any]:
    """Numbers come before texts."""
    texts = func.coalesce(_CELL.folded, _CELL.texts)
    length = func.length(texts) - 2  # without the marks around it, so that "a" comes before "ab"
    text = func.substr(texts, 2, case((length < _SORTED_BYTES, length), else_=_SORTED_BYTES))
    keys = [_CELL.size] if column.kind == "group" else [_CELL.rank, text]
    return [(key.desc() if descending else key.asc()).nulls_last() for key in keys]
