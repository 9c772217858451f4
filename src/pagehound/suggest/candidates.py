"""CSS selectors for chosen elements.

A selector grows from the element outward, one ancestor at a time. Each step has a cost (see `naming`),
and only the cheapest selectors for each number of matches grow further.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from msgspec import Struct
from turbohtml import Element, Node

from pagehound.errors import UsageError
from pagehound.suggest.naming import STABLE, Mark, marks_of, tag_mark
from pagehound.suggest.texts import TextIndex, squash

_POSITION = 7.0
_UNANCHORED = 3.0
"""A bare `p` may be unique on this page, but is hardly so on the next."""
_BEAM = 4
_LEVELS = 24
_FEW = 250
"""So many matches are quicker to test against a longer selector than the page is to search."""

Matches = dict[str, list[Element]]
"""What selectors match below one root. Searches for neighbouring elements try many of the same."""


class Candidate(Struct, frozen=True):
    css: str
    matches: list[Element]
    score: float
    """From 0 to 1: how well the selector should last, and hold on the site's other pages."""


class Selector(NamedTuple):
    css: str
    matches: list[Element]
    cost: float


def candidates(root: Node, examples: Sequence[Element], counter: Sequence[Element] = ()) -> list[Candidate]:
    """The best selector for each set of matches with all the examples and no counter-example, narrow first.

    `root` is the document, or the row for a field of a group. The examples must be below it.
    """
    best: dict[tuple[Element, ...], Selector] = {}
    for selector in selectors(root, examples, counter):
        best.setdefault(tuple(selector.matches), selector)
    ranked = sorted(best.values(), key=lambda selector: len(selector.matches))
    return [Candidate(css, matches, round(10 / (10 + cost), 3)) for css, matches, cost in ranked]


def best_selector(root: Node, examples: Sequence[Element], counter: Sequence[Element] = ()) -> str:
    """The most durable selector whose first matches are exactly the examples."""
    return leading(root, examples, counter).css


def leading(
    root: Node,
    examples: Sequence[Element],
    counter: Sequence[Element] = (),
    to_beat: float = math.inf,
    known: Matches | None = None,
) -> Selector:
    """As `best_selector`, with its cost. One that costs more than `to_beat` may not be the best."""
    wanted = set(examples)

    def surcharge(matches: list[Element]) -> float:
        """A further match would stand in for a lost example."""
        if not wanted.issuperset(matches[: len(wanted)]):
            return math.inf
        return (1.5 + math.log2(len(matches) / len(wanted))) * (len(matches) > len(wanted))

    found = _Search(root, examples, counter, surcharge, to_beat, known).selectors()
    return min((one._replace(cost=one.cost + surcharge(one.matches)) for one in found), key=lambda one: one.cost)


def elements_with_text(root: Node, text: str) -> list[Element]:
    """The smallest elements with just this text, else those that hold it, in any case and spacing."""
    index, length = TextIndex(root), len(squash(text))
    holders = list(index.holders(text))
    return [element for element in holders if index.length(element) == length] or holders


def is_inside(element: Element, root: Node) -> bool:
    return any(ancestor == root for ancestor in element.ancestors)


def selectors(root: Node, examples: Sequence[Element], counter: Sequence[Element] = ()) -> list[Selector]:
    """Every selector found for the examples, cheapest first. At least one matches nothing else."""
    count = len(set(examples))
    return _Search(root, examples, counter, lambda matches: 0 if len(matches) == count else math.inf).selectors()


class _Partial(NamedTuple):
    css: str
    matches: list[Element]
    cost: float
    level: int
    """How many parents above the example its first step is."""
    anchored: bool
    positional: bool


class _Search:
    """It grows no selector that costs well over `to_beat`, or over one found, with the `surcharge` for its matches."""

    def __init__(
        self,
        root: Node,
        examples: Sequence[Element],
        counter: Sequence[Element],
        surcharge: Callable[[list[Element]], float],
        to_beat: float = math.inf,
        known: Matches | None = None,
    ) -> None:
        if not examples or not all(is_inside(example, root) for example in examples):
            raise UsageError("choose at least one element, and only elements inside the page or row")
        if set(examples).intersection(counter):
            raise UsageError("an element cannot be both an example and a counter-example")
        self._root = root
        self._examples = list(dict.fromkeys(examples))
        self._counter = counter
        self._in_row = isinstance(root, Element)
        self._found: list[Selector] = []
        self._surcharge = surcharge
        self._to_beat = to_beat
        self._matches = {} if known is None else known

    def selectors(self) -> list[Selector]:
        self._explore()
        found, examples = self._found, self._examples
        if len(examples) == 1:
            found.append(_path(self._root, examples[0]))
        elif not any(len(selector.matches) == len(examples) for selector in found):
            found.append(_union(self._root, examples))
        return sorted(found, key=lambda selector: (selector.cost, len(selector.css)))

    def _explore(self) -> None:
        example = self._examples[0]
        steps = [*_steps(example, self._in_row), *self._exclusions(example)]
        beam = [partial for step in steps if (partial := self._tried(step, None, "", 0))]
        for level, ancestor in enumerate(islice(example.ancestors, _LEVELS), 1):
            if ancestor == self._root or not isinstance(ancestor, Element):
                for inner in beam if self._in_row else ():
                    if inner.level == level - 1:
                        self._tried(Mark(":scope", 0.5), inner, " > ", level)
                break
            if not (beam := self._pruned(beam, level)):
                break
            steps = _steps(ancestor, self._in_row)
            beam += [grown for inner in beam for grown in self._grown(inner, ancestor, steps, level) if grown]

    def _grown(self, inner: _Partial, ancestor: Element, steps: list[Mark], level: int) -> Iterator[_Partial | None]:
        """An ancestor that holds all the matches narrows nothing from afar, but can still anchor them."""
        holds_all = is_inside(inner.matches[0], ancestor) and is_inside(inner.matches[-1], ancestor)
        from_afar = not inner.positional and not (holds_all and inner.anchored)
        for step in steps:
            grown = None
            if from_afar and (step.cost < 4.5 or step.css[0] in ".["):
                yield (grown := self._tried(step, inner, " ", level))
            if inner.level == level - 1 and not (grown and len(grown.matches) == len(self._examples)):
                yield self._tried(step, inner, " > ", level)

    def _tried(self, step: Mark, inner: _Partial | None, joint: str, level: int) -> _Partial | None:
        css = step.css + joint + (inner.css if inner else "")
        cost = step.cost + (inner.cost if inner else 0) + 0.2 * (joint == " > ")
        if inner and cost > self._to_beat + 1:
            return None
        if (matches := self._matches.get(css)) is None:
            few = inner.matches if inner and len(inner.matches) <= _FEW and step.css != ":scope" else None
            matches = self._matches[css] = [one for one in few if one.matches(css)] if few else self._root.select(css)
        matched = set(matches)
        if not matched.issuperset(self._examples):
            return None
        positional = ":nth-" in step.css or ":first-" in step.css
        anchored = step.cost < STABLE or bool(inner and inner.anchored) or (self._in_row and not positional)
        if matched.isdisjoint(self._counter):
            total = cost + _UNANCHORED * (not anchored) + _UNANCHORED * positional
            self._found.append(Selector(css, matches, total))
            self._to_beat = min(self._to_beat, total + self._surcharge(matches))
        return _Partial(css, matches, cost, level, anchored, positional)

    def _pruned(self, beam: list[_Partial], level: int) -> list[_Partial]:
        """Those that no cheaper one narrows as far, among the ones that can take a parent and among all."""
        kept = []
        for adjacent in (True, False):
            front: list[_Partial] = []
            for partial in sorted(beam, key=lambda partial: partial.cost):
                usable = partial.level == level - 1 if adjacent else not partial.positional
                finished = partial.anchored and not partial.positional and len(partial.matches) == len(self._examples)
                if usable and not finished and (not front or len(partial.matches) < len(front[-1].matches)):
                    front.append(partial)
            kept += front if len(front) <= _BEAM else [*front[: _BEAM - 1], front[-1]]
        return list({partial.css: partial for partial in kept}.values())

    def _exclusions(self, example: Element) -> Iterator[Mark]:
        """`.price:not(.old)`, where a lookalike has a name that the example lacks."""
        own = marks_of(example)
        base = min([*own[:1], tag_mark(example)], key=lambda mark: mark.cost)
        rivals = self._counter or [rival for rival in self._root.select(base.css)[:3] if rival not in self._examples]
        for rival in rivals[:3]:
            for mark in [mark for mark in marks_of(rival) if mark not in own and mark.cost < STABLE][:1]:
                yield Mark(f"{base.css}:not({mark.css})", base.cost + mark.cost + 1.5)


def _steps(element: Element, in_row: bool) -> list[Mark]:
    """The ways to describe one element."""
    tag = tag_mark(element)
    marks = _usable_marks(element, in_row)[:3]
    steps = [tag, *marks]
    steps += [Mark(tag.css + mark.css, min(mark.cost, tag.cost + 0.2) + 0.3) for mark in marks[:1]]
    steps += [Mark(one.css + two.css, (one.cost + 2 * two.cost) / 2) for one, two in combinations(marks, 2)]
    label = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    for mark in _usable_marks(label, in_row)[:1] if label else []:
        if mark.cost < STABLE and mark not in marks:
            steps.append(Mark(f"{mark.css} + {tag.css}", mark.cost + 4.5))
    child = next(element.iter_elements(), None)
    for mark in _usable_marks(child, in_row)[:1] if child and not marks else []:
        if mark.cost < STABLE:
            steps.append(Mark(f"{tag.css}:has(> {mark.css})", mark.cost + 4.5))
    return [*steps, Mark(_positioned(element), _POSITION)]


def _usable_marks(element: Element, in_row: bool) -> list[Mark]:
    """An id is no use in a row, since the next row has another."""
    return [mark for mark in marks_of(element) if not (in_row and mark.css.startswith("#"))]


def _positioned(element: Element) -> str:
    before = sum(isinstance(node, Element) and node.tag == element.tag for node in element.previous_siblings)
    return f"{tag_mark(element).css}:nth-of-type({before + 1})"


def _path(root: Node, element: Element) -> Selector:
    """The selector of last resort: every step down from the nearest landmark, by position."""
    steps: list[str] = []
    head = ":scope" if isinstance(root, Element) else ":root"
    node = element
    while node != root and isinstance(node.parent, Element):
        marks = [mark for mark in _usable_marks(node, isinstance(root, Element)) if mark.cost < STABLE]
        if unique := [mark.css for mark in marks if root.select(mark.css) == [node]]:
            head = unique[0]
            break
        steps.append(_positioned(node))
        node = node.parent
    css = " > ".join([head, *reversed(steps)])
    return Selector(css, root.select(css), _POSITION * (len(steps) + 1))


def _union(root: Node, examples: list[Element]) -> Selector:
    parts = [next(part for part in selectors(root, [example]) if len(part.matches) == 1) for example in examples]
    css = ", ".join(part.css for part in parts)
    return Selector(css, root.select(css), sum(part.cost + 2 for part in parts))
