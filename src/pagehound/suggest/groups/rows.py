"""Find the sets of elements that are built alike, and rank them by how much content they hold."""

import math
import re
import statistics
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct

from pagehound.suggest.groups.outline import Box, Outline, without_digits
from pagehound.suggest.groups.tables import has_headings, is_heading_row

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
    def is_menu(self) -> bool:
        return self.values < 3 and all(row.furniture for row in self.rows)

    @property
    def is_running_text(self) -> bool:
        """Whether these are only the paragraphs of a text, or its links and emphases."""
        tag = self.rows[-1].tag
        if tag in ("a", "code"):
            return 2 * sum(bool(row.parent and len(row.parent.own_text) > 40) for row in self.rows) > len(self.rows)
        if 2 * sum(row.prose < row.link_length for row in self.rows) > len(self.rows):
            return False
        if tag in ("p", "span", "font"):
            return self.values < (3 if self.rows[-1].classes else 4)
        return tag == "div" and self.values < 2


def ranked_row_sets(outline: Outline, around: Sequence[Box] = ()) -> list[RowSet]:
    """The best first. With `around`, only sets that have a row for each of those boxes."""
    alike = {tuple(rows) for rows in _alike(outline) if len(rows) > 1 and _cover(rows, around)}
    promising = sorted(alike, key=lambda rows: (-_promise(rows), rows[0].start, len(rows)))[:_MOST_EXAMINED]
    found = [row_set for rows in promising if (row_set := _examine(outline, rows))]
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


def named(shape: set[str]) -> set[str]:
    """The kinds with a class, which come from the site's layout more than from what people write."""
    return {kind for kind in shape if "." in kind}


def _cover(rows: Sequence[Box], boxes: Sequence[Box]) -> bool:
    if not boxes:
        return True
    members = set(rows)
    return all(box.row_in(members) for box in boxes)


def _alike(outline: Outline) -> Iterator[list[Box]]:
    """Elements that share a mark anywhere on the page, or a mark or a tag under like parents."""
    sets: dict[object, list[Box]] = defaultdict(list)
    for box in outline.boxes:
        parent = box.parent
        if (
            parent is None
            or box.tag in _NEVER_ROWS
            or not (box.length or box.images)
            or is_heading_row(box)
            or has_headings(box)
        ):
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


def _examine(outline: Outline, candidates: Sequence[Box]) -> RowSet | None:
    shapes = _conforming({row: outline.shape(row) for row in candidates})
    if len(shapes) < 2:
        return None
    rows, usual = list(shapes), _usual(shapes.values())
    regularity = statistics.fmean(likeness(shape, usual) for shape in shapes.values())
    values, novelty = _variation(outline, rows, usual)
    quality = _RICHNESS[min(values, 6)] * regularity * math.sqrt(novelty) * _kinship(rows)
    if rows[0].tag == "td" and rows[0].parent is rows[1].parent:
        quality *= 0.5 if values > 2 else 0
    if values > 2 and (lead := _lead(outline, rows, usual)):
        rows = [lead, *rows]
    return RowSet(rows, usual, regularity, values, quality * _content(rows)) if quality else None


def _conforming(shapes: dict[Box, set[str]]) -> dict[Box, set[str]]:
    """Less the spacers, headings and advertisements among the rows, and a wrapper around most of them."""
    usual = _usual(shapes.values())
    [(kind, count)] = Counter(row.kind for row in shapes).most_common(1)
    starts = [row.start for row in shapes]
    usual_length = statistics.median(row.length for row in shapes)

    def conforms(row: Box) -> bool:
        held = bisect_left(starts, row.end) - bisect_left(starts, row.start) - 1
        if held > 0.8 * len(starts) and row.classes != next(reversed(shapes)).classes:
            return False
        is_stranger = row.kind != kind and count > 0.8 * len(starts)
        if is_stranger and row.length < usual_length / 2:
            return False
        if len(usual) < 4 and row.kind == kind and row.tag != "tr":
            return True  # plain items differ by an emphasis or a link, and are still one list
        return len(shapes[row] & usual) >= (0.75 if is_stranger else 0.5) * len(usual)

    return _one_phase({row: shape for row, shape in shapes.items() if conforms(row)})


def _kinship(rows: list[Box]) -> float:
    """Low for strangers that share a styling class. Rows with ids beat their own wrappers."""
    places = Counter((row.tag, row.parent and row.parent.kind) for row in rows)
    commonest = max(Counter(row.kind for row in rows).values())
    if not any(one.holds(other) for one, other in pairwise(rows)):
        commonest = max(commonest, *places.values())
    identified = all(row.element.attr("id") for row in rows[:5])
    return min(1, (commonest + 1) / len(rows)) ** 2 * (1.1 if identified else 1)


def _content(rows: list[Box]) -> float:
    """The rows' weight together, where one giant counts for no more than three of the rest."""
    nested = _nested_lengths(rows)
    weights = [_weight(row, nested[row]) for row in rows]
    ceiling = 3 * statistics.median_low(weights)
    total = sum(min(weight, ceiling) for weight in weights)
    return total * (len(rows) - 1) / len(rows) * (0.8 if any(nested.values()) else 1)


def _one_phase(rows: dict[Box, set[str]]) -> dict[Box, set[str]]:
    """Where a record takes several siblings in turn, such as a byline and a body, the fullest of them."""
    if len(rows) < 6:
        return rows
    shapes = list(rows.values())[:60]
    apart = [statistics.fmean(map(likeness, shapes, shapes[gap:])) for gap in (1, 2, 3, 4)]
    kinds = [row.kind for row in rows]
    if max(apart) - apart[0] < (0.12 if all(map(str.__ne__, kinds, kinds[1:])) else 0.25):
        return rows
    fullest = rows[sorted(rows, key=lambda row: row.length)[len(rows) * 5 // 6]]
    least = apart[0] + 0.1
    return {row: shape for row, shape in rows.items() if likeness(shape, fullest) > least}


def _lead(outline: Outline, rows: list[Box], usual: set[str]) -> Box | None:
    """A row that stands apart before the others, as a thread's opening post often does."""
    names = named(usual)
    if len(names) < 3 or rows[0].prose < rows[0].link_length:
        return None
    fullest = max(outline.inside(rows[0])[1:], key=lambda box: (box.kind in names, box.prose, box.start))
    earlier = outline.kinds[: rows[0].start]
    if earlier.count(fullest.kind) != 1:
        return None
    lineage = [box for box in outline.boxes[earlier.index(fullest.kind)].lineage() if not box.holds(rows[0])]
    fits = {box: likeness(named(outline.shape(box)), names) for box in lineage}
    return max((box for box in fits if fits[box] > 0.55), key=lambda box: fits[box], default=None)


def _usual(shapes: Collection[set[str]]) -> set[str]:
    counts = Counter(kind for shape in shapes for kind in shape)
    return {kind for kind, count in counts.items() if 2 * count > len(shapes)}


def _variation(outline: Outline, rows: list[Box], usual: set[str]) -> tuple[int, float]:
    """How many usual kinds of element differ between rows, and what part of the text is said only once."""
    seen: dict[str, set[str | None]] = defaultdict(set)
    texts: list[str] = []
    for row in spread(rows, 10):
        boxes = outline.boxes[row.start : min(row.end, row.start + _BOXES_EXAMINED)]
        texts += {box.own_text for box in boxes}
        firsts = {box.kind: box for box in reversed(boxes[1:]) if box.own_text or box.tag == "img"}
        seen[""].add(row.own_text)
        for kind in firsts.keys() & usual:
            seen[kind].add(firsts[kind].own_text or firsts[kind].element.attr("src"))
    novelty = (sum(map(len, set(texts))) + 1) / (sum(map(len, texts)) + 1)
    return sum(len(values) > 1 for values in seen.values()), novelty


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
