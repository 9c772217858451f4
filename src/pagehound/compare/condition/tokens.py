"""The words of a condition."""

import re
from typing import NoReturn

from msgspec import Struct

from pagehound.errors import ConfigError

MAX_LENGTH = 10_000
_PART = r"[^\W\d]\w*|`[^`]+`"
_TOKEN = re.compile(
    rf"""(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
    |(?P<name>(?:{_PART})(?:\.(?:{_PART}))*)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>[<>=!]=|[-+*/<>=(),%])
    |(?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_STRAYS = {
    "\"'`": "this quote is never closed",
    "“”„‘’«»": 'use straight quotes, as in "text"',
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`",
    "~": "write `matches`",
    "$€£¥": "write the number without its currency",
}


class Token(Struct, frozen=True):
    kind: str
    text: str
    start: int

    @property
    def word(self) -> str:
        return self.text.lower()

    @property
    def value(self) -> str:
        """Without its quotes. A backslash stays, for regexes, unless a quote or another follows."""
        if self.kind == "name":
            return self.text.replace("`", "")
        return re.sub(r"""\\(["'\\])""", r"\1", self.text[1:-1])


class Tokens:
    """A cursor over the tokens, which ends in one of the kind `end`."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise ConfigError(f"the condition is longer than the limit of {MAX_LENGTH:,} characters")
        self.source = source
        found = [Token(str(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(source)]
        for token in found:
            if token.kind == "stray":
                hints = (hint for strays, hint in _STRAYS.items() if token.text in strays)
                usual = 'put "quotes" around text, and `backticks` around an unusual name'
                self.fail(next(hints, f"unexpected {token.text!r}; {usual}"), token)
        self._left = [Token("end", "", len(source)), *reversed(found)]

    @property
    def next(self) -> Token:
        return self._left[-1]

    def take(self) -> Token:
        return self._left.pop() if len(self._left) > 1 else self.next

    def accept(self, *words: str) -> str | None:
        return self.take().word if self.next.word in words else None

    def expect(self, word: str) -> None:
        if not self.accept(word):
            self.expected(f"`{word}`")

    def expected(self, what: str) -> NoReturn:
        self.fail(f"expected {what}" + (f", not {self.next.text[:40]!r}" if self.next.text else ""), self.next)

    def fail(self, message: str, token: Token) -> NoReturn:
        place = "the end" if token.kind == "end" else f"character {token.start + 1}"
        start = max(0, token.start - 40)
        excerpt = ("…" if start else "") + " ".join(self.source[start : token.start + 40].split())
        raise ConfigError(f"at {place} of `{excerpt}`: {message}")
