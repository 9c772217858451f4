"""Where each piece of text stands on a page, judged from markup alone: no style sheet is read."""

import re

from msgspec import Struct
from turbohtml import Document, Element, Text

from pagehound.rules.auto.shop_words import OTHER_PRODUCTS

_UNSHOWN = frozenset(("script", "style", "template", "option", "textarea", "title", "iframe", "noframes"))
_BUTTONS = "[type=submit],[type=button],[type=image]"
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "u-hidden", "aok-hidden", "ng-hide"))
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):)(?:block|flex|inline|grid)")
_ASIDE_TAGS = frozenset(("nav", "footer"))
_ASIDE_WORDS = re.compile(
    r"\b(?:relat(?!ive)|recomm|similar|up ?sell|cross ?sell|carousel|slider|swiper|slick|accessor|bundle"
    r"|recent|viewed|also|suggest|sponsor|bestsell|popular|mini ?(?:cart|basket|bag)|footer|menu|nav\b|navbar"
    r"|modal|popup|newsletter|cookie|comment|banner|(?:header|top) (?:cart|basket)|cart (?:drawer|total))"
)


class Piece(Struct, frozen=True):
    """A text node that is not blank."""

    text: str
    element: Element


class Standing(Struct, frozen=True):
    """What an element's ancestors say of it."""

    hidden: bool = False
    aside: bool = False
    """In a menu, a footer, a strip of other products, a comment or the like."""
    linked: bool = False
    path: int = 0
    """Equal for elements that have the same tags above them."""


class Layout:
    def __init__(self, tree: Document, heading: Element | None, noscript: bool) -> None:
        self.pieces: list[Piece] = []
        self.start: int | None = None
        """The index of the heading's first piece."""
        self._around = {heading, *heading.ancestors} if heading else set()
        self._standings: dict[Element, Standing] = {}
        self._words: dict[Element, str] = {}
        unshown = _UNSHOWN if noscript else _UNSHOWN | {"noscript"}
        body = tree.select_one("body")
        for node in body.descendants if body else ():
            if type(node) is Text:
                text = node.data.strip()
                if text and isinstance(parent := node.parent, Element) and parent.tag not in unshown:
                    self.pieces.append(Piece(text, parent))
            elif node == heading:
                self.start = len(self.pieces)
            elif type(node) is Element and node.tag == "input" and node.matches(_BUTTONS):
                self.pieces.append(Piece(node.attr("value") or node.attr("alt") or "", node))

    def distance(self, index: int) -> int:
        """How many pieces lie between this one and the heading. Those above the heading count thrice."""
        gap = index - (self.start or 0)
        return gap if gap >= 0 else -3 * gap

    def near(self, distance: int) -> range:
        """The indexes of the pieces within this distance of the heading."""
        start = self.start or 0
        return range(max(0, start - distance // 3), min(len(self.pieces), start + distance))

    def lineage(self, element: Element, levels: int) -> list[Element]:
        """An element and its nearest ancestors, short of any that also holds the heading."""
        found = [element]
        while len(found) < levels and isinstance(up := found[-1].parent, Element) and up not in self._around:
            found.append(up)
        return found

    def words(self, element: Element) -> str:
        """The words in the names that an element's author gave it: `old price` for `class="oldPrice"`."""
        if element not in self._words:
            names = (element.attr(name) or "" for name in ("class", "id", "itemprop", "name", "data-testid"))
            self._words[element] = " ".join(_WORD.findall(" ".join(names)[:300])).lower()
        return self._words[element]

    def standing(self, element: Element) -> Standing:
        unknown = []
        node: object = element
        while isinstance(node, Element) and node not in self._standings:
            unknown.append(node)
            node = node.parent
        standing = self._standings[node] if isinstance(node, Element) else Standing()
        for below in reversed(unknown):
            standing = self._standings[below] = self._step(standing, below)
        return standing

    def _step(self, above: Standing, element: Element) -> Standing:
        path = hash((above.path, element.tag))
        if element in self._around or element.tag in ("html", "body"):
            return Standing(path=path)
        return Standing(
            above.hidden or _is_hidden(element),
            above.aside or _is_aside(element) or bool(_ASIDE_WORDS.search(self.words(element))),
            above.linked or (element.tag == "a" and _leads_away(element)),
            path,
        )


def _is_aside(element: Element) -> bool:
    """By its tag or its heading. An `<aside>` with a button may be where the product is bought."""
    if element.tag in _ASIDE_TAGS or (element.tag == "aside" and not element.select_one("button, form, input")):
        return True
    first = next(element.iter_elements(), None)
    return first is not None and first.tag in ("h2", "h3", "h4") and bool(OTHER_PRODUCTS.search(first.text.lower()))


def _leads_away(link: Element) -> bool:
    return not (link.attr("href") or "#").startswith(("#", "javascript:"))


def _is_hidden(element: Element) -> bool:
    classes = element.attr("class") or ""
    if not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_ON_WIDE_SCREENS.search(classes):
        return True
    return element.attr("hidden") is not None or bool(_HIDING_STYLE.search(element.attr("style") or ""))
