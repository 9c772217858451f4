"""Text that is safe to print, measured and wrapped in terminal cells."""

import re
import unicodedata
from functools import lru_cache

_BREAK = re.compile("\r\n?|[\u2028\u2029]")
_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

BOLD, DIM, RED, CYAN = "1", "2", "31", "36"


def printable(text: str) -> str:
    r"""The text with its control codes spelt out, as in `\x1b`. Line breaks stay, and a tab is a space."""
    if text.isprintable():
        return text
    text = _DIRECTION.sub("", _BREAK.sub("\n", text.replace("\t", " ")))
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style and text else text


def width_of(line: str) -> int:
    if line.isascii():
        return len(line)
    return sum(map(_columns, line))


@lru_cache(maxsize=8192)
def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def widest(text: str) -> int:
    return max(map(width_of, printable(text).split("\n")))


def wrapped(text: str, width: int | None) -> list[str]:
    """Printable lines of at most this width, broken between words where possible."""
    lines = printable(text).split("\n")
    if width is None:
        return lines
    return [part for line in lines for part in ([line] if width_of(line) <= width else _folded(line, width))]


def _folded(line: str, width: int) -> list[str]:
    parts: list[str] = []
    used = width
    for word in line.split(" "):
        size = width_of(word)
        if used + 1 + size <= width:
            parts[-1] += " " + word
            used += 1 + size
        elif word:
            parts += [word] if size <= width else _chopped(word, width)
            used = width_of(parts[-1])
    return parts or [""]


def _chopped(word: str, width: int) -> list[str]:
    if word.isascii():
        return [word[start : start + width] for start in range(0, len(word), width)]
    parts, used = [""], 0
    for character in word:
        if (used := used + _columns(character)) > width and parts[-1]:
            parts.append("")
            used = _columns(character)
        parts[-1] += character
    return parts
