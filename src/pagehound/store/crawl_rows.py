"""A crawled page as the store takes it. Workers build these, so nothing here imports SQLAlchemy."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from pagehound.compare.condition.evaluate import DATE, as_folded, as_number, as_text
from pagehound.compare.condition.scope import RowHistory, Scope
from pagehound.compare.condition.tree import Column
from pagehound.record import Record

PAGE_PART, SITE_PART, FIRST_RULES_PART = 0, 1, 2

FLAG, NUMBERS, PRICED_TEXTS, TEXTS, MIXED = range(5)
"""The kinds of cell. PRICED_TEXTS have been read as prices; TEXTS were too long for that, or many and
not all plain prices."""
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


def cell_of(name: str, values: list[Any], size: int, *, priced: bool = False) -> Cell:
    """Only `priced` texts are read as prices now; any others when a condition asks."""
    types = set(map(type, values))
    if types == {str}:
        return _text_cell(name, values, priced)
    texts = list(map(as_text, values))
    kind, low, high, rank = MIXED, None, None, None
    if types == {bool} and len(set(values)) == 1:
        kind, rank = FLAG, float(values[0])
    elif types <= {int, float} and max(map(abs, values)) < _EXACT:
        kind, low, high, rank = NUMBERS, float(min(values)), float(max(values)), float(values[0])
    present = any(value is not False for value in values)
    folded = _joined(map(fold, texts)) if kind == MIXED else None
    return name, kind, size, present, low, high, rank, None, None, _joined(texts), folded


def _text_cell(name: str, texts: list[str], priced: bool) -> Cell:
    kind, low, high, rank, earliest, latest = TEXTS, None, None, None, None, None
    is_worth_reading = priced and (len(texts) <= _MOST_PRICES or all(map(_JUST_A_PRICE, texts)))
    if is_worth_reading and max(map(len, texts)) <= _LONGEST_PRICE:
        kind = PRICED_TEXTS
        if prices := [price for price in map(_price, texts) if price is not None]:
            low, high = min(prices), max(prices)
    if priced and len(texts[0]) <= _LONGEST_PRICE and _JUST_A_PRICE(texts[0]):
        rank = _price(texts[0])
    if dates := list(filter(DATE.match, texts)):
        earliest, latest = min(dates).encode(), max(dates).encode()
    exact, folded = _joined(texts), _joined(map(fold, texts))
    return name, kind, len(texts), True, low, high, rank, earliest, latest, exact, None if folded == exact else folded


@lru_cache(maxsize=4096)
def _price(text: str) -> float | None:
    """A site's pages repeat many of their texts."""
    return as_number(text) if _MAY_BE_PRICE(text) else None


def fold(text: str) -> str:
    """A tab, which is otherwise gone, stands for NUL."""
    return as_folded(text).replace("\0", "\t")


def encoded(text: str) -> bytes:
    """A condition's text, which may come from a command line that is not UTF-8."""
    return text.encode("utf-8", "surrogatepass")


def _joined(texts: Iterable[str]) -> bytes:
    return APART + APART.join(map(str.encode, texts)) + APART
