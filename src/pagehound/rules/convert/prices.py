"""Amounts of money in text."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from pagehound.rules.convert.currencies import CODE_OF, CURRENCY, IN_THOUSANDTHS
from pagehound.rules.convert.locales import customs_of
from pagehound.rules.convert.numbers import DIGITS, MINUS, SCALE, doubtful_mark, either_way, scaled, value_of
from pagehound.rules.convert.text import only, plain

_FREE = frozenset(("free", "gratis", "gratuit", "grátis", "kostenlos", "бесплатно", "無料", "免费"))
_SIMPLE = re.compile(r"[$€£]?(\d{1,15}(?:\.\d\d?)?)")
_DOLLARS_OR_PESOS = re.compile(r"(?<![A-Z])\$ ?([1-9]\d{0,2}\.\d{3})(?![.,]?\d)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RANGE = re.compile(r" ?(?:[-–—~]|to|bis|à) ?")


class Amount(Struct, frozen=True):
    value: float
    sign: str | None
    """The currency as it is written."""
    priced: bool
    """Whether it is written as money: with a currency, with cents, or as `19,-`."""
    start: int
    end: int


def to_price(text: str, locale: str | None) -> float:
    text = plain(text)
    if simple := _SIMPLE.fullmatch(text):
        return float(simple[1])
    if text.lower().rstrip("!") in _FREE:
        return 0.0
    if cents := re.fullmatch(r"(\d\d?(?:\.\d+)?) ?[¢p]", text):
        return float(f"{cents[1]}e-2")
    text = join_cents(text)
    if (dollars := _DOLLARS_OR_PESOS.search(text)) and customs_of(locale).decimal is None:
        raise either_way(dollars[1])
    amounts = list(amounts_in(text, locale))
    prices = [amount for amount in amounts if amount.priced]
    if len(prices) == 1:  # the other end of `$10-20` is a price too
        prices += [amount for amount in amounts if _is_range(text, prices[0], amount)]
    return only((amount.value for amount in prices or amounts), "price")


def join_cents(text: str) -> str:
    """Mend a price whose cents were set in an element of their own: `19€99`, `$19 99`, `19 ,99 €`."""
    text = re.sub(r"(?<=\d)[.,]?([⁰¹²³⁴-⁹]{2})", lambda cents: "." + cents[1].translate(_RAISED), text)
    found = re.fullmatch(r"(\D{0,5}?)(\d[\d.,' ]{0,12}?)(?: [.,] ?|[.,] | ?([€$£]) ?| )(\d\d)(\D{0,5})", text)
    if not found or not re.fullmatch(DIGITS, found[2]) or re.search(r"[.,]\d\d?$", found[2]):
        return text
    before, whole, between, cents, after = found.groups("")
    if not re.fullmatch(CURRENCY, (before + between + after).strip(" *")):
        return text
    return f"{before}{whole}{',' if '.' in whole else '.'}{cents}{between}{after}"


def amounts_in(text: str, locale: str | None) -> Iterator[Amount]:
    """Each number of a plain text, other than percentages, with the currency beside it."""
    for found in _amount_pattern().finditer(text):
        if found["percent"]:
            continue
        digits, sign = found["digits"], found["code"] or found["before"] or found["after"]
        number = value_of(digits, grouping=bool(found["dash"]) or _is_grouping(digits, sign, locale))
        value = float(scaled(number, found["scale"]))
        negative = value and (found["minus"] or found["inner_minus"])
        priced = bool(sign or found["dash"]) or digits[-3:-2] in (".", ",")
        yield Amount(-value if negative else value, sign, priced, found.start(), found.end())


@cache
def _amount_pattern() -> re.Pattern[str]:
    """A sign between two numbers goes to the one that it touches, else to the first."""
    return re.compile(
        rf"(?P<minus>{MINUS})?(?:(?P<before>{CURRENCY})(?:(?<=[^\W\d])\.)? ?(?:\$ ?)?(?P<inner_minus>-)?)?"
        rf"(?P<digits>{DIGITS})"
        rf"(?P<scale>{SCALE}|(?(before)m\b|(?!)))?(?P<dash>[.,:] ?[-–—]{{1,2}}(?!\d))?"
        rf"(?:(?P<percent> ?%)|(?(before) ?(?P<code>(?=[A-Z]{{3}}){CURRENCY})(?! ?\d)"
        rf"|(?! {CURRENCY}\d) ?(?P<after>{CURRENCY})))?"
    )


def _is_grouping(digits: str, sign: str | None, locale: str | None) -> bool:
    """Few prices have three decimals: `1.199` is over a thousand unless locale and currency both say no."""
    mark = doubtful_mark(digits)
    if mark is None:
        return True
    customs = customs_of(locale)
    code = CODE_OF.get(sign or "")
    if code in IN_THOUSANDTHS:
        return mark != (customs.decimal or ".")
    if mark == ",":
        return customs.decimal != "," or code in ("USD", "GBP", "INR", "JPY") or sign in ("$", "¥")
    if code in ("USD", "GBP", "CAD", "AUD", "CHF"):
        return customs.decimal == ","
    return customs.decimal != "." or sign not in (None, "$")


def _is_range(text: str, one: Amount, other: Amount) -> bool:
    return bool(_RANGE.fullmatch(text[min(one.end, other.end) : max(one.start, other.start)]))
