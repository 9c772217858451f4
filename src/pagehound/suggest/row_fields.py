"""The group for examples that were taken from the rows of a list."""

from collections.abc import Collection, Sequence
from functools import cached_property

from msgspec.structs import replace
from turbohtml import Element

from pagehound.page import Page
from pagehound.page.text import collapse
from pagehound.rules.spec import FieldSpec, GroupSpec
from pagehound.suggest.candidates import is_inside, selectors
from pagehound.suggest.columns import Cell, column_for
from pagehound.suggest.groups.around import Around, record_around
from pagehound.suggest.groups.names import unused_name
from pagehound.suggest.groups.outline import Outline
from pagehound.suggest.groups.selectors import scoped
from pagehound.suggest.page_fields import wrappers_of
from pagehound.suggest.sightings import Lookout, Sighting

Sightings = dict[str, list[list[Sighting]]]
"""For each name, the sightings of each of its examples."""

_AS_LIKELY = 2.5


class RowFields:
    def __init__(self, page: Page, lookout: Lookout, counter: dict[str, list[Element]]) -> None:
        self._page = page
        self._lookout = lookout
        self._counter = counter

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._lookout.tree)

    def group(self, found: Sightings, of_page: Collection[str]) -> tuple[str, GroupSpec] | None:
        """The name and the group that holds the most names, of those around a value that the page shows in rows only.

        The names in `of_page` seem to be about the page as a whole: they may join a group, but start none.
        """
        best: Around | None = None
        held: dict[str, FieldSpec] = {}
        for name, examples in found.items():
            if name in of_page or name in held or not (rows := self._rows_for(examples)):
                continue
            fields = self._group_of(rows, found)
            if name in fields and len(fields) > len(held) and not _is_plain_list(rows, fields):
                best, held = rows, fields
        if best is None:
            return None
        return best.name, _keyed(GroupSpec(css=self._less_counter(best, held), fields=held), best, found)

    def _rows_for(self, examples: list[list[Sighting]]) -> Around | None:
        """A product's name may be on a card of related products too, but it is also outside all the cards."""
        likely = [_likely(sightings) for sightings in examples]
        if not all(likely) or not (
            rows := record_around(self._page, self._outline, [one[0].element for one in likely])
        ):
            return None
        outside = [one.element for one in likely[0] if not rows.row_of(one.element)]
        if len(examples) == 1 and outside and not record_around(self._page, self._outline, outside[:1]):
            return None
        return rows

    def _group_of(self, rows: Around, found: Sightings) -> dict[str, FieldSpec]:
        fields = {}
        for name, examples in found.items():
            inside = [[one for one in sightings if rows.row_of(one.element)] for sightings in examples]
            if not all(inside) or any(_is_heading(sightings[0], rows) for sightings in examples):
                continue
            pairs = zip(inside, examples, strict=True)
            if any(within[0].cost > every[0].cost + 4 for within, every in pairs):
                continue
            if field := self._column(rows, inside, self._counter.get(name, [])):
                fields[name] = field
        return fields

    def _column(self, rows: Around, inside: list[list[Sighting]], counter: Sequence[Element]) -> FieldSpec | None:
        options = []
        for first in inside[0][:3]:
            alike = [min(others, key=lambda one: _difference(one, first)) for others in inside[1:]]
            field = FieldSpec(attr=first.attr, limit=1, as_=first.conversion)
            cells = [self._cell(rows, one) for one in (first, *alike)]
            if all(cell.row in cell.elements for cell in cells) or _is_loose_paragraph(rows, cells[0]):
                options.append((first.cost + 1, field))
            if cells := [Cell(row, below) for row, elements in cells if (below := _below(row, elements))]:
                shared_row = len({cell.row for cell in cells}) < len({cell.elements[0] for cell in cells})
                if shared_row:  # two values of one name in one row
                    options.append((first.cost, replace(field, css=_list_in_row(rows, (first, *alike)), limit=None)))
                    continue
                if not counter and not first.conversion and (css := _suggested(rows, cells, first)):
                    options.append((first.cost, replace(field, css=css)))
                    continue
                column = column_for(list(rows.rows), cells, counter)
                if column.filled * len(rows.rows) >= 1.5:
                    options.append((first.cost + column.cost, replace(field, css=column.css)))
        return min(options, key=lambda option: option[0])[1] if options else None

    def _cell(self, rows: Around, sighting: Sighting) -> Cell:
        row = rows.row_of(sighting.element)
        assert row
        return Cell(row, wrappers_of(self._lookout, sighting))

    def _less_counter(self, rows: Around, fields: dict[str, FieldSpec]) -> str:
        """The rows' selector, narrowed to leave out the rows that would still give a counter-example."""
        unwanted = set()
        for name, field in fields.items():
            for element in self._counter.get(name, []):
                if row := rows.row_of(element):
                    taken = _first(row, field)
                    if taken and taken in (element, *element.ancestors):
                        unwanted.add(row)
        if not unwanted:
            return rows.css
        wanted = [row for row in rows.rows if row not in unwanted]
        narrowed = selectors(self._lookout.tree, wanted[:: len(wanted) // 8 + 1], list(unwanted)) if wanted else []
        if whole := [one.css for one in narrowed if one.matches == wanted and "," not in one.css]:
            return whole[0]
        exact = (
            next(one.css for one in selectors(self._lookout.tree, [row]) if len(one.matches) == 1) for row in unwanted
        )
        return f":is({rows.css}):not({', '.join(sorted(exact))})"


def _keyed(group: GroupSpec, rows: Around, taken: Collection[str]) -> GroupSpec:
    """The group with the rows' key: the field that reads the same elements, else one more field."""
    if not rows.suggested or not (name := rows.suggested.key):
        return group
    key = rows.suggested.fields[name]
    sample = list(rows.rows)[:3]
    for own, field in group.fields.items():
        if not key.xpath and field.attr == key.attr and all(_first(row, field) == _first(row, key) for row in sample):
            return replace(group, key=own) if field.limit == 1 else group
    name = unused_name(name, taken)
    return replace(group, key=name, fields=group.fields | {name: key})


def _first(row: Element, field: FieldSpec) -> Element | None:
    return row.select_one(scoped(field.css)) if field.css else row


def _likely(sightings: list[Sighting]) -> list[Sighting]:
    """Those in the body that are about as likely as the first. Metadata repeats a thread's first post."""
    shown = [one for one in sightings if one.element.tag not in ("meta", "title", "link")]
    return [one for one in shown if one.cost <= shown[0].cost + _AS_LIKELY and (one.whole or not one.attr)]


def _suggested(rows: Around, cells: list[Cell], sighting: Sighting) -> str | None:
    """The selector of the suggested field that the examples are. Part of a record's text stands for all of it."""
    for name, field in rows.suggested.fields.items() if rows.suggested else ():
        if not field.css or field.attr != sighting.attr or name not in ("text", "author", "date"):
            continue
        is_prose = len(sighting.element.text) >= 40 or _is_paragraph(sighting.element)
        is_part = name == "text" and is_prose and not sighting.element.closest("a[href]")
        found = ((_first(row, field), elements) for row, elements in cells)
        if all(one and (one in elements or (is_part and is_inside(elements[0], one))) for one, elements in found):
            return field.css
    return None


def _is_loose_paragraph(rows: Around, cell: Cell) -> bool:
    """Whether it is one of several that lie right in their rows, so that only the row holds all of the text."""
    paragraph = cell.elements[-1]
    if not _is_paragraph(paragraph) or paragraph.parent != cell.row or cell.elements[0].closest("a[href]"):
        return False
    return len({len(row.select(":scope > p")) for row in rows.rows} - {0}) > 1


def _is_paragraph(element: Element) -> bool:
    return element.tag == "p" and not element.attrs


def _is_heading(sighting: Sighting, rows: Around) -> bool:
    return bool(sighting.element.closest("h1")) and not rows.row_of(sighting.element)


def _is_plain_list(rows: Around, fields: dict[str, FieldSpec]) -> bool:
    """Tags, crumbs and paragraphs have nothing in them but their text."""
    [first, *others] = fields.values()
    if others or first.css or first.attr:
        return False
    return all(row.tag in ("p", "ul", "ol") or len(collapse(row.text)) < 40 for row in rows.rows)


def _difference(one: Sighting, first: Sighting) -> float:
    build = (one.element.tag, one.element.attr("class")) != (first.element.tag, first.element.attr("class"))
    return one.cost + 3 * build + 50 * (one.attr != first.attr)


def _below(row: Element, elements: Sequence[Element]) -> list[Element]:
    return [element for element in elements if row in element.ancestors]


def _list_in_row(rows: Around, sightings: Sequence[Sighting]) -> str:
    by_row: dict[Element | None, list[Element]] = {}
    for one in sightings:
        by_row.setdefault(rows.row_of(one.element), []).append(one.element)
    row, elements = max(by_row.items(), key=lambda item: len(item[1]))
    assert row
    return selectors(row, _below(row, elements))[0].css
