"""One crawl's cells, read a column at a time for a set of its pages."""

import os
from collections.abc import Callable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec
from sqlalchemy import Connection, Integer, Select, Text, case, cast, func, literal, literal_column, select, true

from pagehound.compare.condition.tree import Column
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


class Columns:
    """`part_of` gives the part that holds a column."""

    def __init__(
        self, database: Database, connection: Connection, crawl: int, part_of: Callable[[Column], int]
    ) -> None:
        self._database = database
        self.connection = connection
        self._crawl = crawl
        self._part_of = part_of

    @cached_property
    def size(self) -> int:
        """How many pages there are."""
        c = crawl_pages.c
        return self.connection.scalar(select(func.max(c.page) + 1).where(c.crawl_id == self._crawl)) or 0

    def of(self, column: Column, cells: Any = crawl_cells) -> list[Sql]:
        c = cells.c
        return [c.crawl_id == self._crawl, c.part == self._part_of(column), c.name == cell_name(column)]

    def cells(self, column: Column, pages: Set[int]) -> Select[Any]:
        return select(_CELL.page).where(*self.of(column), self.among(pages, _CELL.page))

    def pages(self, pages: Set[int]) -> Select[Any]:
        c = crawl_pages.c
        return select(c.page).where(c.crawl_id == self._crawl, self.among(pages, c.page))

    def among(self, pages: Set[int], number: Any) -> Sql:
        if len(pages) == self.size:
            return true()
        if len(pages) * _LOOKUP_COST < self.size:  # written out: there may be more than a statement has parameters
            listed: Sql = number.in_([literal_column(",".join(map(str, sorted(pages))))] if pages else [])
            return listed
        marks = bytearray(self.size)
        for page in pages:
            marks[page] = 1
        return func.substr(literal(bytes(marks)), cast(number + 1, Integer), 1) == literal(b"\1")

    def sift(self, query: Select[Any], answer: Sql) -> tuple[set[int], set[int]]:
        """The pages of a query for which the answer is true, and those for which it is null."""
        page = query.selected_columns[0]
        signed = case({1: page, 2: -1 - page}, value=func.coalesce(cast(answer, Integer), 2))
        # One text is many times quicker to hand over than a row for each page.
        query = query.with_only_columns(func.aggregate_strings(cast(signed, Text), ","), maintain_column_froms=True)
        listed = ",".join(filter(None, self._in_stretches(query, page)))
        found = set(msgspec.json.decode(f"[{listed}]"))
        unsettled = {number for number in found if number < 0} if "-" in listed else set()
        found -= unsettled
        return found, {-1 - number for number in unsettled}

    def _in_stretches(self, query: Select[Any], page: Any) -> list[str | None]:
        """A large crawl is read by several cores at once. Pages that have come since `size` are left out."""

        def read_apart(stretch: Select[Any]) -> Any:
            with self._database.read() as connection:
                return connection.scalar(stretch)

        cores = max(min(self.size // PAGES_FOR_A_CORE, os.process_cpu_count() or 1, _MOST_CORES), 1)
        ends = pairwise(self.size * core // cores for core in range(cores + 1))
        first, *others = (query.where(page >= start, page < end) for start, end in ends)
        with ThreadPoolExecutor(cores) as threads:
            rest = threads.map(read_apart, others)
            return [self.connection.scalar(first), *rest]

    def ordered(self, pages: Set[int], column: Column, descending: bool, start: int, end: int | None) -> Sequence[int]:
        """A stretch of the pages in a column's order. Those with nothing to sort by come last."""
        query = self.cells(column, pages)
        stretch = query.order_by(*_order(column, descending), _CELL.page).offset(start)
        first = self.connection.scalars(stretch.limit(None if end is None else end - start)).all()
        if start + len(first) in (end, len(pages)):
            return first
        filled, _ = self.sift(query, true())
        skipped = len(filled)
        return [*first, *sorted(pages - filled)[max(0, start - skipped) : None if end is None else end - skipped]]


def _order(column: Column, descending: bool) -> list[Any]:
    """Numbers come before texts."""
    texts = func.coalesce(_CELL.folded, _CELL.texts)
    length = func.length(texts) - 2  # without the marks around it, so that "a" comes before "ab"
    text = func.substr(texts, 2, case((length < _SORTED_BYTES, length), else_=_SORTED_BYTES))
    keys = [_CELL.size] if column.kind == "group" else [_CELL.rank, text]
    return [(key.desc() if descending else key.asc()).nulls_last() for key in keys]
