"""The text of a tree, as a reader would copy it."""

import copy

from turbohtml import Document, Element, Text

_UNSEEN = "script,style,template,[hidden],iframe,noembed,noframes,datalist,svg title,svg desc"
# The engine's own text layout numbers lists, pads tables and runs options together. Renamed to `div` and
# `span`, these elements get nothing but their line breaks.
_AS_BLOCKS = (
    *("ul", "ol", "li", "menu", "dir", "table", "caption", "thead", "tbody", "tfoot", "tr"),
    *("pre", "listing", "xmp", "plaintext", "blockquote", "hr", "select", "optgroup", "option", "textarea"),
    *("fieldset", "legend", "dialog", "search", "hgroup", "address", "center", "form", "figcaption", "text"),
)
_SPACED = ("td", "th", "button")
_RAW = frozenset(("script", "style", "noscript", "template", "title"))


def collapse(text: str) -> str:
    """One space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def tidy_lines(text: str) -> str:
    """Collapse the white space of each line, and drop the empty ones."""
    lines = filter(None, map(str.strip, text.replace("\xa0", " ").splitlines()))
    # The only printable white space is the plain space, so most lines are seen to be tidy without being split.
    return "\n".join([line if "  " not in line and line.isprintable() else collapse(line) for line in lines])


def text_of(element: Element, *, noscript: bool = False) -> str:
    """An element's visible text on one line. `noscript` says that the tree has its `<noscript>` opened."""
    if _is_plain(element, noscript):
        return collapse(element.text)
    return collapse(_lay_out(copy.deepcopy(element), noscript))


def lines_of(node: Document | Element, *, noscript: bool = False, consume: bool = False) -> str:
    """The same with a line for each block and each table row. `consume` spares a copy, and ruins the node."""
    element = node.select_one("body") if isinstance(node, Document) else node
    if element is None:
        return ""
    if _is_plain(element, noscript):
        return collapse(element.text)
    return tidy_lines(_lay_out(element if consume else copy.deepcopy(element), noscript))


def _is_plain(element: Element, noscript: bool) -> bool:
    return next(element.iter_elements(), None) is None or (element.tag in _RAW and not noscript)


def _lay_out(scratch: Element, noscript: bool) -> str:
    scratch.remove(_UNSEEN if noscript else _UNSEEN + ",noscript")
    scratch.tag = "div"
    for element in list(scratch.iter_elements((*_AS_BLOCKS, *_SPACED, "noscript"))):
        if element.tag in _SPACED:
            element.tag = "span"
            element.append(Text(" "))
        else:
            element.tag = "div"
    return scratch.to_text()
