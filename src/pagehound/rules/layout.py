"""A filled-in message, laid out as lines or as HTML."""

import msgspec
import turbohtml

from pagehound.rules.parameters import CONTROLS

_WITHOUT_CONTROLS = str.maketrans("", "", CONTROLS.replace("\t", ""))
_ANSI = {"b": ("\x1b[1m", "\x1b[22m"), "i": ("\x1b[3m", "\x1b[23m"), "u": ("\x1b[4m", "\x1b[24m")}
_RULE = "-" * 40
_BULLET = "  • "


class Tag(msgspec.Struct, frozen=True):
    name: str
    closing: bool = False
    href: str | None = None


Piece = str | Tag


def as_html(pieces: list[Piece]) -> str:
    """Markup with every element closed, so that it cannot spill into the page around it."""
    html = ""
    in_list = in_item = False
    for piece in pieces:
        if isinstance(piece, Tag) and piece.name == "li":
            html += "" if piece.closing else "<li>" if in_list else "<ul><li>"
            in_item = not piece.closing
            in_list = in_list or in_item
        elif in_item or not in_list or not _is_blank(piece):
            if in_list and (not in_item or (isinstance(piece, Tag) and piece.name in ("p", "hr"))):
                html += "</ul>"
                in_list = in_item = False
            html += _markup(piece)
    return turbohtml.parse_fragment(html).inner_html


def _is_blank(piece: Piece) -> bool:
    return piece.name == "br" if isinstance(piece, Tag) else not piece.strip()


def _markup(piece: Piece) -> str:
    if isinstance(piece, str):
        return turbohtml.escape(piece.translate(_WITHOUT_CONTROLS))
    if piece.href:
        return f'<a href="{turbohtml.escape(piece.href)}">'
    return f"</{piece.name}>" if piece.closing else f"<{piece.name}>"


def as_lines(pieces: list[Piece], *, terminal: bool) -> str:
    """Plain text, with ANSI codes for emphasis if it is for a terminal. A link's address follows its text."""
    lines = _Lines(terminal)
    for piece in pieces:
        if isinstance(piece, str):
            lines.write(piece.translate(_WITHOUT_CONTROLS) if terminal else piece)
        else:
            lines.obey(piece)
    lines.end_link()
    return lines.text


class _Lines:
    def __init__(self, terminal: bool) -> None:
        self.text = ""
        self._terminal = terminal
        self._emphasis: list[str] = []
        self._breaks = 0  # owed before more text, so that a block adds none at the message's ends
        self._href: str | None = None
        self._label = ""

    def write(self, text: str) -> None:
        if self._breaks:
            text = text.lstrip(" ")
        if not text:
            return
        self._label += text
        for name in self._emphasis if self._terminal else ():
            text = text.join(_ANSI[name])
        self._put(text)

    def obey(self, tag: Tag) -> None:
        if tag.name == "br":
            self.text += "\n"
        elif tag.name == "a":
            self.end_link()
            self._href, self._label = tag.href, ""
        elif tag.name not in _ANSI:
            self._block(tag)
        elif not tag.closing:
            self._emphasis.append(tag.name)
        elif tag.name in self._emphasis:
            self._emphasis.remove(tag.name)

    def end_link(self) -> None:
        href, label, self._href = self._href, self._label.strip(), None
        if href and label not in (href, href.removeprefix("mailto:")):
            self.text += f" ({href})" if label else href

    def _block(self, tag: Tag) -> None:
        self._breaks = max(self._breaks, 2 if tag.name == "p" else 1)
        if tag.closing:
            return
        if tag.name == "li":
            self._put(_BULLET)
        elif tag.name == "hr":
            self._put(_RULE)
            self._breaks = 1

    def _put(self, text: str) -> None:
        if self._breaks and self.text:
            self.text = self.text.rstrip(" ")
            self.text += "\n" * (self._breaks - (len(self.text) - len(self.text.rstrip("\n"))))
        self._breaks = 0
        self.text += text
