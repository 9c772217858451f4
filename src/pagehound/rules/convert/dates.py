"""Dates and times as people write them. A part that the text leaves out is never filled in."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone

from pagehound.rules.convert.locales import customs_of, month_names
from pagehound.rules.convert.relative import relative_date
from pagehound.rules.convert.text import Unconvertible, only, plain

_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {name[:cut]: number for number, name in enumerate(_ENGLISH.split(), 1) for cut in (3, 4, None)}
# Tried after the page's own, which is often declared wrongly. No name means two months among them.
_OTHER_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "ru")

_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_MONTH = r"(?P<m>[^\W\d_][^\s\d.,/-]{1,14})"
_NAMED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d:]){_DAY}[. /-]{{0,2}}(?:de |of |d')?{_MONTH}[., /-]{{0,3}}(?:del? )?(?P<y>\d{{4}})(?!\d)",
        rf"(?<![^\W\d]){_MONTH}[. /-]{{0,2}}{_DAY}[., /-]{{1,3}}(?P<y>\d{{4}})(?!\d)",
        rf"(?<!\d)(?P<y>\d{{4}})[. /-]{{1,2}}{_MONTH}[. /-]{{1,2}}{_DAY}(?![\d:])",
        rf"(?<![\d:-]){_DAY}-{_MONTH}-(?P<y>\d\d)(?![\d:])",
        rf"^{_DAY} {_MONTH} '?(?P<y>\d\d)(?=$|,? \d\d?:)",
        rf"(?<![^\W\d]){_MONTH} {_DAY} \d\d:\d\d:\d\d (?:\S{{3,5}} )?(?P<y>\d{{4}})(?!\d)",
    )
)
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})(?:[-/]|\. ?| ?[年년] ?)(\d\d?)(?:[-/]|\. ?| ?[月월] ?)(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:]|\2\d)")
_RANGE_START = re.compile(rf"(?<![\w:.#])\d\d?\.?(?:[-–]| to | bis | (?:{'|'.join(_MONTHS)}) [-–] )$", re.I)
_YEARLESS = re.compile(rf"\b(?:{'|'.join(_MONTHS)})\.? \d|\d (?:{'|'.join(_MONTHS)})\b", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d[\d:.,]*(?:Z|[-+][\d:]+)?|\d{8}T\d{4,6}(?:Z|[-+]\d{4})?")
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_TIME = re.compile(
    r"(?P<half_first>[上下]午|午[前後]|오[전후])? ?(?<![\d:+.])(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)"
    r"|(?:\.(?P<dotted>\d\d))?(?= ?(?i:[ap]\.?m\b|uhr\b)))"
    r" ?(?i:(?P<half>[ap])\.? ?m\b\.?)?"
    rf" ?(?P<zone>(?:{'|'.join(_ZONES)})\b)?"
    r"(?P<offset>(?(zone)[-+]\d\d?(?::?\d\d)?|(?:\+\d\d:?\d\d|-\d{4}|(?(second)-\d\d:\d\d|(?!))))(?![\d:]))?"
)


def to_date(text: str, locale: str | None, now: datetime | None) -> str:
    """ISO 8601, with a time and an offset only if the text has them. With no `now`, no date is relative."""
    text = plain(text)
    if exact := _machine_date(text):
        return exact
    days = [day.isoformat() for day in _written_dates(text, locale)]
    if not days and now and not _YEARLESS.search(text) and (day := relative_date(text, locale, now)):
        days = [day.isoformat()]
    if not days:
        raise Unconvertible("no date with a day, a month and a year in the text")
    day_text = only(days, "date")
    times = {clock.isoformat() for found in _TIME.finditer(text) if (clock := _time(found))}
    return f"{day_text}T{times.pop()}" if len(times) == 1 else day_text


def _machine_date(text: str) -> str | None:
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC).isoformat()
    try:
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text).isoformat()
        if re.fullmatch(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}", text):
            return date.fromisoformat(text).isoformat()
    except ValueError:
        raise Unconvertible("there is no such date or time") from None
    return None


def _written_dates(text: str, locale: str | None) -> Iterator[date]:
    for found in _YEAR_FIRST.finditer(text):
        yield _existing(found[0], _date(found[1], int(found[2]), found[3]))
    for found in _YEAR_LAST.finditer(_YEAR_FIRST.sub(" ", text)):
        yield _numeric_date(found, locale)
    for pattern in _NAMED:
        named = [(found, month) for found in pattern.finditer(text) if (month := _month(found["m"], locale))]
        for found, month in named:
            if _RANGE_START.search(text[: found.start()]):
                raise Unconvertible("the text is a range of dates; select only one of them")
            yield _existing(found[0], _date(found["y"], month, found["d"]))
            text = text.replace(found[0], " ")


def _numeric_date(found: re.Match[str], locale: str | None) -> date:
    first, _, second, last = found.groups()
    customs = customs_of(locale)
    readings = {"dmy": _date(last, int(second), first), "mdy": _date(last, int(first), second)}
    if len(first) == len(last) == 2 and (customs.order == "ymd" or not customs.language):
        readings["ymd"] = _date(first, int(second), last)
    if usual := readings.get(customs.order or ""):
        return usual
    possible = sorted({day for day in readings.values() if day})
    if len(possible) > 1:
        either = " or ".join(day.isoformat() for day in possible)
        raise Unconvertible(f"{found[0]} may be {either}; set `locale:`, such as en-GB or en-US")
    return _existing(found[0], possible[0] if possible else None)


def _month(word: str, locale: str | None) -> int | None:
    word = word.lower()
    if word in _MONTHS:
        return _MONTHS[word]
    for language in (customs_of(locale).language, *_OTHER_LANGUAGES):
        if language and (number := month_names(language).get(word)):
            return number
    return None


def _date(year: str, month: int, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= 69 else 2000  # as POSIX reads it
    elif not 1500 <= number <= 2400:  # a year of the Persian or Buddhist calendar, or no year at all
        return None
    try:
        return date(number, month, int(day))
    except ValueError:
        return None


def _existing(text: str, day: date | None) -> date:
    if day is None:
        raise Unconvertible(f"there is no such date as {text}")
    return day


def _time(found: re.Match[str]) -> time | None:
    hour = int(found["hour"])
    half = found["half"] or found["half_first"]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "P", "下午", "午後", "오후") else 0)
    try:
        minute = int(found["minute"] or found["dotted"] or 0)
        return time(hour, minute, int(found["second"] or 0), tzinfo=_zone(found["zone"], found["offset"]))
    except ValueError:
        return None


def _zone(name: str | None, offset: str | None) -> timezone | None:
    if not offset:
        return timezone(timedelta(hours=_ZONES[name])) if name else None
    digits = offset[1:].replace(":", "")
    hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if offset[0] == "-" else 1))
