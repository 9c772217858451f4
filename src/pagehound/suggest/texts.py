"""Where each piece of visible text sits in a tree, whatever its case and spacing."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from turbohtml import Element, Node, Text

_UNSEEN = frozenset(("head", "script", "style", "template", "iframe", "noembed", "noframes", "datalist"))
OPENING = 160
_CHUNK = 12
MOST_CHUNKS = 0.6
_PLAIN = str.maketrans("‘’‚“”„–—−‐", "'''\"\"\"----", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")


def fold(text: str) -> str:
    """Text as someone might type it: lower case, with plain quotes and dashes and single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return " ".join(text.casefold().split())


def squash(text: str) -> str:
    return fold(text).replace(" ", "")


def chunks_of(squashed: str) -> list[str]:
    """Samples from along a long text. Where most of them are, the text is, less emoji, bullets or a quotation."""
    starts = range(0, len(squashed) - _CHUNK + 1, max(_CHUNK // 2, len(squashed) // 40))
    return [squashed[start : start + _CHUNK] for start in starts] if len(squashed) >= 3 * _CHUNK else []


class TextIndex:
    """The squashed text below a root, with the stretch of it that each visible element covers."""

    def __init__(self, root: Node) -> None:
        self.spans: dict[Element, tuple[int, int]] = {}
        self.strings: list[str] = []
        """The text nodes as they are written."""
        self._starts: list[int] = []
        self._owners: list[Node] = []
        self._pieces: list[str] = []
        length = 0
        stack = [(root, iter(root), 0)]
        while stack:
            parent, children, start = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if isinstance(parent, Element):
                    self.spans[parent] = start, length
            elif isinstance(node, Element):
                if _is_seen(node):
                    stack.append((node, iter(node), length))
            elif isinstance(node, Text) and (piece := fold(node.data)):
                self._starts.append(length)
                self._owners.append(parent)
                self.strings.append(node.data)
                self._pieces.append(piece)
                length += len(piece) - piece.count(" ")
        self.text = "".join(self._pieces).replace(" ", "")

    def length(self, element: Element) -> int:
        start, end = self.spans.get(element, (0, 0))
        return end - start

    def opening(self, element: Element) -> str:
        """Enough of the element's text to know it by."""
        start, end = self.spans.get(element, (0, 0))
        return self.text[start : min(end, start + OPENING)]

    def words(self, element: Element | None = None) -> list[str]:
        """Those of one element, or all."""
        start, end = (0, len(self.text)) if element is None else self.spans.get(element, (0, 0))
        return " ".join(self._pieces[bisect_left(self._starts, start) : bisect_left(self._starts, end)]).split()

    def wrappers(self, element: Element) -> list[Element]:
        """The element, then each ancestor that adds no text to it."""
        same, length = [element], self.length(element)
        for parent in element.ancestors if length else ():
            if not isinstance(parent, Element) or parent.tag in ("body", "html") or self.length(parent) != length:
                break
            same.append(parent)
        return same

    def holder(self, start: int, end: int) -> Element | None:
        """The smallest element that covers this stretch."""
        node: Node | None = self._owners[bisect_right(self._starts, start) - 1]
        while isinstance(node, Element) and node in self.spans:
            if self.spans[node][1] >= end:
                return node
            node = node.parent
        return None

    def holders(self, text: str) -> Iterator[Element]:
        """The smallest element around each occurrence of the text, once each."""
        needle, seen = squash(text), set()
        start = self.text.find(needle) if needle else -1
        while start >= 0:
            element = self.holder(start, start + len(needle))
            if element and element not in seen:
                seen.add(element)
                yield element
            start = self.text.find(needle, start + 1 + len(needle) // 40)


def _is_seen(element: Element) -> bool:
    if element.tag == "noscript":  # raw markup, unless the tree was built with it opened
        return next(element.iter_elements(), None) is not None
    return element.tag not in _UNSEEN and element.attr("hidden") is None
