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
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def text_of(element: Element, *, noscript: bool = False) -> str:
    """An element's visible text on one line. `noscript` says that the tree has its `<noscript>` opened."""
    if next(element.iter_elements(), None) is None or (element.tag in _RAW and not noscript):
        return collapse(element.text)
    return collapse(_lay_out(element, noscript))


def lines_of(document: Document, *, noscript: bool = False) -> str:
    """A document's visible text, with a line for each block and each table row."""
    body = document.select_one("body")
    return tidy_lines(_lay_out(body, noscript)) if body else ""


def _lay_out(original: Element, noscript: bool) -> str:
    scratch = copy.deepcopy(original)
    scratch.remove(_UNSEEN if noscript else _UNSEEN + ",noscript")
    scratch.tag = "div"
    for element in list(scratch.iter_elements(_AS_BLOCKS + (("noscript",) if noscript else ()))):
        element.tag = "div"
    for element in list(scratch.iter_elements(_SPACED)):
        element.tag = "span"
        element.append(Text(" "))
    return scratch.to_text()
