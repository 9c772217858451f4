"""XML pages, with the slips that real ones have mended. Nothing outside the page is ever loaded."""

import re
from html.entities import html5

import turbohtml
from turbohtml import Document

from pagehound.errors import PageError

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_COMMENT = r"<!--.*?(?:-->|\Z)"
_SECTION = re.compile(f"{_CDATA}|{_COMMENT}", re.S)
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_DOCTYPE = rf"<!DOCTYPE(?:{_QUOTED}|[^\[>])*+(?:\[(?P<subset>(?:{_COMMENT}|{_QUOTED}|[^\]])*+)\]?)?\s*>?"
_PROLOG = re.compile(rf"(?:\s|<\?.*?\?>|{_COMMENT})*+(?:{_DOCTYPE})?", re.S | re.I)
_DECLARATION = re.compile(rf"""{_COMMENT}|<!ENTITY\s+([\w.:-]+)\s+({_QUOTED})""", re.S)
_SLIP = re.compile(
    rf"{_CDATA}|{_COMMENT}|<\?xml\s[^<>]*>|<(?![\w/!?:])|<(?=\d)|\]\]>"
    r"|&(?:(?P<reference>#[0-9]+|#[xX][0-9a-fA-F]+|[\w.:-]+);)?",
    re.S,
)
_START_TAG = re.compile(r"<([\w:.-]+)")
_PREFIX = re.compile(r"<([^\W\d][\w.-]*+):|\s([^\W\d][\w.-]*+):[\w.-]++\s*+=")
_XML_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_MOST_EXPANSION = 5_000_000
_MOST_NESTING = 8


def parse_xml(source: str) -> Document:
    try:
        return _parse(source.lstrip())
    except turbohtml.HTMLParseError:
        pass
    try:
        return _parse(mended(source))
    except turbohtml.HTMLParseError as error:
        cut_off = error.error.code == "xml-premature-eof"
        cause = "is cut off before its last closing tag" if cut_off else "is not well-formed"
        raise PageError("unreadable", f"the XML {cause} ({error})") from None


def _parse(xml: str) -> Document:
    """CDATA becomes ordinary text first, because the engine leaves it out of an element's text."""
    return turbohtml.parse_xml(_SECTION.sub(_as_text, xml) if "<![CDATA[" in xml else xml)


def _as_text(section: re.Match[str]) -> str:
    whole = section[0]
    return turbohtml.escape(whole[9:-3]) if whole.startswith("<![") and whole.endswith("]]>") else whole


def mended(source: str) -> str:
    """The same XML without a DOCTYPE, and on the same lines.

    Its own entities and HTML's are filled in, a stray `&` or `<` is escaped, control characters and whatever
    follows the root are dropped, and prefixes are declared. Tags that do not balance are left so.
    """
    source = _FORBIDDEN.sub("", source)
    prolog = _PROLOG.match(source)
    assert prolog  # every part of it is optional
    declared = {name: value[1:-1] for name, value in _DECLARATION.findall(prolog["subset"] or "") if name}
    body = _line_breaks(prolog[0]) + _Entities(declared).mend(source[prolog.end() :])
    root = _START_TAG.search(body)
    if not root:
        return body
    closing = f"</{root[1]}>"
    before, _, after = body.rpartition(closing)
    if before and "]]>" not in after:
        body = before + closing
    return body[: root.end()] + _missing_declarations(body, root.end()) + body[root.end() :]


def _missing_declarations(body: str, root_name_end: int) -> str:
    root_tag = body[root_name_end : body.find(">", root_name_end)]
    used = {element or attribute for element, attribute in _PREFIX.findall(body)}
    missing = used - {"xml", "xmlns", *re.findall(r"xmlns:([\w.-]+)", root_tag)}
    return "".join(f' xmlns:{prefix}="urn:undeclared:{prefix}"' for prefix in sorted(missing))


def _line_breaks(text: str) -> str:
    return "\n" * text.count("\n")


class _Entities:
    def __init__(self, declared: dict[str, str]) -> None:
        self._declared = declared
        self._expanded: dict[str, str] = {}
        self._budget = _MOST_EXPANSION

    def mend(self, text: str, depth: int = 0) -> str:
        return _SLIP.sub(lambda slip: self._mend_slip(slip, depth), text)

    def _mend_slip(self, slip: re.Match[str], depth: int) -> str:
        written, name = slip[0], slip["reference"]
        if name in _XML_ENTITIES or written.startswith("<![CDATA["):
            return written
        if written.startswith(("<!--", "<?")):
            return _line_breaks(written)
        if name in self._declared:
            return self._expand(name, depth)
        if name and (name.startswith("#") or f"{name};" in html5):
            written = _FORBIDDEN.sub("", turbohtml.unescape(written))
        return turbohtml.escape(written)

    def _expand(self, name: str, depth: int) -> str:
        if name not in self._expanded and depth < _MOST_NESTING:
            self._expanded[name] = self.mend(self._declared[name], depth + 1)
        self._budget -= len(self._expanded.get(name, ""))
        if name not in self._expanded or self._budget < 0:
            raise PageError(
                "unreadable",
                f"the XML's entities nest more than {_MOST_NESTING} deep "
                f"or expand to more than {_MOST_EXPANSION:,} characters",
            )
        return self._expanded[name]
