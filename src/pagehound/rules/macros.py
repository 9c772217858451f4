"""Date macros, such as `%YYYY` and `%LastDD`, for patterns, messages and file names."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Self

import msgspec

# Not strftime's names, which follow the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_FORMS: dict[str, Callable[[datetime], str]] = {
    "Y": lambda time: f"{time.year}",
    "YY": lambda time: f"{time.year % 100:02}",
    "YYYY": lambda time: f"{time.year:04}",
    "M": lambda time: f"{time.month}",
    "MM": lambda time: f"{time.month:02}",
    "MMM": lambda time: _MONTHS[time.month - 1][:3],
    "MMMM": lambda time: _MONTHS[time.month - 1],
    "D": lambda time: f"{time.day}",
    "DD": lambda time: f"{time.day:02}",
    "W": lambda time: f"{time.isoweekday() % 7 + 1}",
    "WW": lambda time: f"{time.isoweekday() % 7 + 1:02}",
    "WWW": lambda time: _DAYS[time.weekday()][:3],
    "WWWW": lambda time: _DAYS[time.weekday()],
    "w": lambda time: f"{time.isoweekday()}",
    "ww": lambda time: f"{time.isoweekday():02}",
    "h": lambda time: f"{time.hour}",
    "hh": lambda time: f"{time.hour:02}",
    "m": lambda time: f"{time.minute}",
    "mm": lambda time: f"{time.minute:02}",
    "s": lambda time: f"{time.second}",
    "ss": lambda time: f"{time.second:02}",
}
_MACRO = re.compile(f"%%|%(Msg|Last)?({'|'.join(sorted(_FORMS, key=len, reverse=True))})")


class Times(msgspec.Struct, frozen=True):
    """The moments that macros stand for, each already in the zone in which it is shown."""

    fetched: datetime
    message: datetime
    last: datetime

    @classmethod
    def at(cls, moment: datetime) -> Self:
        """The times of a page that has no history."""
        return cls(moment, moment, moment)


def expand_dates(text: str, times: Times) -> str:
    """Fill in the date macros. `%%` is a percent sign, and so is a `%` that starts no macro."""
    moments = {None: times.fetched, "Msg": times.message, "Last": times.last}
    return _MACRO.sub(lambda macro: _FORMS[macro[2]](moments[macro[1]]) if macro[2] else "%", text)


def date_macros(text: str) -> list[str]:
    """The date macros of a text, as written."""
    return [macro[0] for macro in _MACRO.finditer(text) if macro[2]]
