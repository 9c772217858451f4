"""Selectors that must hold for many rows at once, and for the rows that are yet to appear."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, takewhile

from turbohtml import Element

from pagehound.suggest.candidates import best_selector, selectors
from pagehound.suggest.groups.outline import HEADINGS, Box, Outline
from pagehound.suggest.groups.rows import RowSet
from pagehound.suggest.groups.shapes import is_sparse_row, spread
from pagehound.suggest.groups.slots import Slot
from pagehound.suggest.groups.tables import is_heading_row
from pagehound.suggest.naming import STABLE, Mark, marks_of, meaningful_classes, tag_mark

_FILTER = 2.5
_MOST_TRIED = 60


def row_selector(outline: Outline, row_set: RowSet) -> str:
    first, *rest = rows = row_set.rows
    css, faults = _fittest(outline, rows, row_set.shape)
    if faults and rest and (first.parent is not rest[0].parent or first.kind != rest[0].kind):
        rest_css, rest_faults = _fittest(outline, rest, row_set.shape)
        if rest_faults < faults and not first.element.matches(rest_css):
            return f"{best_selector(outline.tree, [first.element])}, {rest_css}"
    return css


def _fittest(outline: Outline, rows: list[Box], shape: set[str]) -> tuple[str, float]:
    """The selector with the least cost and faults together, and its faults. The full search comes last."""
    wanted = {row.element for row in rows}
    faults: dict[Mark, float] = {}
    most_tried = max(6, min(_MOST_TRIED, 30_000 // len(rows)))

    @cache
    def counts(match: Element) -> bool:
        box = None if match in wanted else outline.box_of.get(match)
        is_sibling = box is not None and box.parent is rows[-1].parent
        return not (box and is_sibling and is_sparse_row(box, outline.shape(box), rows[-1].kind, shape))

    def best_of(marks: list[Mark]) -> Mark:
        for mark in sorted(marks, key=lambda mark: mark.cost)[:most_tried]:
            if all(mark.cost < other.cost + fault for other, fault in faults.items()):
                faults[mark] = _faults(outline, wanted, list(filter(counts, outline.tree.select(mark.css))))
        return min(faults, key=lambda mark: mark.cost + faults[mark])

    best = best_of(list(_plain_selectors(rows)))
    if faults[best] > 4 and len(rows) > 1 and most_tried == _MOST_TRIED:  # one row would be found by its position
        found = selectors(outline.tree, [rows[len(rows) // 2].element])
        best = best_of([Mark(css, cost) for css, matches, cost in found if wanted.issubset(matches)])
    if faults[best]:
        tests = list(_filters(outline, rows, shape))
        best = best_of([Mark(best.css + test, best.cost + _FILTER) for test in tests])
    return best.css, faults[best]


def _faults(outline: Outline, wanted: set[Element], matches: list[Element]) -> float:
    """A lost row is worse than a stray one, since a watch would miss its changes."""
    strays = [outline.box_of.get(match) for match in matches if match not in wanted]
    lost = len(wanted) - (len(matches) - len(strays))
    headings = any(box and is_heading_row(box) for box in strays)
    return (80 * lost + 40 * len(strays)) / len(wanted) + 4 * bool(lost) + bool(strays) + 3 * headings


def _shared_marks(boxes: Sequence[Box]) -> list[Mark]:
    """The tag and marks that all of these have, best first. A later class is more often a passing state."""
    each = [[*marks_of(box.element), tag_mark(box.element)] for box in spread(boxes, 8)]
    order = {f".{name}": min(place, 3) for place, name in enumerate(boxes[0].classes)}
    shared = (mark for mark in each[0] if all(mark in marks for marks in each))
    return sorted((Mark(css, cost + 0.15 * order.get(css, 0)) for css, cost in shared), key=lambda mark: mark.cost)


def _plain_selectors(rows: list[Box]) -> Iterator[Mark]:
    """A mark of the rows, alone or below a mark of their ancestors."""
    own = _shared_marks(rows)[:3] or [Mark("*", 6.0)]
    tag = tag_mark(rows[0].element).css
    own += [Mark(tag + mark.css, mark.cost + 0.3) for mark in own[:2] if mark.css[0] in ".["]
    yield from (Mark(mark.css, mark.cost + 3 * (mark.cost >= STABLE)) for mark in own)
    lineages = zip(*(islice(row.lineage(), 1, 7) for row in spread(rows, 8)), strict=False)
    path = " > "
    for depth, ancestors in enumerate(lineages):
        for outer in _shared_marks(ancestors)[:2]:
            for inner in own:
                cost = outer.cost + inner.cost + 0.2 * depth + 2 * (min(outer.cost, inner.cost) >= STABLE)
                yield Mark(f"{outer.css}{path}{inner.css}", cost + 0.4 * depth)
                if depth:
                    yield Mark(f"{outer.css} {inner.css}", cost)
        path = f" > {tag_mark(ancestors[0].element).css}{path}"


def _filters(outline: Outline, rows: list[Box], shape: set[str]) -> Iterator[str]:
    """Endings for a selector that also matches headings, spacers or advertisements among the rows."""
    if rows[0].tag == "tr":
        yield from (":has(> td)", ":has(> td + td)", f":has(> :nth-child({len(rows[0].children)}))")
        yield ":not(:first-child)"
    model = rows[len(rows) // 2]
    usual = [box for box in outline.inside(model)[1:60] if box.kind in shape]
    for box in sorted(usual, key=lambda box: -box.length)[:6]:
        yield f":has({_shared_marks([box])[0].css})"
        steps = [each for each in box.lineage() if each.start > model.start]
        if not box.classes and len(steps) < 4:
            yield f":has({' '.join(map(_bare_step, reversed(steps)))})"


def _bare_step(box: Box) -> str:
    return f"> {tag_mark(box.element).css}{'[colspan]' * (box.element.attr('colspan') is not None)}"


def field_selector(slot: Slot, slot_of: dict[Element, Slot]) -> str | None:
    """CSS whose first match in each row is the slot. None if nothing finds it in most of them."""

    def faults(css: str) -> int:
        """A match in a row that lacks the slot is right only if it is the same thing in another wrapper."""
        count = 0
        for row in top.boxes:
            match = row.element.select_one(css)
            if row in slot.boxes:
                count += match != slot.boxes[row].element
            elif match is not None and (other := slot_of.get(match)):
                count += not other.boxes.keys().isdisjoint(slot.boxes)
        return count

    *_, top = slot.lineage()
    tried: dict[str, int] = {}
    for css in _field_selectors(slot):
        tried[css] = faults(css)
        if not tried[css]:
            break
    best = min(tried, key=lambda css: tried[css])
    return best.removeprefix(":scope ") if tried[best] <= len(slot.boxes) / 3 else None


def scoped(css: str) -> str:
    """A field's `> td` as `Element.select` takes it."""
    return f":scope {css}" if css.startswith(">") else css


def _field_selectors(slot: Slot) -> Iterator[str]:
    """The slot's own names, then its tag in a named wrapper, then whatever the full search finds."""
    tag = tag_mark(slot.first.element).css
    yield from _names(slot)
    if slot.first.tag in ("img", "blockquote", "cite"):
        yield tag
    for wrapper in list(slot.lineage())[1:-1][:3]:
        for name in _names(wrapper)[:1]:
            yield from (f"{name} {tag}", f"{name} > {tag}")
    if slot.parent and slot.parent.parent is None:
        yield f":scope > {tag}"
    row, box = list(slot.boxes.items())[len(slot.boxes) // 2]
    yield from (selector.css for selector in selectors(row.element, [box.element]))


def _names(slot: Slot) -> list[str]:
    marks = _shared_marks(list(slot.boxes.values()))
    names = [mark.css for mark in marks if mark.cost < STABLE and not mark.css.startswith(("#", "[rel="))]
    return names + [slot.first.tag] * (slot.first.tag in HEADINGS)


def companion_path(slot: Slot) -> str:
    """An XPath from the row to a slot in one of its siblings, where CSS cannot reach."""
    *inner, top = slot.lineage()
    row, box = next(iter(slot.boxes.items()))
    sibling = top.boxes[row].element
    axis = "following" if slot.offset > 0 else "preceding"
    passed = takewhile(sibling.__ne__, row.element.next_siblings if slot.offset > 0 else row.element.previous_siblings)
    distance = 1 + sum(isinstance(node, Element) and node.tag == sibling.tag for node in passed)
    start = f"{axis}-sibling::{_name_test(sibling)}[{distance}]"
    for name in meaningful_classes(box.element)[:1] if inner else ():
        if name.replace("-", "_").isidentifier() and sibling.select_one(f'[class*="{name}"]') == box.element:
            return f"{start}//*[contains(@class, '{name}')]"
    return "/".join([start, *(_child_step(step.boxes[row].element) for step in reversed(inner))])


def _child_step(element: Element) -> str:
    before = sum(isinstance(node, Element) and node.tag == element.tag for node in element.previous_siblings)
    return f"{_name_test(element)}[{before + 1}]"


def _name_test(element: Element) -> str:
    return element.tag if element.tag.replace("-", "").isalnum() else "*"
