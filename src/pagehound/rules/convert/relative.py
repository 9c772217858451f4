"""Dates told from today, such as `yesterday` and `3 days ago`.

The result is a day, not a moment: `2 hours ago` would give another moment at each check.
"""

import calendar
import re
from datetime import date, datetime, timedelta

lazy from dateparser.date import DateDataParser

from pagehound.rules.convert.locales import customs_of
from pagehound.rules.convert.text import Unconvertible, only

_DAYS = {"today": 0, "just now": 0, "yesterday": -1, "tomorrow": 1}
_DAYS |= {"day before yesterday": -2, "day after tomorrow": 2}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_UNIT = "year|yr|y|month|mo|week|wk|w|day|d|hour|hr|h|minute|min|m|second|sec|s"
_SPAN = rf"\b(\d{{1,4}}|an?|one) ?({_UNIT})s?\b"
_SPANS = rf"(?:{_SPAN}(?:,? and |,? )?){{1,3}}"
_RELATIVE = re.compile(rf"\b(?P<day>{'|'.join(_DAYS)})\b|(?<![\d.,-])(?P<past>{_SPANS})ago\b|\bin {_SPANS}")
_LONGEST_PHRASE = 60


def relative_date(text: str, locale: str | None, now: datetime) -> date | None:
    if days := [_english(found, now) for found in _RELATIVE.finditer(text.lower())]:
        return only(days, "date")
    language = customs_of(locale).language
    if language in (None, "en") or len(text) > _LONGEST_PHRASE:
        return None
    return _translated(text, language, now)


def _english(found: re.Match[str], now: datetime) -> date:
    if found["day"]:
        return now.date() + timedelta(days=_DAYS[found["day"]])
    months = seconds = 0
    for word, unit in re.findall(_SPAN, found[0]):
        count = (int(word) if word.isdigit() else 1) * (-1 if found["past"] else 1)
        if unit.startswith(("mo", "y")):
            months += count * (12 if unit[0] == "y" else 1)
        else:
            seconds += count * _SECONDS[unit[0]]
    year, month = divmod(now.year * 12 + now.month - 1 + months, 12)
    try:
        day = min(now.day, calendar.monthrange(year, month + 1)[1])
        return (now.replace(year, month + 1, day) + timedelta(seconds=seconds)).date()
    except ValueError, OverflowError:
        raise Unconvertible(f"there is no such date as {found[0]}") from None


def _translated(text: str, language: str, now: datetime) -> date | None:
    days = set()
    try:
        for side in ("past", "future"):  # a bare `3 Tage` is a span of time, and the two then differ
            parser = DateDataParser(
                languages=[language],
                settings={
                    "PARSERS": ["relative-time"],
                    "RELATIVE_BASE": now.replace(tzinfo=None),
                    "PREFER_DATES_FROM": side,
                },
            )
            moment = parser.get_date_data(text).date_obj
            days.add(moment.date() if moment else None)
    except ValueError, OverflowError:  # a language that it lacks, or a year out of range
        return None
    return days.pop() if len(days) == 1 else None
