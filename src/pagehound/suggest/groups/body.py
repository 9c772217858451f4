"""The slot that holds a record's running text."""

import math
import re

from pagehound.suggest.groups.outline import HEADINGS
from pagehound.suggest.groups.roles import as_date
from pagehound.suggest.groups.slots import Slot, fittest

_FLOW = frozenset(
    (
        *("p", "div", "blockquote", "pre", "code", "ul", "ol", "span", "font", "b", "i", "u", "em", "strong"),
        *("a", "img", "center"),
    )
)
_BODY_WORDS = frozenset(
    ("body", "content", "text", "message", "msg", "description", "desc", "summary", "excerpt", "teaser", "entry")
)
_SIGNATURE = re.compile("sig(?:nature)?$|profile|userinfo")


def body_of(slots: list[Slot]) -> Slot | None:
    """The slot that holds the whole of a record's running text, however many paragraphs that has."""
    body = fittest(slots, _as_body)
    while body and (inner := _sole_text_block(body)):
        body = inner
    if body and body.parent and body.parent.parent and body.parent.children == [body] and body.first.tag == "p":
        return body.parent  # the next row may have two paragraphs
    return body


def written_in(body: Slot) -> set[Slot]:
    """The body and the slots that are part of its text, as against a heading or a date that stands in it."""
    return set(body.inside()).difference(*(fixture.inside() for fixture in _fixtures(body)))


def _fixtures(slot: Slot) -> list[Slot]:
    """The children that the site's layout puts there, unlike the paragraphs and quotes that a writer does."""
    if slot.first.element.attr("itemprop") in ("text", "commentText", "reviewBody"):
        return []
    repeated = {child.first.kind for child in slot.children if child.repeat and child.share < slot.share}
    usual = (child for child in slot.children if child.share > 0.75 * slot.share and child.length)
    signatures = (child for child in slot.children if any(map(_SIGNATURE.search, child.words)))
    return list(dict.fromkeys([*(child for child in usual if not _is_flow(child, repeated)), *signatures]))


def _is_flow(slot: Slot, repeated: set[str]) -> bool:
    box = slot.first
    if "quote" in slot.words or box.tag == "blockquote":
        return slot.words.isdisjoint(_BODY_WORDS) and slot.share < 1
    if box.series:
        return False
    if box.classes:
        return box.kind in repeated and box.tag in ("p", "div") and not _fixtures(slot)
    is_paragraph = (
        box.tag == "p" and box.parent is not None and sum(one.kind == box.kind for one in box.parent.children) > 1
    )
    return is_paragraph or (box.tag in _FLOW and not _fixtures(slot))


def _as_body(slot: Slot) -> float:
    if slot.share < 0.6 or slot.first.tag in HEADINGS or not slot.length:
        return 0
    fixtures = _fixtures(slot)
    lengths = [
        box.prose - sum(child.boxes[row].prose for child in fixtures if row in child.boxes)
        for row, box in slot.boxes.items()
    ]
    named = any(word.endswith(tuple(_BODY_WORDS)) for word in slot.words)
    longest = sorted(lengths)[-1 - (len(lengths) > 5)]
    if (
        longest < (20 if named else 70)
        or len(set(lengths)) < min(len(lengths), 2)
        or (slot.length < 80 and as_date(slot))
    ):
        return 0
    fit = sum(map(math.sqrt, lengths)) * (1.5 if named else 1) * (0.7 if fixtures else 1)
    return fit * (0.2 if any(map(_SIGNATURE.search, slot.near_words)) else 1)


def _sole_text_block(slot: Slot) -> Slot | None:
    """The one paragraph of a card, where the slot also holds the card's other parts."""
    fixtures = _fixtures(slot)
    blocks = [child for child in slot.children if child not in fixtures and child.length]
    longest = max(blocks, key=lambda child: child.length * child.share, default=None)
    if longest is None or longest.share < 0.5 or slot.has_own_text or not (fixtures or slot.parent is None):
        return None
    block = longest.first
    is_sole = all(sum(child.kind == block.kind for child in box.children) <= 1 for box in slot.boxes.values())
    rivals = [child for child in blocks if child is not longest and child.length > 60]
    return longest if is_sole and not rivals else None
