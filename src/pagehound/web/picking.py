"""The selection assistant's work, which runs in a worker: from clicked elements to selectors and their matches."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from turbohtml import Document, Element, Node

from pagehound.errors import PageError, UsageError
from pagehound.page import Page
from pagehound.page.text import collapse, text_of
from pagehound.rules.convert import read_price
from pagehound.rules.scope import Progress
from pagehound.rules.spec import FieldSpec
from pagehound.suggest.candidates import best_selector, candidates
from pagehound.suggest.groups import group_around
from pagehound.suggest.groups.names import plain_name
from pagehound.suggest.naming import meaningful_classes
from pagehound.watch.state import KeptPage
from pagehound.web.mirror import numbered

_MAX_LISTED = 500
_MAX_TEXT = 300
_CURRENCY_SIGNS = frozenset("$€£¥₹₽₩₺₪₫฿")


class Pick(Struct, frozen=True, kw_only=True):
    """Elements are named by the numbers that they carry in the snapshot's mirror."""

    elements: tuple[int, ...] = ()
    counter: tuple[int, ...] = ()
    """Elements that must not match."""
    css: str | None = None
    """A selector to list among the candidates, such as the rule's present one."""
    target: Literal["field", "group"] = "field"
    widen: bool = True
    """For a group: take the repeating record around the elements, not the elements themselves."""
    within: str | None = None
    """For a group's field: the selector of its rows."""
    within_xpath: bool = False
    """Whether that is an XPath."""
    remove: tuple[str, ...] = ()
    noscript: bool = False


class Match(Struct):
    element: int
    text: str


class Choice(Struct):
    css: str
    """Empty for a row itself."""
    count: int
    matches: list[Match]
    """The first 500."""
    single: bool
    """Its first match is the one picked element, in the page or in its row."""
    best: bool


class Step(Struct):
    element: int
    label: str


class Picked(Struct):
    choices: list[Choice] = []
    """Narrow ones first."""
    trail: list[Step] = []
    """The picked element, below its ancestors."""
    rows: list[int] = []
    name: str = ""
    rule: FieldSpec | None = None
    """What to keep of a match, and how to convert it."""


def pick(kept: KeptPage, asked: Pick, progress: Progress | None) -> Picked:
    try:
        return _Picker(kept.open(), asked).result()
    except UsageError as error:
        raise PageError("pick", str(error)) from None


class _Picker:
    def __init__(self, page: Page, asked: Pick) -> None:
        self._page, self._asked = page, asked
        self._tree = page.tree(noscript=asked.noscript)
        self._all = numbered(self._tree)
        self._numbers = {element: number for number, element in enumerate(self._all)}
        if asked.remove:
            self._tree.remove(", ".join(asked.remove))
        self._rows = _rows(self._tree, asked.within, asked.within_xpath) if asked.within else []

    def result(self) -> Picked:
        asked = self._asked
        chosen, counter = self._elements(asked.elements), self._elements(asked.counter)
        picked = Picked(rows=[self._numbers[row] for row in self._rows])
        if not chosen:
            picked.choices = [self._choice(asked.css, [], best=True)] if asked.css else []
            return picked
        first = self._root(chosen[0])
        best = None
        if asked.target == "group" and asked.widen and (around := group_around(self._page, chosen)):
            best, rows = around[0], set(around[1])
            chosen = list(dict.fromkeys(_enclosing(element, rows) or element for element in chosen))
        selectors, best = self._selectors(first, chosen, counter, best)
        choices = [self._choice(css, chosen, best=css == best) for css in selectors]
        picked.choices = sorted(choices, key=lambda choice: choice.count)
        picked.trail = [Step(self._numbers[each], _label(each)) for each in _lineage(chosen[0], first)]
        picked.name, picked.rule = self._described(chosen[0])
        return picked

    def _elements(self, numbers: Sequence[int]) -> list[Element]:
        if not all(0 <= number < len(self._all) for number in numbers):
            raise UsageError("the page has no such element; load it again")
        elements = [self._all[number] for number in dict.fromkeys(numbers)]
        if not all(self._tree in element.ancestors for element in elements):
            raise UsageError("the template removes this part of the page")
        return elements

    def _root(self, element: Element) -> Node:
        if not self._asked.within:
            return self._tree
        if row := _enclosing(element, set(self._rows)):
            return row
        raise UsageError("this is outside the list's rows; pick something inside one of the outlined rows")

    def _selectors(
        self, root: Node, chosen: list[Element], counter: list[Element], best: str | None
    ) -> tuple[list[str], str]:
        if root == chosen[0]:
            return [""], ""
        chosen = [element for element in chosen if root in list(element.ancestors)]
        found = candidates(root, chosen, counter)
        if best is not None and set(counter).isdisjoint(matches := root.select(best)):
            return [best, *(each.css for each in found if each.matches != matches)], best
        several = [each for each in found if len(each.matches) > 1]
        if several and (self._asked.target == "group" or len(chosen) > 1):
            return [each.css for each in found], max(several, key=lambda each: each.score).css
        best = best_selector(root, chosen, counter)
        return list(dict.fromkeys([best, *(each.css for each in found)])), best

    def _choice(self, css: str, chosen: list[Element], *, best: bool) -> Choice:
        roots: Sequence[Node] = self._rows if self._asked.within else [self._tree]
        matches = [match for root in roots for match in root.select(css)] if css else self._rows
        single = len(chosen) == 1 and (not css or self._root(chosen[0]).select_one(css) == chosen[0])
        listed = [Match(self._numbers[match], self._text(match)) for match in matches[:_MAX_LISTED]]
        return Choice(css, len(matches), listed, single, best)

    def _text(self, element: Element) -> str:
        text = text_of(element, noscript=self._asked.noscript) or element.attr("alt") or element.attr("src") or ""
        return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"

    def _described(self, element: Element) -> tuple[str, FieldSpec | None]:
        if self._asked.target == "group":
            return "rows" if element.tag == "tr" else "items", None
        if element.tag == "img":
            return "image", FieldSpec(attr="src", as_="url")
        own = element.attr("itemprop") or next(iter(meaningful_classes(element)), "")
        name = plain_name(own.rpartition("__")[2])
        if self._is_price(element, name):
            return "price", FieldSpec(as_="price")
        return name or ("title" if element.tag in ("h1", "h2", "h3", "h4", "a") else "value"), FieldSpec()

    def _is_price(self, element: Element, name: str) -> bool:
        text = collapse(element.text)
        if len(text) > 30 or not ("price" in name or _CURRENCY_SIGNS.intersection(text)):
            return False
        return read_price(self._text(element), self._page.language) is not None


def _rows(tree: Document, selector: str, is_xpath: bool) -> list[Element]:
    try:
        found = tree.xpath(selector) if is_xpath else tree.select(selector)
    except ValueError as error:
        raise UsageError(f"the list's selector cannot be run: {error}") from None
    return [row for row in found if isinstance(row, Element)] if isinstance(found, list) else []


def _enclosing(element: Element, rows: set[Element]) -> Element | None:
    return next((each for each in (element, *element.ancestors) if isinstance(each, Element) and each in rows), None)


def _lineage(element: Element, root: Node) -> list[Element]:
    above = [each for each in element.ancestors if isinstance(each, Element) and each.tag != "html"]
    if isinstance(root, Element):
        above = above[: above.index(root) + 1] if root in above else []
    return [*reversed(above[:7]), element]


def _label(element: Element) -> str:
    return ".".join([element.tag, *meaningful_classes(element)[:1]])[:30]
