"""The price to pay, in a list where some rows also show a former price."""

from pagehound.page.text import text_of
from pagehound.rules.convert import read_price
from pagehound.suggest.groups.names import words_on
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.slots import Slot
from pagehound.suggest.naming import STABLE, marks_of, words_of

_STRUCK = ("del", "s", "strike")
_FORMER_WORDS = frozenset(
    ("old", "oldprice", "was", "before", "compare", "original", "rrp", "msrp", "strike", "save", "saving")
)


def is_former(box: Box) -> bool:
    """Whether the element is marked as a price that no longer holds."""
    return box.tag in _STRUCK or not _FORMER_WORDS.isdisjoint(words_on(box))


def current_price_selector(outline: Outline, price: Slot, locale: str | None) -> str | None:
    """CSS that skips the former prices inside this slot. None if it has none, or nothing gives one price a row."""
    inner = [box for holder in price.boxes.values() for box in outline.inside(holder)[1:]]
    former = next(filter(None, map(_former_mark, inner)), None)
    if former is None:
        return None

    def gives_price(row: Box, css: str) -> bool:
        match = row.element.select_one(css)
        is_inside = match is not None and price.boxes[row].element in (match, *match.ancestors)
        return match is not None and is_inside and read_price(text_of(match), locale) is not None

    names = dict.fromkeys(mark.css for box in inner for mark in marks_of(box.element) if mark.cost < STABLE)
    selectors = (f"{name}:not({former}, {former} *, :has({former}))" for name in names)
    return next((css for css in selectors if all(gives_price(row, css) for row in price.boxes)), None)


def _former_mark(box: Box) -> str | None:
    if box.tag in _STRUCK:
        return box.tag
    marks = (mark.css for mark in marks_of(box.element))
    return next((css for css in marks if not _FORMER_WORDS.isdisjoint(words_of(css))), None)
