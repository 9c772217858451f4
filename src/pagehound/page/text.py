"""The text of a tree, as a reader would copy it."""

import copy
import re

from turbohtml import Document, Element, Text

_UNSEEN = "script,style,template,[hidden],iframe,noembed,noframes,datalist,svg title,svg desc"
# The engine's own text layout numbers lists, pads tables, runs options together, and loses the end of a block
# that stands in an inline element. So it is given only the blocks that it gets right.
_BLOCKS = "div,p,h1,h2,h3,h4,h5,h6,li,br,pre,dt,dd,dl,article,aside,section,header,footer,nav,main,figure"
_RENAMED = {
    **dict.fromkeys(("ul", "ol", "menu", "dir", "table", "caption", "tr", "hr", "select", "optgroup", "option"), "div"),
    **dict.fromkeys(("form", "fieldset", "legend", "dialog", "search", "hgroup", "address", "center", "text"), "div"),
    **dict.fromkeys(("blockquote", "figcaption", "details", "summary", "noscript"), "div"),
    **dict.fromkeys(("pre", "listing", "xmp", "plaintext", "textarea"), "pre"),
}
_SPACED = ("td", "th", "button")
_ADJUSTED = (*_RENAMED, *_SPACED)
_INLINE = f":not({_BLOCKS})"
_PHRASING = frozenset(("a", "b", "code", "em", "font", "i", "img", "path", "small", "span", "strong", "svg", "time"))
_RAW = frozenset(("script", "style", "noscript", "template", "title"))
_OTHER_SPACES = "\t\x1f\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
"""All white space but the plain space and line breaks."""
_SPACES = re.compile("  +")


def collapse(text: str) -> str:
    """One space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def tidy_lines(text: str) -> str:
    """Collapse the white space of each line, and drop the empty ones."""
    for space in _OTHER_SPACES:  # quicker than looking at each line
        if space in text:
            text = text.replace(space, " ")
    return _SPACES.sub(" ", "\n".join(filter(None, map(str.strip, text.splitlines()))))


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
    preformatted = element.closest("pre") is not None or _RENAMED.get(element.tag) == "pre"
    if _is_plain(element, noscript):
        return tidy_lines(element.text) if preformatted else collapse(element.text)
    return tidy_lines(_lay_out(element if consume else copy.deepcopy(element), noscript, preformatted))


def _is_plain(element: Element, noscript: bool) -> bool:
    """Whether its text nodes need only be joined."""
    for inner in element.iter_elements():
        if inner.tag not in _PHRASING or "hidden" in inner.attrs:
            return element.tag in _RAW and not noscript
    return True


def _lay_out(scratch: Element, noscript: bool, preformatted: bool = False) -> str:
    scratch.remove(_UNSEEN if noscript else _UNSEEN + ",noscript")
    scratch.tag = "pre" if preformatted else "div"
    has_pre = preformatted
    for element in list(scratch.iter_elements(_ADJUSTED)):
        if tag := _RENAMED.get(element.tag):
            element.tag = tag
            has_pre = has_pre or tag == "pre"
        else:
            element.append(Text(" "))
    scratch.strip_tags(_INLINE)
    for block in scratch.select("pre *") if has_pre else ():
        block.insert_before(Text("\n"))
        block.insert_after(Text("\n"))
    return scratch.to_text()
