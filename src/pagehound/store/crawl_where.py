"""A condition as SQL over a crawl's cells, and the pages that it selects.

SQL answers each test wherever a cell's digest settles it. The few pages that it leaves open, such as one with a
hundred texts that are compared with a number, get the same evaluator as a watch's `when`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import (
    Case,
    Connection,
    Select,
    and_,
    case,
    false,
    func,
    literal_column,
    not_,
    or_,
    select,
    true,
)

from pagehound.compare.condition import tree
from pagehound.compare.condition.evaluate import holds
from pagehound.compare.condition.scope import Scope
from pagehound.compare.condition.tree import Column, Constant, Test
from pagehound.compare.patterns import line_regex, time_limit
from pagehound.record import Record
from pagehound.store.crawl_rows import APART, NUMBERS, cell_name, encoded
from pagehound.store.crawl_tests import ORDERS, RELATIONS, Sql, number_of, of_one_cell
from pagehound.store.crawls import has_bytes
from pagehound.store.tables import crawl_cells, crawl_pages

_CELL, _PAGE = crawl_cells.c, crawl_pages.c
_FIRST_WORDS = re.compile(r"\^?((?:[\w /=-](?![*?{]))*)")
_SORTED_BYTES = 200


class Selector:
    """`part_of` gives the part that holds a column, and `records` gives the records of some pages."""

    def __init__(
        self,
        connection: Connection,
        crawl: int,
        part_of: Callable[[Column], int],
        records: Callable[[Sequence[int]], Iterable[Record]],
        sparse: Iterable[str],
    ) -> None:
        self._connection = connection
        self._crawl = crawl
        self._part_of = part_of
        self._records = records
        self._sparse = {Column("extra", name) for name in sparse}
        """Columns that have a cell where they are true, and are false elsewhere."""

    def pages(
        self, test: Test | None, sort: Column | None, descending: bool, offset: int = 0, limit: int | None = None
    ) -> tuple[Sequence[int], int]:
        """Some of the pages for which a test holds, and how many there are. Pages with nothing to sort by come last."""
        everything = select(_PAGE.page).where(_PAGE.crawl_id == self._crawl)
        order = _order(sort, descending) if sort else []
        if test is None and sort:  # the column's cells are quicker to read than the pages, if there are enough of them
            cells = self._cells(sort).order_by(*order, _CELL.page).offset(offset).limit(limit)
            if limit and len(pages := self._connection.scalars(cells).all()) == limit:
                return pages, self._count(everything)
        # Named twice, the common table is worked out once.
        chosen = everything.where(self._where(test)).cte() if test else everything.subquery()
        query = select(chosen.c.page, select(func.count()).select_from(chosen).correlate(None).scalar_subquery())
        if sort:
            query = query.outerjoin(crawl_cells, and_(*self._of(sort, crawl_cells), _CELL.page == chosen.c.page))
        rows = self._connection.execute(query.order_by(*order, chosen.c.page).offset(offset).limit(limit)).all()
        if rows:
            return [row[0] for row in rows], rows[0][1]
        return [], self._count(select(chosen)) if offset or limit == 0 else 0

    def _count(self, query: Select[Any]) -> int:
        return self._connection.scalar(select(func.count()).select_from(query.subquery())) or 0

    def _where(self, test: Test) -> Sql:
        match test:
            case tree.And():
                return and_(*map(self._where, test.tests))
            case tree.Or():
                return or_(*map(self._where, test.tests))
            case tree.Not():
                return not_(self._where(test.test))
            case tree.AnyRow():
                return self._any_row(test)
        return self._test(test, test)

    def _any_row(self, test: tree.AnyRow) -> Sql:
        """A group's field has one cell for all rows, which is enough unless two things must hold in the same row."""
        inner = test.test
        if _is_about_any_value(inner, test.group):
            return self._test(inner, test)
        if isinstance(inner, tree.Or):
            return or_(*(self._any_row(tree.AnyRow(test.group, each)) for each in inner.tests))
        parts = inner.tests if isinstance(inner, tree.And) else ()
        simple = (each for each in parts if _is_about_any_value(each, test.group))
        needed = [self._any_row(tree.AnyRow(test.group, each)) for each in simple]
        has_rows = self._where(tree.Present(Column("group", test.group)))
        return self._evaluated(test, select(_PAGE.page).where(_PAGE.crawl_id == self._crawl, has_rows, *needed))

    def _test(self, test: Test, whole: Test) -> Sql:
        """`whole` is the test as it holds for a page."""
        columns = list(dict.fromkeys(node for node in test.walk() if isinstance(node, Column)))
        if not columns:
            return true() if holds(test, Scope(Record(), None, ())) else false()
        if len(columns) == 1 and columns[0] in self._sparse:
            on, off = (holds(test, Scope(Record(extra={columns[0].name: v}), None, ())) for v in (True, False))
            found = _PAGE.page.in_(self._cells(columns[0]))
            return (true() if on else false()) if on == off else found if on else ~found
        if isinstance(test, tree.Matches) and isinstance(test.operand, Column):
            return self._matching(test.operand, test.pattern)
        if (answer := of_one_cell(test)) is None:
            return self._computed(test, columns)
        cells = self._cells(columns[0])
        if holds(whole, Scope(Record(), None, ())):  # for a page that has no such cell
            settled = _PAGE.page.not_in(cells.where(answer.is_not(true())))
        else:
            settled = _PAGE.page.in_(cells.where(answer))
        may_be_open = isinstance(answer, Case)
        return settled | self._evaluated(whole, cells.where(answer.is_(None))) if may_be_open else settled

    def _computed(self, test: Test, columns: list[Column]) -> Sql:
        """Arithmetic, and two columns side by side: in SQL where each has a single number."""
        pages = select(_PAGE.page).where(_PAGE.crawl_id == self._crawl).correlate(None)
        if not isinstance(test, tree.Compare) or test.relation == "contains" or self._sparse & set(columns):
            return self._evaluated(test, pages)
        cells = {column: crawl_cells.alias() for column in columns}
        counted = {node.column for node in test.walk() if isinstance(node, tree.Count)}
        for column, cell in cells.items():  # a comparison with a column that has no value is false
            on = and_(*self._of(column, cell), cell.c.page == _PAGE.page)
            pages = pages.join(cell, on, isouter=column in counted)
        left, right = number_of(test.left, cells), number_of(test.right, cells)
        settled: Sql = func.abs(left - right) > (func.abs(left) + 1) * 1e-9  # the two may round differently
        if isinstance(test.left, Column) and isinstance(test.right, Column):
            one, other = cells[test.left].c, cells[test.right].c
            as_prices = one.earliest.is_(None) & other.earliest.is_(None) if test.relation in ORDERS else false()
            settled = or_(one.kind == NUMBERS, other.kind == NUMBERS, as_prices)
        answer = case((settled, RELATIONS[test.relation](left, right)))
        return _PAGE.page.in_(pages.where(answer)) | self._evaluated(test, pages.where(answer.is_(None)))

    def _matching(self, column: Column, pattern: str) -> Sql:
        """Each database has regular expressions of its own, so ours run on the texts that may match."""
        query, search = self._cells(column).add_columns(_CELL.texts), line_regex(pattern).search
        if "|" not in pattern and "(?" not in pattern and (found := _FIRST_WORDS.match(pattern)) and found[1]:
            query = query.where(has_bytes(_CELL.texts, encoded(found[1])))
        with time_limit(pattern) as seconds:
            return _among(
                page
                for page, texts in self._connection.execute(query).all()
                for text in texts[1:-1].split(APART)
                if search(text.decode("utf-8", "surrogatepass"), timeout=seconds)
            )

    def _evaluated(self, test: Test, query: Select[Any]) -> Sql:
        pages = self._connection.scalars(query).all()
        pairs = zip(pages, self._records(pages), strict=True)
        return _among(page for page, record in pairs if holds(test, Scope(record, None, ())))

    def _cells(self, column: Column) -> Select[Any]:
        return select(_CELL.page).where(*self._of(column, crawl_cells))

    def _of(self, column: Column, cells: Any) -> list[Sql]:
        c = cells.c
        return [c.crawl_id == self._crawl, c.part == self._part_of(column), c.name == cell_name(column)]


def _order(column: Column, descending: bool) -> list[Any]:
    """Numbers come before texts."""
    texts = func.coalesce(_CELL.folded, _CELL.texts)
    length = func.length(texts) - 2  # without the marks around it, so that "a" comes before "ab"
    text = func.substr(texts, 2, case((length < _SORTED_BYTES, length), else_=_SORTED_BYTES))
    keys = [_CELL.size] if column.kind == "group" else [_CELL.rank, text]
    return [(key.desc() if descending else key.asc()).nulls_last() for key in keys]


def _among(pages: Iterable[int]) -> Sql:
    """The numbers are written out, since there may be more than a statement can have parameters."""
    listed = ",".join(map(str, pages))
    return _PAGE.page.in_([literal_column(listed)]) if listed else false()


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
