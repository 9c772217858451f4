"""A value as a user typed it, and the conversion that makes a page's text into that value."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from pagehound.page import Page
from pagehound.rules.convert import Unconvertible, convert, read_price
from pagehound.rules.spec import Conversion
from pagehound.suggest.naming import words_of
from pagehound.suggest.texts import MOST_CHUNKS, chunks_of, squash

_MONEY_WORDS = frozenset(("price", "prices", "cost", "amount", "total", "fee", "rent", "preis", "prix", "precio"))
SIGN = "[$¢-¥₠-₿]"
_FIGURE = re.compile(rf"(?:[A-Z]{{0,3}}{SIGN} ?)?-?\d[\d.,' ]{{0,20}}{SIGN}?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")


class Match(NamedTuple):
    conversion: Conversion | None
    cost: float


class TypedValue:
    def __init__(self, name: str, text: str, page: Page) -> None:
        self.name = name
        self.text = text = text.strip()
        self.squashed = squash(text)
        self._page = page
        self.is_date = bool(_ISO_DATE.fullmatch(text))
        is_figure = _FIGURE.fullmatch(text) and not re.match(r"0\d", text)
        self.number = read_price(text) if is_figure else None
        self._is_bare = bool(re.fullmatch(r"[-\d.,' ]+", text))
        self.is_money = (bool(is_figure) and not self._is_bare) or not _MONEY_WORDS.isdisjoint(words_of(name))

    def match(self, raw: str, *, is_link: bool = False) -> Match | None:
        """How the whole of this text or attribute gives the value, if it does."""
        if is_link:
            return self._link_match(raw)
        if squash(raw) == self.squashed:
            wants_number = self.number is not None and self._is_bare and self.is_money
            return Match("price" if wants_number and self._read(raw, "price") == self.number else None, 0)
        if self.number is not None and len(raw) <= 60:
            return self._number_match(raw)
        if self.is_date and len(raw) <= 80 and str(self._read(raw, "date")).startswith(self.text.replace(" ", "T")):
            return Match("date", 0.5)
        return None

    def _link_match(self, raw: str) -> Match | None:
        if "://" in self.text:
            link = self._read(raw, "url")
            if link and link == self._read(self.text, "url"):
                return Match("url", 0)
        if raw.strip() == self.text:
            return Match(None, 0)
        if self.number is None and re.search(r"\w[./]\w", self.text) and self.text in raw:
            return Match("url" if self._read(raw, "url") else None, 3)
        return None

    def _number_match(self, raw: str) -> Match | None:
        """The more words stand around a number, the less it looks like the one that was meant."""
        has_sign = bool(re.search(rf"{SIGN}|\b[A-Z]{{3}}\b", raw))
        cost = 0.3 + max(0, sum(map(str.isalpha, raw)) - 4) / 6
        for conversion in ("price", "number") if self.is_money or has_sign else ("number", "price"):
            if self._read(raw, conversion) == self.number:
                return Match(conversion, cost)
        return None

    def _read(self, raw: str, to: Conversion) -> object:
        page = self._page
        try:
            return convert(raw, to, locale=page.language, base_url=page.base_url, now=datetime.now(UTC))
        except Unconvertible:
            return None

    def is_in(self, extracted: object) -> bool:
        """Whether a rule's value is this one, or is a text that holds it."""
        if isinstance(extracted, list):
            return any(map(self.is_in, extracted))
        if extracted is None:
            return False
        text = str(extracted)
        if isinstance(extracted, int | float) and self.number is not None:
            return extracted == self.number
        if self.is_date and text.startswith(self.text.replace(" ", "T")):
            return True
        squashed = squash(text)
        if self.squashed in squashed or text == self._read(self.text, "url"):
            return True
        chunks = chunks_of(self.squashed)
        return bool(chunks) and sum(chunk in squashed for chunk in chunks) >= MOST_CHUNKS * len(chunks)
