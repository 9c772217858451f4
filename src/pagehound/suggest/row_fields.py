"""The group for examples that were taken from the rows of a list."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from pagehound.page import Page
from pagehound.page.text import collapse
from pagehound.rules.spec import FieldSpec, GroupSpec
from pagehound.suggest.candidates import selectors
from pagehound.suggest.columns import Cell, Column, column_for
from pagehound.suggest.groups import group_around
from pagehound.suggest.page_fields import wrappers_of
from pagehound.suggest.sightings import Lookout, Sighting

Sightings = dict[str, list[list[Sighting]]]
"""For each name, the sightings of each of its examples."""

_AS_LIKELY = 2.5


class _Rows(NamedTuple):
    css: str
    elements: dict[Element, None]

    def around(self, element: Element) -> Element | None:
        lineage = (element, *element.ancestors)
        return next((one for one in lineage if isinstance(one, Element) and one in self.elements), None)


class RowFields:
    def __init__(self, page: Page, lookout: Lookout, counter: dict[str, list[Element]]) -> None:
        self._page = page
        self._lookout = lookout
        self._counter = counter

    def group(self, found: Sightings, of_page: Collection[str]) -> GroupSpec | None:
        """The group that holds the most names, of those around a value that the page shows in rows only.

        The names in `of_page` seem to be about the page as a whole: they may join a group, but start none.
        """
        best: GroupSpec | None = None
        for name, examples in found.items():
            if name in of_page or (best and name in best.fields) or not (rows := self._rows_for(examples)):
                continue
            fields = self._group_of(rows, found)
            if name in fields and len(fields) > len(best.fields if best else ()) and not _is_plain_list(rows, fields):
                best = GroupSpec(css=self._less_counter(rows, fields), fields=fields)
        return best

    def _rows_for(self, examples: list[list[Sighting]]) -> _Rows | None:
        """A product's name may be on a card of related products too, but it is also outside all the cards."""
        likely = [_likely(sightings) for sightings in examples]
        if not all(likely) or not (found := group_around(self._page, [one[0].element for one in likely])):
            return None
        rows = _Rows(found[0], dict.fromkeys(found[1]))
        outside = [one.element for one in likely[0] if not rows.around(one.element)]
        if len(examples) == 1 and outside and not group_around(self._page, outside[:1]):
            return None
        return rows

    def _group_of(self, rows: _Rows, found: Sightings) -> dict[str, FieldSpec]:
        fields = {}
        for name, examples in found.items():
            inside = [[one for one in sightings if rows.around(one.element)] for sightings in examples]
            if not all(inside) or any(_is_heading(sightings[0], rows) for sightings in examples):
                continue
            pairs = zip(inside, examples, strict=True)
            if any(within[0].cost > every[0].cost + 4 for within, every in pairs):
                continue
            if field := self._column(rows, inside, self._counter.get(name, [])):
                fields[name] = field
        return fields

    def _column(self, rows: _Rows, inside: list[list[Sighting]], counter: Sequence[Element]) -> FieldSpec | None:
        options = []
        for first in inside[0][:3]:
            alike = [min(others, key=lambda one: _difference(one, first)) for others in inside[1:]]
            field = FieldSpec(attr=first.attr, limit=1, as_=first.conversion)
            cells = [self._cell(rows, one) for one in (first, *alike)]
            if all(cell.row in cell.elements for cell in cells):
                options.append((first.cost + 1, field))
            if cells := [Cell(row, below) for row, elements in cells if (below := _below(row, elements))]:
                shared_row = len({cell.row for cell in cells}) < len({cell.elements[0] for cell in cells})
                if shared_row:  # two values of one name in one row
                    options.append((first.cost, replace(field, css=_list_in_row(rows, (first, *alike)), limit=None)))
                    continue
                body = None if first.attr else _body_around(rows, cells[0])
                column = body or column_for(list(rows.elements), cells, counter)
                if column.filled * len(rows.elements) >= 1.5:
                    options.append((first.cost + column.cost, replace(field, css=column.css)))
        return min(options, key=lambda option: option[0])[1] if options else None

    def _cell(self, rows: _Rows, sighting: Sighting) -> Cell:
        row = rows.around(sighting.element)
        assert row
        return Cell(row, wrappers_of(self._lookout, sighting))

    def _less_counter(self, rows: _Rows, fields: dict[str, FieldSpec]) -> str:
        """The rows' selector, narrowed to leave out the rows that would still give a counter-example."""
        unwanted = set()
        for name, field in fields.items():
            for element in self._counter.get(name, []):
                if row := rows.around(element):
                    taken = row.select_one(field.css) if field.css else row
                    if taken and taken in (element, *element.ancestors):
                        unwanted.add(row)
        if not unwanted:
            return rows.css
        wanted = [row for row in rows.elements if row not in unwanted]
        narrowed = selectors(self._lookout.tree, wanted[:: len(wanted) // 8 + 1], list(unwanted)) if wanted else []
        if whole := [one.css for one in narrowed if one.matches == wanted and "," not in one.css]:
            return whole[0]
        exact = (
            next(one.css for one in selectors(self._lookout.tree, [row]) if len(one.matches) == 1) for row in unwanted
        )
        return f":is({rows.css}):not({', '.join(sorted(exact))})"


def _likely(sightings: list[Sighting]) -> list[Sighting]:
    """Those in the body that are about as likely as the first. Metadata repeats a thread's first post."""
    shown = [one for one in sightings if one.element.tag not in ("meta", "title", "link")]
    return [one for one in shown if one.cost <= shown[0].cost + _AS_LIKELY and (one.whole or not one.attr)]


def _body_around(rows: _Rows, cell: Cell) -> Column | None:
    """A paragraph stands for the whole text around it, where other rows have more or fewer paragraphs."""
    paragraph = cell.elements[-1]
    body = paragraph.parent
    if paragraph.tag != "p" or paragraph.attrs or len(paragraph.text) < 40:
        return None
    if not isinstance(body, Element) or body == cell.row:
        return None
    column = column_for(list(rows.elements), [Cell(cell.row, [body])])
    bodies = filter(None, (row.select_one(column.css) for row in rows.elements))
    return column if len({len(one.select(":scope > p")) for one in bodies} - {0}) > 1 else None


def _is_heading(sighting: Sighting, rows: _Rows) -> bool:
    return bool(sighting.element.closest("h1")) and not rows.around(sighting.element)


def _is_plain_list(rows: _Rows, fields: dict[str, FieldSpec]) -> bool:
    """Tags, crumbs and paragraphs have nothing in them but their text."""
    [first, *others] = fields.values()
    if others or first.css or first.attr:
        return False
    return all(row.tag in ("p", "ul", "ol") or len(collapse(row.text)) < 40 for row in rows.elements)


def _difference(one: Sighting, first: Sighting) -> float:
    build = (one.element.tag, one.element.attr("class")) != (first.element.tag, first.element.attr("class"))
    return one.cost + 3 * build + 50 * (one.attr != first.attr)


def _below(row: Element, elements: Sequence[Element]) -> list[Element]:
    return [element for element in elements if row in element.ancestors]


def _list_in_row(rows: _Rows, sightings: Sequence[Sighting]) -> str:
    by_row: dict[Element | None, list[Element]] = {}
    for one in sightings:
        by_row.setdefault(rows.around(one.element), []).append(one.element)
    row, elements = max(by_row.items(), key=lambda item: len(item[1]))
    assert row
    return selectors(row, _below(row, elements))[0].css
