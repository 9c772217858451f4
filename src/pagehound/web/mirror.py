"""A copy of a fetched page that is safe to show. It is written afresh from the tree, with only what is listed here.

Each element carries its number in the engine's tree, so a click names the very element that rules will see, however
the browser parses the copy. Styles and images come through the server; the frame's policy blocks any that are missed.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from turbohtml import CData, Doctype, Document, Element, Node, Text, escape

from pagehound.errors import PageError
from pagehound.fetch.messages import Response
from pagehound.page.urls import resolve
from pagehound.rules.scope import Progress
from pagehound.watch.state import KeptPage

NUMBER = "data-pagehound"


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VOID = frozenset(("br", "col", "hr", "img", "input", "wbr", "link"))
_TAGS = _VOID | _names(
    """html head body style a abbr address article aside b bdi bdo big blockquote button caption center cite code
    colgroup data dd del details dfn dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6
    header hgroup i ins kbd label legend li main mark menu meter nav nobr ol optgroup option output p picture pre
    progress q rp rt ruby s samp search section select small span strike strong sub summary sup table tbody td textarea
    tfoot th thead time tr tt u ul var svg g path circle ellipse line polygon polyline rect text tspan defs symbol use
    clippath lineargradient radialgradient stop"""
)
_DROPPED = _names(
    """script template title meta base iframe frame frameset object embed applet audio video source track area param
    noembed noframes datalist foreignobject animate set desc"""
)
_ATTRIBUTES = _names(
    """class id lang dir title role hidden alt width height align valign bgcolor color face size border cellpadding
    cellspacing colspan rowspan nowrap span start type value placeholder checked selected open media itemprop rows cols
    viewbox d fill stroke stroke-width fill-rule points cx cy r rx ry x y x1 x2 y1 y2 transform offset
    stop-color"""
)
_OWN_ATTRIBUTE = re.compile(rf"(?!{NUMBER})(data|aria)-[a-z0-9_-]+")
_CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*-[a-z0-9-]*")
_CSS_URL = re.compile(
    r"""url\(\s*+("[^"\n]*+"|'[^'\n]*+'|[^\s'"()]*+)\s*+\)|(@import\s*+)("[^"\n]*+"|'[^'\n]*+')""", re.I
)
_ASSET_TYPE = re.compile(r"(image|font)/[\w.+-]+|application/(x-)?font-[\w-]+|application/octet-stream")
_OWN_STYLE = """
html,body{visibility:visible!important;opacity:1!important}html{overflow:auto!important}
*{cursor:crosshair!important;animation:none!important;transition:none!important}
[data-pagehound-hover]{outline:2px dashed #c2410c!important;outline-offset:-1px!important}
[data-pagehound-match]{outline:2px solid #0d9488!important;outline-offset:-1px!important;
box-shadow:inset 0 0 0 100vmax #14b8a626!important}
[data-pagehound-row]{outline:1px dashed #0d9488!important;outline-offset:-1px!important}
[data-pagehound-chosen]{outline:3px solid #c2410c!important;outline-offset:-1px!important}
[data-pagehound-gone]{display:none!important}"""


def numbered(tree: Document) -> list[Element]:
    """An element's number is its place in this list."""
    return tree.select("*")


def mirror(kept: KeptPage, noscript: bool, progress: Progress | None) -> str:
    page = kept.open()
    tree = page.tree(noscript=noscript)
    is_html = page.kind not in ("xml", "feed")
    quirks = is_html and not any(isinstance(node, Doctype) for node in tree.children)
    parts = "".join(_Writer(tree, page.base_url, noscript, is_html).parts())
    return f"{'' if quirks else '<!doctype html>'}{parts}<style>{_OWN_STYLE}</style>"


def asset(response: Response, progress: Progress) -> tuple[str, bytes]:
    """The type and bytes of a style sheet, an image or a font. Anything else is refused."""
    kind = (response.content_type or "").partition(";")[0].strip().lower()
    if response.status == 200 and kind == "text/css":
        css = response.body.decode("utf-8-sig", "replace")
        return "text/css; charset=utf-8", _routed(css, response.url).encode()
    if response.status == 200 and _ASSET_TYPE.fullmatch(kind):
        return kind, response.body
    raise PageError("asset", "this is no style sheet, image or font", response.status)


class _Writer:
    def __init__(self, tree: Document, base: str | None, noscript: bool, is_html: bool) -> None:
        self._tree = tree
        self._numbers = {element: number for number, element in enumerate(numbered(tree))}
        self._base = base
        self._dropped = _DROPPED if noscript else _DROPPED | {"noscript"}
        self._is_html = is_html

    def parts(self) -> Iterator[str]:
        """With a stack of its own, as pages nest deeper than Python recurses."""
        stack: list[Node | str] = list(reversed(self._tree.children))
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                yield node
            elif isinstance(node, Text | CData):
                yield escape(node.text)
            elif isinstance(node, Element) and (tag := self._tag(node)):
                yield f"<{tag}{''.join(self._attributes(node, tag))}>"
                if tag == "style":
                    yield _routed(node.text, self._base).replace("<", "\\3c ") + "</style>"
                elif tag not in _VOID:
                    stack += [f"</{tag}>", *reversed(node.children)]

    def _tag(self, element: Element) -> str | None:
        tag = element.tag.lower()
        if not self._is_html:
            return "div"
        if tag in self._dropped or (tag == "link" and "stylesheet" not in (element.attr("rel") or "").lower().split()):
            return None
        return tag if tag in _TAGS or _CUSTOM_TAG.fullmatch(tag) else "span"

    def _attributes(self, element: Element, tag: str) -> Iterator[str]:
        given = {name.lower(): element.attr(name) or "" for name in element.attrs} if self._is_html else {}
        kept = {name: text for name, text in given.items() if name in _ATTRIBUTES or _OWN_ATTRIBUTE.fullmatch(name)}
        if "style" in given:
            kept["style"] = _routed(given["style"], self._base)
        if tag == "link":
            rel = "alternate stylesheet" if "alternate" in given["rel"].lower() else "stylesheet"
            kept |= {"rel": rel, "href": _route(given.get("href", ""), self._base)}
        elif tag == "img":
            lazy = given.get("data-src") or given.get("data-original")
            source = lazy or given.get("src") or next(iter(given.get("srcset", "").split()), "")
            kept |= {"loading": "lazy", "src": _route(source, self._base)}
        elif tag == "a" and "href" in given:
            kept |= {"href": "#", "tabindex": "-1"}
        elif tag == "use" and (href := given.get("href") or given.get("xlink:href") or "").startswith("#"):
            kept["href"] = href
        kept[NUMBER] = str(self._numbers[element])
        return (f' {name}="{escape(text)}"' for name, text in kept.items())


def _routed(css: str, base: str | None) -> str:
    def replace(found: re.Match[str]) -> str:
        href = (found[3] or found[1]).strip("\"'")
        return found[0] if href.startswith(("#", "data:")) else f'{found[2] or ""}url("{_route(href, base)}")'

    return _CSS_URL.sub(replace, css)


def _route(href: str, base: str | None) -> str:
    """The address of the server's copy. It is relative, and so stays within the snapshot's own path."""
    if href.lstrip().startswith("data:image/"):
        return href
    url = resolve(href, base) if href.strip() else None
    return f"asset?url={quote(url, safe='')}" if url and url.startswith(("http://", "https://")) else "data:,"
