"""The units in which texts are compared, from coarse to fine: lines, chunks and words."""

import operator
import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate, repeat

import msgspec
lazy import regex

_LINE = re.compile(r"(\S(?:[^\n]*\S)?)")
_CLAUSE_ENDS = "。、！？"
_CHUNK = re.compile(rf"([^\s{_CLAUSE_ENDS}]+[{_CLAUSE_ENDS}]?|\S)")

# Scripts without spaces have no dictionary here: an ideograph, a kana or a Thai syllable counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_JOINER = r"(?:[.'’]|(?<=\d)[-,:/](?=\d))"
_WORD = (
    rf"(?V1)({_LETTER}++(?:{_JOINER}{_LETTER}++)*+|[\p{{Katakana}}ーｰ\p{{M}}]++"
    r"|[เ-ไ]?\p{Thai}[\p{M}ะาำ]*+|(?![\s\x1c-\x1f])\X)"
)


class Units(msgspec.Struct):
    """The units of a text and the offset of each. Only white space lies between them."""

    texts: list[str]
    starts: list[int]


def lines(text: str) -> Units:
    texts = text.split("\n")
    if all(texts) and texts == list(map(str.strip, texts)):  # as a page's text is
        return Units(texts, _starts(texts, 0)[:-1])
    return _units(_LINE.split(text))


def chunks(text: str) -> Units:
    """What white space separates, and clauses in scripts that have none. Far quicker to find than words."""
    if not any(end in text for end in _CLAUSE_ENDS):
        texts = text.split()
        starts = _starts(texts, len(text) - len(text.lstrip()))
        if starts.pop() - 1 == len(text.rstrip()):  # so there was one character between each two
            return Units(texts, starts)
    return _units(_CHUNK.split(text))


def words(text: str) -> Units:
    """Words and punctuation marks. `17.50`, `09:05` and `don't` are one word each."""
    return _units(_word_splitter()(text))


@cache
def _word_splitter() -> Callable[[str], list[str]]:
    return regex.compile(_WORD).split


def _starts(texts: list[str], first: int) -> list[int]:
    """Of each text and of one more, with one character between each two."""
    return list(accumulate(map(operator.add, map(len, texts), repeat(1)), initial=first))


def _units(parts: list[str]) -> Units:
    return Units(parts[1::2], list(accumulate(map(len, parts)))[:-1:2])
