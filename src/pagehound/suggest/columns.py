"""One selector for a field in every row of a group."""

from collections.abc import Sequence
from typing import NamedTuple

from turbohtml import Element

from pagehound.suggest.candidates import selectors

_ROWS_TRIED = 40
_SELECTORS_TRIED = 25


class Cell(NamedTuple):
    row: Element
    elements: Sequence[Element]
    """Elements below the row that each give the value: one, and the wrappers around it."""


class Column(NamedTuple):
    css: str
    filled: float
    """The share of the rows in which it finds something."""
    cost: float


def column_for(rows: Sequence[Element], cells: Sequence[Cell], counter: Sequence[Element] = ()) -> Column:
    """The selector whose first match is right in most of the cells, and which finds one thing in most rows."""
    costs: dict[str, float] = {}
    for row, elements in cells[:3]:
        for element in elements[:4]:
            against = [other for other in counter if other != element and row in other.ancestors]
            found = (one for one in selectors(row, [element], against) if one.matches[0] == element)
            for selector, _ in zip(found, range(_SELECTORS_TRIED), strict=False):
                costs.setdefault(selector.css, selector.cost)
    sample = rows[:: len(rows) // _ROWS_TRIED + 1]

    def judged(css: str) -> Column:
        counts = [len(row.select(css)) for row in sample]
        filled = sum(map(bool, counts)) / len(sample)
        several = sum(count > 1 for count in counts) / len(sample)
        wrong = sum(row.select_one(css) not in elements for row, elements in cells)
        wrong += sum(row.select_one(css) in counter for row in rows) if counter else 0
        return Column(css, filled, costs[css] + 6 * (1 - filled) + 5 * several + 30 * wrong)

    return min(map(judged, costs), key=lambda column: column.cost)
