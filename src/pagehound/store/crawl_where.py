"""The pages of a crawl that a condition selects.

SQL answers each test wherever a cell's digest settles it. The few pages that it leaves open, such as one with a
hundred texts that are compared with a number, get the same evaluator as a watch's `when`.
"""

from collections.abc import Callable, Iterable, Sequence, Set

from sqlalchemy import not_, true

from pagehound.compare.condition import tree
from pagehound.compare.condition.evaluate import holds
from pagehound.compare.condition.scope import Scope
from pagehound.compare.condition.tree import Column, Constant, Test
from pagehound.compare.patterns import line_regex, time_limit
from pagehound.record import Record
from pagehound.rules.regexes import needed_text
from pagehound.store.containing import has_bytes
from pagehound.store.crawl_columns import Columns, Scan
from pagehound.store.crawl_rows import APART, encoded
from pagehound.store.crawl_tests import Sql, of_one_cell, of_several_cells
from pagehound.store.tables import crawl_cells

_CELL = crawl_cells.c


class Selector:
    """`records` gives the records of some pages."""

    def __init__(
        self, columns: Columns, records: Callable[[Sequence[int]], Iterable[Record]], sparse: Iterable[str]
    ) -> None:
        self._columns = columns
        self._records = records
        self._sparse = {Column("extra", name) for name in sparse}
        """Columns that have a cell where they are true, and are false elsewhere."""

    def pages(
        self, test: Test | None, sort: Column | None, descending: bool, offset: int = 0, limit: int | None = None
    ) -> tuple[Sequence[int], int]:
        """Some of the pages for which a test holds, and how many there are."""
        everything, end = range(self._columns.size), None if limit is None else offset + limit
        if test is None and sort is None:
            return everything[offset:end], len(everything)
        chosen = self._where(test, set(everything)) if test else set(everything)
        if sort is None:
            return sorted(chosen)[offset:end], len(chosen)
        return self._columns.ordered(chosen, sort, descending, offset, end), len(chosen)

    def _where(self, test: Test, pages: Set[int]) -> Set[int]:
        """Those of the pages for which the test holds. Each part of it looks only at the pages still in question."""
        match test:
            case tree.And():
                for part in test.tests:
                    pages = self._where(part, pages)
                return pages
            case tree.Or():
                found: Set[int] = set()
                for part in test.tests:
                    found |= self._where(part, pages - found if found else pages)
                return found
            case tree.Not():
                return pages - self._where(test.test, pages)
            case tree.AnyRow():
                return self._any_row(test, pages)
        return self._test(test, test, pages)

    def _any_row(self, test: tree.AnyRow, pages: Set[int]) -> Set[int]:
        """A group's field has one cell for all rows, which is enough unless two things must hold in the same row."""
        inner = test.test
        if _is_about_any_value(inner, test.group):
            return self._test(inner, test, pages)
        if isinstance(inner, tree.Or):
            return self._where(tree.Or(tuple(tree.AnyRow(test.group, each) for each in inner.tests)), pages)
        parts = inner.tests if isinstance(inner, tree.And) else ()
        needed = (tree.AnyRow(test.group, each) for each in parts if _is_about_any_value(each, test.group))
        has_rows = tree.Present(Column("group", test.group))
        return self._evaluated(test, self._where(tree.And((has_rows, *needed)), pages))

    def _test(self, test: Test, whole: Test, pages: Set[int]) -> Set[int]:
        """`whole` is the test as it holds for a page."""
        columns = list(dict.fromkeys(node for node in test.walk() if isinstance(node, Column)))
        if not columns:
            return pages if _holds(test, Record()) else set()
        if len(columns) == 1 and columns[0] in self._sparse:
            return self._flagged(test, columns[0], pages)
        if isinstance(test, tree.Matches) and isinstance(test.operand, Column):
            return self._matching(self._columns.cells(test.operand, pages), test.pattern)
        if (answer := of_one_cell(test)) is None:
            return self._side_by_side(test, columns, pages)
        cells = self._columns.cells(columns[0], pages)
        if _holds(whole, Record()):  # for a page that has no such cell
            return pages - self._settled(tree.Not(whole), cells, not_(answer))
        return self._settled(whole, cells, answer)

    def _flagged(self, test: Test, column: Column, pages: Set[int]) -> Set[int]:
        """For a test of one sparse column."""
        on, off = (_holds(test, Record(extra={column.name: value})) for value in (True, False))
        if on == off:
            return pages if on else set()
        found, _ = self._columns.sift(self._columns.cells(column, pages), true())
        return found if on else pages - found

    def _side_by_side(self, test: Test, columns: list[Column], pages: Set[int]) -> Set[int]:
        """Arithmetic, and one column against another."""
        if not isinstance(test, tree.Compare) or self._sparse & set(columns):
            return self._evaluated(test, pages)
        counted = {node.column for node in test.walk() if isinstance(node, tree.Count)}
        # A comparison with a column that has no value is false, so one such column's cells stand for the pages.
        first = next((column for column in columns if column not in counted), None)
        scan = self._columns.cells(first, pages) if first else self._columns.pages(pages)
        cells = {column: crawl_cells if column == first else crawl_cells.alias() for column in columns}
        for column, cell in cells.items():
            if column != first:
                scan = self._columns.joined(scan, column, cell, outer=column in counted)
        return self._settled(test, scan, of_several_cells(test, cells))

    def _settled(self, test: Test, scan: Scan, answer: Sql) -> Set[int]:
        found, unsettled = self._columns.sift(scan, answer)
        return found | self._evaluated(test, unsettled) if unsettled else found

    def _matching(self, cells: Scan, pattern: str) -> Set[int]:
        """Each database has regular expressions of its own, so ours run on the texts that may match."""
        query, search = cells.select(0, self._columns.size, cells.page, _CELL.texts), line_regex(pattern).search
        if needed := needed_text(pattern):
            query = query.where(has_bytes(_CELL.texts, encoded(needed)))
        with time_limit(pattern) as seconds:

            def is_found(text: bytes) -> bool:
                return search(text.decode("utf-8", "surrogatepass"), timeout=seconds) is not None

            rows = self._columns.connection.execute(query)
            return {page for page, texts in rows if any(map(is_found, texts[1:-1].split(APART)))}

    def _evaluated(self, test: Test, pages: Set[int]) -> Set[int]:
        numbers = sorted(pages)
        return {page for page, record in zip(numbers, self._records(numbers), strict=True) if _holds(test, record)}


def _holds(test: Test, record: Record) -> bool:
    return holds(test, Scope(record, None, ()))


def _is_about_any_value(test: Test, group: str) -> bool:
    """Whether it asks that some value of one of the group's fields pass a test."""
    if {node.group for node in test.walk() if isinstance(node, Column)} != {group}:
        return False
    if isinstance(test, tree.Present | tree.Matches):
        return isinstance(test.operand, Column)
    if not isinstance(test, tree.Compare):
        return False
    sides = type(test.left), type(test.right)
    return sides == (Column, Constant) or (sides == (Constant, Column) and test.relation != "contains")
