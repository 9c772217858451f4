"""Numbers as people write them."""

import re
from decimal import Decimal

from pagehound.rules.convert.locales import customs_of
from pagehound.rules.convert.text import Unconvertible, only, plain

DIGITS = r"(?:\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)*|\d+(?:[.,']\d+)*|(?<![\w.,])\.\d+)"
MINUS = r"(?<![\w%.,-])[-–]"
_POWERS = {
    3: "thousand tsd тыс 千",
    4: "万 萬 만",
    5: "lakh lakhs lac",
    6: "million millions millionen millones milioni miljoen mio mln млн triệu juta",
    7: "crore crores",
    8: "亿 億 억",
    9: "billion bn milliard milliards milliarden mrd млрд",
    12: "trillion",
}
_POWER_OF = {word: power for power, words in _POWERS.items() for word in words.split()}
_POWER_OF |= {"k": 3, "m": 6, "b": 9}
# One letter counts only right after the digits: `5 K` and `5 M` are units.
_WORDS = " ".join(_POWERS.values()).split()
SCALE = rf"(?:[kKMB]| ?(?:{'|'.join((*_WORDS, *map(str.title, _WORDS)))}))(?![A-Za-zÀ-ӿ])"

_NUMBER = re.compile(rf"(?P<minus>{MINUS}[$€£¥]?)?(?P<digits>{DIGITS})(?P<scale>{SCALE})?")
_SCIENTIFIC = re.compile(r"[-+]?\d{1,20}(?:\.\d{1,20})?[eE][-+]?\d{1,2}")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([., '])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_MOST_DIGITS = 40


def to_number(text: str, locale: str | None) -> int | float:
    text = plain(text)
    if _SCIENTIFIC.fullmatch(text):
        return float(text)
    if _FRACTION.search(text):
        raise Unconvertible("a fraction such as ½ is not read as a number")
    number = only((_number(found, locale) for found in _NUMBER.finditer(text)), "number")
    return float(number) if "." in f"{number:f}" else int(number)


def _number(found: re.Match[str], locale: str | None) -> Decimal:
    mark = doubtful_mark(found["digits"])
    decimal = customs_of(locale).decimal if mark else None
    if mark == "." and decimal is None and found[0] != found.string:
        raise either_way(found["digits"])
    number = scaled(value_of(found["digits"], grouping=mark != (decimal or ".")), found["scale"])
    return number.copy_negate() if found["minus"] and number else number


def doubtful_mark(digits: str) -> str | None:
    """The mark in `1.199` or `1,199`, which may set off either thousands or decimals."""
    found = _EITHER_WAY.fullmatch(digits)
    return found[1] if found else None


def either_way(digits: str) -> Unconvertible:
    readings = f"{value_of(digits, grouping=True)} or {value_of(digits, grouping=False)}"
    return Unconvertible(f"{digits} may be {readings}; set `locale:`, such as de or en-US")


def value_of(digits: str, *, grouping: bool) -> Decimal:
    """What a match of DIGITS stands for. `grouping` says that a doubtful mark sets off thousands."""
    if len(digits) > _MOST_DIGITS:
        raise Unconvertible(f"the number has more than {_MOST_DIGITS} digits")
    if digits.isdigit():
        return Decimal(digits)
    if _GROUPED.fullmatch(digits) and (grouping or not doubtful_mark(digits)):
        return Decimal(re.sub(r"\D", "", digits))
    cut = max(digits.rfind("."), digits.rfind(","))
    whole, decimals = digits[:cut] or "0", digits[cut + 1 :]
    well_grouped = whole.isdigit() or (_GROUPED.fullmatch(whole) and digits[cut] not in whole)
    if not well_grouped or not decimals.isdigit():
        raise Unconvertible(f"{digits} is not a well-formed number")
    return Decimal(re.sub(r"\D", "", whole) + "." + decimals)


def scaled(number: Decimal, scale: str | None) -> Decimal:
    """A number times the `k` or `million` that follows it."""
    return number.scaleb(_POWER_OF[scale.strip().lower()]).normalize() if scale else number
