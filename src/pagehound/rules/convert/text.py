"""What every conversion does first, and how it fails."""

import re
import unicodedata
from collections.abc import Iterable

from pagehound.errors import PagehoundError

LONGEST = 1000

_PLAIN_MARKS = str.maketrans(
    "٫٬，．：／－−‒’ʼ´％＄￥￡￦", ".',.:/---'''%$¥£₩", "\u00ad\u061c\u200b\u200e\u200f\u2060\ufeff"
)
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


class Unconvertible(PagehoundError):
    """Text that holds no value of the kind asked for, or more than one."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def plain(text: str) -> str:
    """The text with single spaces, and with other scripts' digits and punctuation as ASCII."""
    text = " ".join(text.split())
    if len(text) > LONGEST:
        raise Unconvertible(f"the text is longer than {LONGEST:,} characters; select a smaller part of the page")
    if text.isascii():
        return text
    text = _DIRECTION_MARKS.sub("", text.translate(_PLAIN_MARKS))
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), " ".join(text.split()))


def only[T](values: Iterable[T], noun: str) -> T:
    """The one value found, however often it is repeated."""
    different = list(dict.fromkeys(values))
    if not different:
        raise Unconvertible(f"no {noun} in the text")
    if len(different) > 1:
        first, second = different[:2]
        raise Unconvertible(f"more than one {noun} ({first} and {second}); select only one of them")
    return different[0]
