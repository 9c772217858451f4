"""A page's visible elements in document order, with the measures that finding records needs."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import chain

from turbohtml import Document, Element, Text

from pagehound.page.text import collapse
from pagehound.suggest.naming import classes_of, words_of

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

_UNSEEN = frozenset(
    ("script", "style", "template", "svg", "select", "textarea", "iframe", "head", "br", "hr", "wbr", "input")
)
_NUMBERED_ID = re.compile(r"(\D*)\d")
_DIGITS = re.compile(r"\d+")
_FURNITURE_TAGS = frozenset(("nav", "aside", "footer", "dialog"))
_FURNITURE_WORDS = frozenset(
    (
        *("nav", "navbar", "navigation", "menu", "submenu", "megamenu", "dropdown", "breadcrumb", "breadcrumbs"),
        *("sidebar", "footer", "pagination", "pager", "cookie", "modal", "popup", "related", "similar"),
        *("recommended", "share", "social", "filter", "filters", "facet", "facets", "complementary"),
    )
)
_LONGEST_LINK = 60
"""Words."""
_NOT_SHOWN = re.compile(r"display\s*:\s*none")


@dataclass(slots=True, eq=False)
class Box:
    """An element. Its descendants are the boxes from `start + 1` up to `end`."""

    element: Element
    tag: str
    classes: list[str]
    parent: Box | None
    start: int
    linked: bool
    """Whether it is a link, or inside one."""
    children: list[Box] = field(default_factory=list)
    end: int = 0
    kind: str = ""
    """What it shares with its counterparts in other rows: its tag and first class, or its column."""
    series: str = ""
    """The start of a numbered id: `#post_` for `post_812`."""
    own_text: str = ""
    offset: int = 0
    """The length of the page's text before it."""
    length: int = 0
    link_length: int = 0
    images: int = 0
    furniture: bool = False
    """Whether it lies in a menu, a side bar or the like."""

    @property
    def prose(self) -> int:
        """The length of its text outside links."""
        return self.length - self.link_length

    def holds(self, other: Box) -> bool:
        return self.start <= other.start < self.end

    def lineage(self) -> Iterator[Box]:
        """The box and then its ancestors."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def row_in(self, rows: Container[Box]) -> Box | None:
        """The innermost of these rows that holds it."""
        return next((box for box in self.lineage() if box in rows), None)


class Outline:
    def __init__(self, tree: Document) -> None:
        self.tree = tree
        self.boxes: list[Box] = []
        top = tree.select_one("body") or tree.root
        pending: list[tuple[Element, Box | None]] = [] if top is None else [(top, None)]
        while pending:
            box = self._add(*pending.pop())
            pending += [(child, box) for child in reversed(_read_children(box))]
        self._measure()
        self.kinds = [box.kind for box in self.boxes]
        title = tree.select_one("head > title")
        self.title = collapse(title.text) if title else ""
        self.heading = self._main_heading()
        self.box_of = {box.element: box for box in self.boxes}
        self._mark_furniture()

    def inside(self, box: Box) -> list[Box]:
        """The box and its descendants."""
        return self.boxes[box.start : box.end]

    def shape(self, box: Box) -> set[str]:
        """The kinds of element that the box holds."""
        return set(self.kinds[box.start + 1 : box.end])

    def nearest(self, element: Element) -> Box | None:
        """The element's box, or for an unseen element such as `<input>` that of its nearest ancestor."""
        lineage = (node for node in (element, *element.ancestors) if isinstance(node, Element))
        return next((self.box_of[node] for node in lineage if node in self.box_of), None)

    def _add(self, element: Element, parent: Box | None) -> Box:
        tag, classes = element.tag, classes_of(element)
        box = Box(element, tag, classes, parent, len(self.boxes), bool(parent and parent.linked) or _is_link(element))
        if (name := element.attr("id")) and (numbered := _NUMBERED_ID.match(name)):
            box.series = f"#{numbered[1]}"
        if parent and tag in ("td", "th"):
            box.kind = f"{tag}:{len(parent.children)}{'+' * (element.attr('colspan') not in (None, '1'))}"
        else:
            box.kind = f"{tag}.{without_digits(classes[0])}" if classes else f"{parent and parent.tag}>{tag}"
        if parent:
            parent.children.append(box)
            box.offset = self.boxes[-1].offset + len(self.boxes[-1].own_text)
        self.boxes.append(box)
        return box

    def _measure(self) -> None:
        for box in reversed(self.boxes):
            box.end = box.children[-1].end if box.children else box.start + 1
            box.length += len(box.own_text)
            box.images += box.tag == "img"
            if box.linked:
                box.link_length = box.length
            if parent := box.parent:
                parent.length += box.length
                parent.link_length += box.link_length
                parent.images += box.images

    def _main_heading(self) -> Box | None:
        """An `<h1>` that is no link, or else a lesser heading that the window's title begins with."""
        headings = [box for box in self.boxes if box.tag in HEADINGS]
        main = (box for box in headings if box.tag == "h1" and box.prose)
        lesser = (box for box in headings if box.length > 8 and self.title.startswith(collapse(box.element.text)))
        return next(chain(main, lesser), None)

    def _mark_furniture(self) -> None:
        """A wrapper around most of the page is not furniture, though its class may say `has-sidebar`."""
        for box in self.boxes:
            if box.parent:
                may_be = bool(box.children) and box.prose <= 0.6 * self.boxes[0].prose
                box.furniture = box.parent.furniture or (may_be and (_is_furniture(box) or self._is_menu(box)))

    def _is_menu(self, box: Box) -> bool:
        """A list of short links above the main heading."""
        is_above = box.tag == "ul" and self.heading is not None and box.end <= self.heading.start
        return is_above and not box.prose and box.length < 20 * len(box.children)


def without_digits(name: str) -> str:
    return name if name.isalpha() else _DIGITS.sub("", name)


def _is_link(element: Element) -> bool:
    """An `<a>` that is never closed takes in whole posts, which are no less prose for that."""
    return (
        element.tag == "a"
        and len(element.text.split(maxsplit=_LONGEST_LINK)) <= _LONGEST_LINK
        and not (element.attr("href") is None and element.select_one("div, p"))
    )


def _read_children(box: Box) -> list[Element]:
    """The visible child elements. Also notes the text that lies between them."""
    elements, texts = [], []
    for node in box.element.children:
        if isinstance(node, Text):
            texts += node.data.split()
        elif isinstance(node, Element) and node.tag not in _UNSEEN and node.attr("hidden") is None:
            is_closed = node.tag == "noscript" and next(node.iter_elements(), None) is None
            if not is_closed:
                elements.append(node)
    box.own_text = " ".join(texts)
    return elements


def _is_furniture(box: Box) -> bool:
    element = box.element
    if not element.attrs:
        return box.tag in _FURNITURE_TAGS
    if box.tag in _FURNITURE_TAGS or _NOT_SHOWN.search(element.attr("style") or ""):
        return True
    names = " ".join((*box.classes[:2], element.attr("id") or "", element.attr("role") or ""))
    return not _FURNITURE_WORDS.isdisjoint(words_of(names))
