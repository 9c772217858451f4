"""A crawled page as the store takes it. Workers build these, so nothing here imports SQLAlchemy."""

import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from pagehound.compare.condition.evaluate import DATE, as_number, as_text
from pagehound.compare.condition.scope import RowHistory, Scope
from pagehound.compare.condition.tree import Column, Scalar
from pagehound.record import Record

PAGE_PART, SITE_PART, FIRST_RULES_PART = 0, 1, 2

FLAG, NUMBERS, PRICED_TEXTS, TEXTS, MIXED = range(5)
"""The kinds of cell. PRICED_TEXTS have been read as prices; TEXTS were too many or too long for that."""
APART = b"\xff"
"""Around each value of a cell. UTF-8 never holds it."""
_MOST_PRICES = 8
_LONGEST_PRICE = 60
_MAY_BE_PRICE = re.compile(r"[\d²³¹⁰-⁹¼-¾]|^\W*\w+\W*$").search
_JUST_A_PRICE = re.compile(r"\D{0,4}\d[\d.,' ]*\D{0,4}").fullmatch
_EXACT = 2**53

Cell = tuple[
    str, int, int, bool, float | None, float | None, float | None, bytes | None, bytes | None, bytes, bytes | None
]
"""A column's values on one page, digested so that SQL can answer for any of them at once.

Name; kind; `count()`; whether the name alone holds; the lowest and highest number; the number to sort by; the
earliest and latest date; the texts; and those as `contains` reads them, where that differs.
"""


class Part(Struct, array_like=True):
    number: int
    data: bytes
    cells: list[Cell]


class Body(Struct, array_like=True):
    url: str
    status: int
    content_type: str | None
    time: float
    data: bytes


class Summary(Struct, array_like=True):
    """What the checks of the whole site read."""

    url: str
    key: int
    depth: int
    checks: int
    redirect: int | None = None
    canonical: int | None = None
    title: int | None = None
    description: int | None = None
    h1: int | None = None
    content: int | None = None


class CrawledPage(Struct, array_like=True):
    summary: Summary
    parts: list[Part]
    targets: bytes = b""
    body: Body | None = None


def cell_name(column: Column) -> str:
    return f"{column.group}\x1f{column.name}" if column.group else column.name


def part_of(number: int, record: Record, columns: Iterable[Column]) -> Part:
    scope, cells = Scope(record, None, ()), []
    for column in columns:
        if group := column.group:
            rows = record.groups.get(group, ())
            values = [value for row in rows for value in scope.at(group, RowHistory(row, None)).values(column)]
        else:
            values = scope.values(column)
        if values:
            size = int(scope.count(column)[0]) if column.kind == "search" else len(values)
            cells.append(cell_of(cell_name(column), values, size, priced=column.kind in ("field", "cell")))
    return Part(number, msgspec.json.encode(record), cells)


def cell_of(name: str, values: list[Scalar], size: int, *, priced: bool = False) -> Cell:
    types = set(map(type, values))
    texts = list(map(as_text, values))
    numbers: list[float] = []
    dates: list[bytes] = []
    rank = None
    if types == {str}:
        cheap = priced and len(texts) <= _MOST_PRICES and max(map(len, texts)) <= _LONGEST_PRICE
        kind = PRICED_TEXTS if cheap else TEXTS
        if cheap:
            numbers = [number for text in filter(_MAY_BE_PRICE, texts) if (number := as_number(text)) is not None]
            rank = numbers[0] if numbers and _JUST_A_PRICE(texts[0]) else None
        dates = [encoded(text) for text in filter(DATE.match, texts)]
    elif types == {bool}:
        kind, rank = FLAG if len(set(values)) == 1 else MIXED, float(values[0])
    elif types <= {int, float} and all(abs(float(text)) < _EXACT for text in texts):
        kind, numbers = NUMBERS, list(map(float, values))
        rank = numbers[0]
    else:
        kind = MIXED
    exact, folded = _joined(texts), _joined(map(fold, texts))
    present = any(value is not False for value in values)
    low, high = (min(numbers), max(numbers)) if numbers else (None, None)
    earliest, latest = (min(dates), max(dates)) if dates else (None, None)
    return name, kind, size, present, low, high, rank, earliest, latest, exact, None if folded == exact else folded


def fold(text: str) -> str:
    return " ".join(text.casefold().split())


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _joined(texts: Iterable[str]) -> bytes:
    return APART + APART.join(map(encoded, texts)) + APART
