"""The repeating record that holds some chosen elements."""

from collections.abc import Sequence
from functools import cached_property

from turbohtml import Document, Element

from pagehound.page import Page
from pagehound.rules.spec import GroupSpec
from pagehound.suggest.groups.names import group_name
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.ranking import group_of
from pagehound.suggest.groups.rows import RowSet, ranked_row_sets
from pagehound.suggest.groups.selectors import row_selector
from pagehound.suggest.groups.shapes import likeness, named, spread

_LIST_ITEMS = ("li", "tr", "dd", "dt")


class Around:
    """The rows of the record that holds some elements."""

    def __init__(self, page: Page, outline: Outline, row_set: RowSet) -> None:
        self._page, self._outline, self._row_set = page, outline, row_set
        self.css = row_selector(outline, row_set)
        self.rows = dict.fromkeys(outline.tree.select(self.css))

    @cached_property
    def suggested(self) -> GroupSpec | None:
        """The group as `suggest_groups` would give it."""
        noscript = self._outline.tree is not self._page.tree()
        return group_of(self._page, self._outline, self._row_set, noscript, self.css)

    @property
    def name(self) -> str:
        return group_name(self._row_set.rows[-1], self.suggested.fields if self.suggested else ())

    def row_of(self, element: Element) -> Element | None:
        lineage = (element, *element.ancestors)
        return next((one for one in lineage if isinstance(one, Element) and one in self.rows), None)


def group_around(page: Page, elements: Sequence[Element]) -> tuple[str, list[Element]] | None:
    """The selector and rows of the record that has all of these in one row, or each in a row of its own."""
    if not elements:
        return None
    *_, top = elements[0], *elements[0].ancestors
    found = record_around(page, Outline(top if isinstance(top, Document) else page.tree()), elements, is_wanted=True)
    return (found.css, list(found.rows)) if found else None


def record_around(
    page: Page, outline: Outline, elements: Sequence[Element], *, is_wanted: bool = False
) -> Around | None:
    """`is_wanted` says that the user has asked for a list, so even a short row that is mostly one value will do."""
    boxes = [box for element in dict.fromkeys(elements) if (box := outline.nearest(element))]
    for row_set in ranked_row_sets(outline, boxes) if boxes else ():
        if _is_record_of(outline, boxes, row_set, is_wanted):
            return Around(page, outline, row_set)
    return None


def _is_record_of(outline: Outline, boxes: list[Box], row_set: RowSet, is_wanted: bool) -> bool:
    members = set(row_set.rows)
    rows = list({row for box in boxes if (row := box.row_in(members))})
    if len(rows) > 1:
        return len(rows) == len(boxes) and row_set.regularity >= 0.4
    row = rows[0]
    if row_set.are_posts and row_set.regularity >= 0.4:
        return True
    least = 0.55 if len(members) > 4 else 0.7
    if row_set.regularity < least or likeness(named(outline.shape(row)), named(row_set.shape)) < least - 0.3:
        return False
    if _is_labelled_value(row) or _holds_main_heading(row, row_set.rows) or _is_running_text(boxes, row, row_set):
        return False
    is_just_the_value = not is_wanted and row.length < 40 and all(box.length > 0.6 * row.length for box in boxes)
    return row.tag in _LIST_ITEMS or (row_set.values > 1 + (len(members) < 3) and not is_just_the_value)


def _is_labelled_value(row: Box) -> bool:
    """`Weight: 2 kg` is one of a thing's properties, not one of a list of things."""
    if len(row.children) != 2:
        return False
    label = row.children[0]
    return label.tag in ("th", "dt", "label") or label.own_text.endswith(":")


def _holds_main_heading(row: Box, rows: list[Box]) -> bool:
    headed = [each for each in (*spread(rows, 10), row) if each.element.select_one("h1") is not None]
    return row in headed and not set(headed).issuperset(spread(rows, 10))


def _is_running_text(boxes: list[Box], row: Box, row_set: RowSet) -> bool:
    """Whether the row is only a paragraph of an article, or a section with a heading and paragraphs."""
    if row_set.is_running_text or (row.tag == "p" and len(row.own_text) > 80):
        return True
    return row_set.values < 3 and all(any(each.tag == "p" for each in box.lineage()) for box in boxes)
