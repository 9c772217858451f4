"""The `as:` conversions: text to a number, a price, a date or an absolute URL."""

from datetime import datetime
from typing import Literal

from pagehound.record import Value
from pagehound.rules.convert.locales import check_locale
from pagehound.rules.convert.numbers import to_number
from pagehound.rules.convert.prices import to_price
from pagehound.rules.convert.text import Unconvertible
lazy from pagehound.page.urls import resolve
lazy from pagehound.rules.convert.dates import to_date

__all__ = ["Conversion", "Unconvertible", "check_locale", "convert", "read_price"]

Conversion = Literal["number", "price", "date", "url"]


def convert(text: str, to: Conversion, *, locale: str | None, base_url: str | None, now: datetime) -> Value:
    """The one value that the text holds. `locale` only settles what the text leaves open, and may be junk."""
    if to == "number":
        return to_number(text, locale)
    if to == "price":
        return to_price(text, locale)
    if to == "date":
        return to_date(text, locale, now)
    return _to_url(text, base_url)


def read_price(text: str, locale: str | None = None) -> float | None:
    """The price in a text, or None if it holds none or several."""
    try:
        return to_price(text, locale)
    except Unconvertible:
        return None


def _to_url(text: str, base_url: str | None) -> str:
    if not text.strip():
        raise Unconvertible("the link is empty")
    if url := resolve(text.strip(), base_url):
        return url
    if resolve(text.strip(), "https://example.org/"):
        raise Unconvertible("the link is relative, and the page has no URL to resolve it against")
    raise Unconvertible("not a valid URL")
