"""The hours of the week in which a watch runs, such as `Mon-Fri 09:00-17:30`."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo

from pagehound.errors import ConfigError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAMED = {"weekdays": "mon-fri", "weekends": "sat-sun", "daily": "mon-sun"}
_DAY = 24 * 60
_WEEK = 7 * _DAY
_CLOCK = r"(\d\d?)(?::([0-5]\d))?"
_RANGE = re.compile(f"{_CLOCK}-{_CLOCK}")


class ActiveHours:
    """Windows in wall-clock time. One that ends before it starts runs overnight, into the next day."""

    def __init__(self, text: str, zone: tzinfo) -> None:
        self._zone = zone
        tidy = re.sub(r" ?[-–] ?", "-", " ".join(text.lower().split()))
        self._windows = sorted({window for part in tidy.strip(";").split(";") for window in _windows(part)})

    def include(self, moment: float) -> bool:
        local = datetime.fromtimestamp(moment, self._zone)
        minute = local.weekday() * _DAY + local.hour * 60 + local.minute
        return any((minute - start) % _WEEK < length for start, length in self._windows)

    def next_opening(self, after: float) -> float:
        """The start of the first window after a moment that lies in none."""
        local = datetime.fromtimestamp(after, self._zone)
        monday = datetime.combine(local.date() - timedelta(days=local.weekday()), time(), self._zone)
        # When the clocks change, a window may start twice (`fold`) or not at all (so look two weeks ahead).
        openings = (
            (monday + timedelta(weeks=week, minutes=start)).replace(fold=fold).timestamp()
            for week in range(3)
            for start, _ in self._windows
            for fold in (0, 1)
        )
        return next(moment for moment in sorted(openings) if moment > after and self.include(moment))


def _windows(part: str) -> Iterator[tuple[int, int]]:
    """Each window's first minute of the week, and its length."""
    words = part.replace(",", " ").split()
    if not words:
        raise _refusal(part)
    ranges = [_minutes(word) for word in words if word[0].isdigit()]
    days = [day for word in words if not word[0].isdigit() for day in _days(word)]
    if days and ranges and re.search(r"\d.*[a-z].*\d|[a-z].*\d.*[a-z]", part):
        raise ConfigError("put a semicolon between days that have different hours", "active")
    for day in days or range(7):
        for start, length in ranges or [(0, _DAY)]:
            yield day * _DAY + start, length


def _minutes(word: str) -> tuple[int, int]:
    if not (found := _RANGE.fullmatch(word)):
        raise _refusal(word)
    start, end = (int(found[hour]) * 60 + int(found[hour + 1] or 0) for hour in (1, 3))
    if start >= _DAY or end > _DAY or start == end:
        raise _refusal(word)
    return start, (end - start) % _DAY or _DAY


def _days(word: str) -> list[int]:
    names = _NAMED.get(word, word).split("-")
    ends = [index for name in names for index, day in enumerate(_DAYS) if name[2:] and day.startswith(name)]
    if len(ends) != len(names) or len(ends) > 2:
        raise _refusal(word)
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]


def _refusal(word: str) -> ConfigError:
    return ConfigError(f"cannot read {word!r}; write days and 24-hour times, as in Mon-Fri 09:00-17:30", "active")
