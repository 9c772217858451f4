"""The repeating record that holds some chosen elements."""

from collections.abc import Sequence

from turbohtml import Document, Element

from pagehound.page import Page
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.rows import RowSet, ranked_row_sets
from pagehound.suggest.groups.selectors import row_selector

_LIST_ITEMS = ("li", "tr", "dd", "dt")


def group_around(page: Page, elements: Sequence[Element]) -> tuple[str, list[Element]] | None:
    """The selector and rows of the record that has all of these in one row, or each in a row of its own."""
    if not elements:
        return None
    *_, top = elements[0], *elements[0].ancestors
    outline = Outline(top if isinstance(top, Document) else page.tree())
    boxes = [box for element in dict.fromkeys(elements) if (box := outline.nearest(element))]
    for row_set in ranked_row_sets(outline, boxes) if boxes else ():
        if _is_record_of(boxes, row_set):
            selector = row_selector(outline, row_set)
            return selector, outline.tree.select(selector)
    return None


def _is_record_of(boxes: list[Box], row_set: RowSet) -> bool:
    members = set(row_set.rows)
    rows = list({row for box in boxes if (row := box.row_in(members))})
    if len(rows) > 1:
        return len(rows) == len(boxes) and row_set.regularity >= 0.4
    row = rows[0]
    if row_set.regularity < 0.55 or _is_labelled_value(row) or _holds_main_heading(row, row_set.rows):
        return False
    if row_set.values < 3 and all(_is_running_text(box) for box in boxes):
        return False
    return row_set.values > 1 + (len(members) < 3) or row.tag in _LIST_ITEMS


def _is_labelled_value(row: Box) -> bool:
    """`Weight: 2 kg` is one of a thing's properties, not one of a list of things."""
    if len(row.children) != 2:
        return False
    label = row.children[0]
    return label.tag in ("th", "dt", "label") or label.own_text.endswith(":")


def _holds_main_heading(row: Box, rows: list[Box]) -> bool:
    others = (other for other in rows if other is not row)
    return row.element.select_one("h1") is not None and not any(
        other.element.select_one("h1") for other in others
    )


def _is_running_text(box: Box) -> bool:
    return any(each.tag == "p" and not each.classes for each in box.lineage())
