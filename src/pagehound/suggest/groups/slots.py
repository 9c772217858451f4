"""Line up the elements that play the same part in each row."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from pagehound.page.text import text_of
from pagehound.suggest.groups.names import words_on
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.shapes import likeness, spread
from pagehound.suggest.naming import meaningful_classes

_SAMPLE = 16
_MOST_CHILDREN = 40
_DEEPEST = 16
_MOST_COMPANIONS = 3
_PARTS = ("tr", "dt", "dd")


@dataclass(eq=False)
class Slot:
    """One place in a record, such as its price."""

    boxes: dict[Box, Box]
    """What each sampled row has there."""
    share: float
    """The part of the sampled rows that have it."""
    parent: Slot | None
    offset: int
    """How many siblings after the row it lies, where a record takes several; before it, if negative."""
    repeat: int = 0
    """How many siblings of the same kind come before it."""
    children: list[Slot] = field(default_factory=list)

    @cached_property
    def first(self) -> Box:
        return next(iter(self.boxes.values()))

    @cached_property
    def length(self) -> float:
        return statistics.fmean(box.length for box in self.boxes.values())

    @cached_property
    def texts(self) -> list[str]:
        boxes = self.boxes.values()
        return [text_of(box.element) if box.children else box.own_text for box in boxes]

    @cached_property
    def words(self) -> set[str]:
        """The words that name it in most rows."""
        counts = Counter(word for box in spread(list(self.boxes.values()), 3) for word in set(words_on(box)))
        return {word for word, count in counts.items() if 2 * count > min(len(self.boxes), 3)}

    @cached_property
    def near_words(self) -> set[str]:
        """Its own words and those of its two nearest wrappers, short of the row."""
        return {word for slot in list(self.lineage())[:3] if slot.parent for word in slot.words}

    @cached_property
    def has_own_text(self) -> bool:
        return 2 * sum(bool(box.own_text.strip("|·•,:-–—/()[] ")) for box in self.boxes.values()) > len(self.boxes)

    @property
    def variety(self) -> float:
        """From 0, where every row says the same, to 1, where no two do."""
        return (len(set(self.texts)) - 1) / max(len(self.texts) - 1, 1)

    def attributes(self, name: str) -> list[str]:
        return [value for box in self.boxes.values() if (value := box.element.attr(name))]

    def lineage(self) -> Iterator[Slot]:
        slot: Slot | None = self
        while slot:
            yield slot
            slot = slot.parent

    def inside(self) -> Iterator[Slot]:
        """The slot and those below it."""
        yield self
        for child in self.children:
            yield from child.inside()


def slots_of(outline: Outline, rows: list[Box]) -> list[Slot]:
    """Every slot that two of the rows have, outer before inner. The first is the row itself."""
    sample = spread(rows, _SAMPLE)
    tops = [Slot({row: row for row in sample}, 1.0, None, 0)]
    for offset, boxes in _companions(outline, rows).items():
        found = {row: boxes[row] for row in sample if row in boxes}
        if found and all(box.tag in _PARTS or box.end - box.start < 15 for box in found.values()):
            tops.append(Slot(found, len(found) / len(sample), None, offset))
    for top in tops:
        _grow(top, set(rows), len(sample), 0)
    return [slot for top in tops for slot in top.inside()]


def fittest(slots: Iterable[Slot], fit: Callable[[Slot], float]) -> Slot | None:
    """The earliest of the slots that fit best."""
    fits = {slot: fit(slot) for slot in slots if slot.share >= 0.3}
    return max((slot for slot in fits if fits[slot] > 0), key=lambda slot: fits[slot], default=None)


def _grow(slot: Slot, rows: set[Box], sample_size: int, depth: int) -> None:
    children = {
        row: [child for child in box.children[:_MOST_CHILDREN] if child not in rows] for row, box in slot.boxes.items()
    }
    names = {child: meaningful_classes(child.element) for each in children.values() for child in each}
    counts = Counter(name for each in children.values() for name in {n for child in each for n in names[child]})
    places: dict[tuple[str, int], dict[Box, Box]] = {}
    for row, each in children.items():
        seen: Counter[str] = Counter()
        for child in each:
            kind = _kind(child, names[child], counts, len(children))
            places.setdefault((kind, seen[kind]), {})[row] = child
            seen[kind] += 1
    for (_, repeat), boxes in _merged(places).items():
        if len(boxes) >= min(sample_size, 2):
            slot.children.append(Slot(boxes, len(boxes) / sample_size, slot, slot.offset, repeat))
            if depth < _DEEPEST:
                _grow(slot.children[-1], rows, sample_size, depth + 1)


def _merged(places: dict[tuple[str, int], dict[Box, Box]]) -> dict[tuple[str, int], dict[Box, Box]]:
    """Join places that no row has both of and whose names overlap, as `.username` and `.username-coloured`."""
    merged: dict[tuple[str, int], dict[Box, Box]] = {}
    for (kind, repeat), boxes in sorted(places.items(), key=lambda place: -len(place[1])):
        twins = (place for place in merged if _overlap(place[0], kind) and merged[place].keys().isdisjoint(boxes))
        merged.setdefault(next(twins, (kind, repeat)) if not repeat else (kind, repeat), {}).update(boxes)
    return {place: merged[place] for place in places if place in merged}


def _overlap(one: str, other: str) -> bool:
    (tag, _, name), (other_tag, _, other_name) = one.partition("."), other.partition(".")
    return tag == other_tag and bool(name and other_name) and (name in other_name or other_name in name)


def _kind(box: Box, names: list[str], counts: Counter[str], rows: int) -> str:
    """What tells a box from its siblings. A class that few rows have counts only where it has no other."""
    if box.tag in ("td", "th"):
        return box.kind
    usual = sorted(name for name in names if 2 * counts[name] > rows)
    return ".".join((box.tag, *(usual or [name for name in names if counts[name] > 1][:1] or box.series.split())))


def _companions(outline: Outline, rows: list[Box]) -> dict[int, dict[Box, Box]]:
    """The siblings between one row and the next, by offset, where they are part of each record."""
    parent = rows[-1].parent
    members = set(rows)
    siblings = parent.children if parent else []
    places = [index for index, box in enumerate(siblings) if box in members]
    gaps = Counter(after - before - 1 for before, after in pairwise(places))
    gap, count = gaps.most_common(1)[0] if gaps else (0, 0)
    if not 0 < gap <= _MOST_COMPANIONS or count < 0.7 * (len(rows) - 1):
        return {}

    def fit(index: int, model: int) -> float:
        if not 0 <= index < len(siblings) or siblings[index].tag != siblings[model].tag:
            return 0.0
        return likeness(outline.shape(siblings[index]), outline.shape(siblings[model]))

    companions = {}
    for after in range(1, gap + 1):
        before = after - gap - 1
        follows = fit(places[-1] + after, places[-2] + after) >= fit(places[0] + before, places[1] + before)
        offset = after if follows else before
        found = ((siblings[at], siblings[at + offset]) for at in places if 0 <= at + offset < len(siblings))
        companions[offset] = {row: box for row, box in found if box not in members}
    return companions
