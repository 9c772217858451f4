"""Comparing rows by their shapes: the kinds of element that they hold."""

import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence

from pagehound.suggest.groups.outline import Box, Outline


def spread[T](items: Sequence[T], count: int) -> list[T]:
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


def usual_shape(shapes: Collection[set[str]]) -> set[str]:
    counts = Counter(kind for shape in shapes for kind in shape)
    return {kind for kind, count in counts.items() if 2 * count > len(shapes)}


def conforming(shapes: dict[Box, set[str]]) -> dict[Box, set[str]]:
    """Less the spacers, headings and advertisements among the rows, and a wrapper around most of them."""
    usual = usual_shape(shapes.values())
    [(kind, count)] = Counter(row.kind for row in shapes).most_common(1)
    starts = [row.start for row in shapes]
    usual_length = statistics.median(row.length for row in shapes)

    def conforms(row: Box) -> bool:
        held = bisect_left(starts, row.end) - bisect_left(starts, row.start) - 1
        if held > 0.8 * len(starts) and row.classes != next(reversed(shapes)).classes:
            return False
        is_stranger = row.kind != kind and count > 0.8 * len(starts)
        is_section = row.kind != kind and held > 1 and 2 * count > len(starts)
        if is_section or (is_stranger and row.length < usual_length / 2):
            return False
        if len(usual) < 4 and row.kind == kind and row.tag != "tr":
            return True  # plain items differ by an emphasis or a link, and are still one list
        if is_sparse_row(row, shapes[row], kind, usual):
            return True
        return len(shapes[row] & usual) >= (0.75 if is_stranger else 0.5) * len(usual)

    return _one_phase({row: shape for row, shape in shapes.items() if conforms(row)})


def is_sparse_row(box: Box, shape: set[str], kind: str, usual: set[str]) -> bool:
    """Whether a box is one of the rows though it lacks much that they have, as a guest's post lacks a profile."""
    return box.kind == kind and bool(box.classes) and box.prose > 20 and len(named(shape & usual)) > 0


def _one_phase(rows: dict[Box, set[str]]) -> dict[Box, set[str]]:
    """Where a record takes several siblings in turn, such as a byline and a body, the fullest of them."""
    if len(rows) < 4:
        return rows
    shapes = list(rows.values())[:60]
    apart = [
        statistics.fmean(map(likeness, shapes, shapes[gap:], strict=False))
        for gap in range(1, min(len(rows) // 2, 4) + 1)
    ]
    kinds = [row.kind for row in rows]
    if max(apart) - apart[0] < (0.12 if all(map(str.__ne__, kinds, kinds[1:], strict=False)) else 0.25):
        return rows
    boxes = list(rows)
    fullest = sorted(boxes, key=lambda row: row.length)[len(rows) * 5 // 6]
    alike = (apart[0] + max(apart)) / 2
    period = next(gap for gap, fit in enumerate(apart, 1) if fit > (alike + max(apart)) / 2)
    turn = (rows[boxes[(boxes.index(fullest) + step) % len(boxes)]] for step in range(1, period))
    others = [shape for shape in turn if likeness(shape, rows[fullest]) < alike]
    return {
        row: shape
        for row, shape in rows.items()
        if all(likeness(shape, rows[fullest]) > likeness(shape, other) for other in others)
    }


def is_grid_line(outline: Outline, row: Box) -> bool:
    """Whether it only holds several like cards."""
    shapes = [outline.shape(child) for child in row.children[:6] if child.length]
    return len(shapes) > 1 and all(len(shape) > 2 and likeness(shape, shapes[0]) > 0.7 for shape in shapes)
