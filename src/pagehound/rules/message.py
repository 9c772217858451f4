"""Message templates: a pattern's parameters, dates and a few HTML tags, as text, HTML or terminal text."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from pagehound.errors import ConfigError
from pagehound.rules.layout import Piece, Tag, as_html, as_lines
from pagehound.rules.macros import Times, date_macros, expand_dates

Style = Literal["text", "html", "terminal"]

_MARKUP = re.compile(
    r"""(?-i:\\n)|\r?\n|<(/?)(br|p|hr|li|a|b|i|u)(?=[\s/>])((?:"[^"]*"|'[^']*'|[^<>"'])*+)>""", re.I | re.A
)
_HREF = re.compile(r"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_PARAMETER = re.compile(r"%%|%([1-9][0-9]{0,8})")
_LINK = re.compile(r"https?://|mailto:", re.I | re.A)
_UNSAFE_IN_URL = re.compile(r"""[\x00-\x20\x7f-\x9f"<>]""")
_UNSAFE_IN_QUERY = re.compile(r"[&#]")

_Parts = tuple[str | int, ...]  # text that may hold date macros, and indexes of parameters


class _Link(msgspec.Struct, frozen=True):
    href: _Parts


class Message:
    """A checked message for a pattern with so many parameters. `dated` says that it holds a date macro."""

    def __init__(self, source: str | None, parameters: int) -> None:
        if source is None:
            source = " ".join(f"%{number + 1}" for number in range(parameters))
        self._nodes = list(_nodes(source, parameters))
        self.dated = bool(date_macros(source))

    def render(self, parameters: Sequence[str], times: Times, style: Style = "text") -> str:
        pieces: list[Piece] = []
        for node in self._nodes:
            if isinstance(node, _Link):
                pieces.append(Tag("a", href=_url(node.href, parameters, times)))
            elif isinstance(node, int):
                pieces.append(parameters[node])
            else:
                pieces.append(expand_dates(node, times) if isinstance(node, str) else node)
        return as_html(pieces) if style == "html" else as_lines(pieces, terminal=style == "terminal")


def _nodes(source: str, parameters: int) -> Iterator[str | int | Tag | _Link]:
    start = 0
    for markup in _MARKUP.finditer(source):
        yield from _parts(source, start, markup.start(), parameters)
        name, closing = (markup[2] or "br").lower(), bool(markup[1])
        if name == "a" and not closing and (href := _HREF.search(source, *markup.span(3))):
            yield _Link(tuple(_parts(source, *href.span(href.lastindex or 0), parameters)))
        else:
            yield Tag(name, closing)
        start = markup.end()
    yield from _parts(source, start, len(source), parameters)


def _parts(source: str, start: int, end: int, parameters: int) -> Iterator[str | int]:
    for reference in _PARAMETER.finditer(source, start, end):
        if not (digits := reference[1]):
            continue
        while digits and int(digits) > parameters:
            digits = digits[:-1]
        if not digits:
            kept = {0: "no parameters", 1: "only 1 parameter"}.get(parameters, f"only {parameters} parameters")
            raise ConfigError(
                f"`{reference[0]}` at character {reference.start() + 1} of the message: "
                f"the pattern has {kept}. Add a {{%}} to it, or write %% for a percent sign"
            )
        yield source[start : reference.start()]
        yield int(digits) - 1
        start = reference.start() + 1 + len(digits)
    yield source[start:end]


def _url(href: _Parts, parameters: Sequence[str], times: Times) -> str | None:
    """A link's address, or None unless it is an http, https or mailto one."""
    url = ""
    for part in href:
        if isinstance(part, str):
            url += expand_dates(part, times).replace("&amp;", "&")
        elif "?" in url and url.endswith("="):
            url += _UNSAFE_IN_QUERY.sub(_percent_encode, parameters[part])
        else:
            url += parameters[part]
    url = _UNSAFE_IN_URL.sub(_percent_encode, url.strip())
    return url if _LINK.match(url) else None


def _percent_encode(character: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in character[0].encode())
