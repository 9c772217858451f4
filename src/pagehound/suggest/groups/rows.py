"""Find the sets of elements that are built alike, and rank them by how much of the page's content they hold."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from pagehound.suggest.groups.outline import Box, Outline, without_digits
from pagehound.suggest.groups.tables import is_heading_row

T = TypeVar("T")

_NUMBERED_ID = re.compile(r"(\D*)\d")
_NEVER_ROWS = frozenset(("tbody", "thead", "tfoot", "th", "img", "button", "label", "b", "i", "em", "strong"))
_MOST_EXAMINED = 80
_BOXES_EXAMINED = 300
_RICHNESS = (0.0, 0.15, 0.5, 0.7, 0.85, 0.95, 1.0)
"""By the number of values that differ from row to row."""


class RowSet(Struct, frozen=True):
    rows: list[Box]
    shape: set[str]
    """The kinds of element that most rows hold."""
    regularity: float
    """From 0 to 1: how much of a row is built like the others."""
    values: int
    score: float

    @property
    def is_running_text(self) -> bool:
        """Whether these are only the paragraphs of a text, or its links and emphases."""
        tag = self.rows[-1].tag
        return (tag in ("p", "span", "font") and self.values < 3) or (tag == "div" and self.values < 2)


def ranked_row_sets(outline: Outline, around: Sequence[Box] = ()) -> list[RowSet]:
    """The best first. With `around`, only sets that have a row for each of those boxes."""
    alike = {tuple(rows) for rows in _alike(outline) if len(rows) > 1 and _cover(rows, around)}
    promising = sorted(alike, key=lambda rows: (-_promise(rows), rows[0].start, len(rows)))[:_MOST_EXAMINED]
    found = [row_set for rows in promising if (row_set := _examine(outline, list(rows)))]
    return sorted((each for each in found if _cover(each.rows, around)), key=lambda each: -each.score)


def spread(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[step * (len(items) - 1) // (count - 1)] for step in range(count)]


def likeness(one: set[str], other: set[str]) -> float:
    """From 0 to 1: how far two shapes agree."""
    shared = len(one & other)
    return (shared + 1) / (len(one) + len(other) - shared + 1)


def _cover(rows: Sequence[Box], boxes: Sequence[Box]) -> bool:
    if not boxes:
        return True
    members = set(rows)
    return all(box.row_in(members) for box in boxes)


def _alike(outline: Outline) -> Iterator[list[Box]]:
    """Elements that share a mark anywhere on the page, and those that share a mark or a tag under like parents."""
    sets: dict[object, list[Box]] = defaultdict(list)
    for box in outline.boxes:
        parent = box.parent
        if parent is None or box.tag in _NEVER_ROWS or not (box.length or box.images) or is_heading_row(box):
            continue
        sets[parent, box.tag].append(box)
        if box.tag != "tr" and parent.classes:
            sets[parent.kind, box.tag].append(box)
        elif box.tag == "tr":
            sets[parent.parent, box.tag].append(box)
        for mark in _marks(box):
            sets[mark].append(box)
            sets[parent, mark].append(box)
    return iter(sets.values())


def _marks(box: Box) -> set[str]:
    marks = {f".{without_digits(name)}" for name in box.classes}
    if numbered := _NUMBERED_ID.match(box.element.attr("id") or ""):
        marks.add(f"{box.tag}#{numbered[1]}")
    for attribute in ("itemtype", "data-testid"):
        if value := box.element.attr(attribute):
            marks.add(f"[{value}")
    if box.tag == "article" or "-" in box.tag:
        marks.add(box.tag)
    return marks


def _weight(row: Box, nested: int = 0) -> float:
    """Many modest rows outweigh a few large ones, and prose outweighs links."""
    content = row.length - 0.7 * row.link_length + 25 * min(row.images, 1)
    return math.sqrt(content * (1 - nested / (row.length + 1))) * (0.25 if row.furniture else 1)


def _promise(rows: Sequence[Box]) -> float:
    """A quick estimate of the score, to choose the sets that are worth a closer look."""
    return sum(_weight(row) * _RICHNESS[min(row.end - row.start, 6)] for row in rows)


def _examine(outline: Outline, rows: list[Box]) -> RowSet | None:
    shapes = [outline.shape(row) for row in rows]
    usual = _usual(shapes)
    kept = [
        (row, shape) for row, shape in zip(rows, shapes, strict=True) if 2 * len(shape & usual) >= len(usual)
    ]
    if len(kept) < 2:
        return None
    kept = _one_phase(kept)
    rows, shapes = [row for row, _ in kept], [shape for _, shape in kept]
    usual = _usual(shapes)
    regularity = statistics.fmean(likeness(shape, usual) for shape in shapes)
    values = _count_values(outline, rows, usual)
    if values > 2 and (lead := _lead(outline, rows, usual)):
        rows = [lead, *rows]
    nested = _nested_lengths(rows)
    weights = [_weight(row, nested[row]) for row in rows]
    ceiling = 3 * statistics.median_low(weights)
    score = sum(min(weight, ceiling) for weight in weights) * _RICHNESS[min(values, 6)] * regularity
    score *= (len(rows) - 1) / len(rows) * (0.8 if any(nested.values()) else 1)
    if rows[0].tag == "td" and rows[0].parent is rows[1].parent:
        score *= 0.5 if values > 2 else 0
    return RowSet(rows, usual, regularity, values, score) if score else None


def _one_phase(rows: list[tuple[Box, set[str]]]) -> list[tuple[Box, set[str]]]:
    """Where a record takes several siblings in turn, such as a heading row and a body row, the fullest of them."""
    if len(rows) < 6:
        return rows
    shapes = [shape for _, shape in rows[:60]]
    apart = [statistics.fmean(map(likeness, shapes, shapes[gap:])) for gap in (1, 2, 3, 4)]
    if max(apart) - apart[0] < 0.25:
        return rows
    _, fullest = sorted(rows, key=lambda each: each[0].length)[len(rows) * 5 // 6]
    phase = [(row, shape) for row, shape in rows if likeness(shape, fullest) > (max(apart) + apart[0]) / 2.5]
    return phase if len(phase) > 1 else rows


def _lead(outline: Outline, rows: list[Box], usual: set[str]) -> Box | None:
    """A row that stands apart before the others, as a thread's opening post often does."""
    named = {kind for kind in usual if "." in kind}
    if len(named) < 5 or rows[0].prose < rows[0].link_length:
        return None
    fullest = max(outline.inside(rows[0])[1:], key=lambda box: (box.kind in named, box.prose, box.start))
    earlier = outline.kinds[: rows[0].start]
    if earlier.count(fullest.kind) != 1:
        return None
    lineage = [box for box in outline.boxes[earlier.index(fullest.kind)].lineage() if not box.holds(rows[0])]
    fits = {box: likeness({kind for kind in outline.shape(box) if "." in kind}, named) for box in lineage}
    return max((box for box in fits if fits[box] > 0.45), key=lambda box: fits[box], default=None)


def _usual(shapes: list[set[str]]) -> set[str]:
    counts = Counter(kind for shape in shapes for kind in shape)
    return {kind for kind, count in counts.items() if 2 * count > len(shapes)}


def _count_values(outline: Outline, rows: list[Box], usual: set[str]) -> int:
    """How many of the usual kinds of element have a text, link or image that differs between rows."""
    seen: dict[str, set[str | None]] = defaultdict(set)
    for row in spread(rows, 10):
        seen[""].add(row.own_text)
        for box in reversed(outline.boxes[row.start + 1 : min(row.end, row.start + _BOXES_EXAMINED)]):
            if box.kind in usual and box.tag == "img":
                seen[box.kind].add(box.element.attr("alt") or box.element.attr("src"))
            elif box.kind in usual and box.own_text:
                seen[box.kind].add(box.own_text)
    return sum(len(values) > 1 for values in seen.values())


def _nested_lengths(rows: list[Box]) -> Counter[Box]:
    """For each row, the length of the rows directly inside it, as with replies inside a comment."""
    lengths: Counter[Box] = Counter()
    open_rows: list[Box] = []
    for row in rows:
        while open_rows and not open_rows[-1].holds(row):
            open_rows.pop()
        if open_rows:
            lengths[open_rows[-1]] += row.length
        open_rows.append(row)
    return lengths
