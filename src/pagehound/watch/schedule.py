"""When a watch is next due. Times are seconds since the epoch, and nothing here reads a clock."""

import math
import re
from datetime import datetime, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import xxhash
lazy import tzlocal
lazy from cronsim import CronSim, CronSimError

from pagehound.config.typed import nearest
from pagehound.errors import ConfigError, under
from pagehound.watch.hours import ActiveHours

_DAY = 86_400
_UNITS = {
    name: seconds
    for names, seconds in (
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours hourly", 3600),
        ("d day days daily", _DAY),
        ("w week weeks weekly", 7 * _DAY),
        ("mo month months monthly", 30 * _DAY),
        ("y year years yearly", 365 * _DAY),
    )
    for name in names.split()
}
_TERM = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+),? ?")
_CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_LONGEST = 100 * 365 * _DAY
_CRON_TRIES = 1000


def parse_duration(text: str) -> float:
    """The seconds in `90s`, `1h30m`, `2 days` or `daily`."""
    tidy = " ".join(text.lower().split())
    if tidy in _UNITS and len(tidy) > 2:
        return float(_UNITS[tidy])
    terms = _TERM.findall(tidy)
    if not terms or _TERM.sub("", tidy) or any(unit not in _UNITS for _, unit in terms):
        raise ConfigError(f"{text!r} is not a length of time; give it a unit, as in 90s, 30m, 1h30m or 2 days")
    seconds: float = sum(float(count) * _UNITS[unit] for count, unit in terms)
    if seconds > _LONGEST:
        raise ConfigError(f"{text!r} is longer than the limit of 100 years")
    return seconds


class Schedule:
    def __init__(
        self, every: str, *, timezone: str | None = None, active: str | None = None, jitter: str | None = None
    ) -> None:
        self._named_zone = _zone_named(timezone) if timezone else None
        self._hours = ActiveHours(active, self.zone) if active else None
        with under("jitter"):
            self._jitter = parse_duration(jitter) if jitter and jitter != "0" else 0.0
        every = _CRON_NAMES.get(every.strip().lower(), every)
        is_cron = "*" in every or (len(every.split()) >= 5 and not _TERM.match(every.lower().strip()))
        self._cron = every if is_cron else None
        with under("every"):
            self._interval = 0.0 if is_cron else parse_duration(every)
            if self._cron:
                self._next_occurrence(self._cron, 0)
            elif not self._interval:
                raise ConfigError("must be longer than zero")

    @cached_property
    def zone(self) -> tzinfo:
        if self._named_zone:
            return self._named_zone
        try:
            return tzlocal.get_localzone()
        except ZoneInfoNotFoundError, ValueError:
            raise ConfigError("this computer's is not known; name one, such as Europe/Berlin", "timezone") from None

    def is_active(self, moment: float) -> bool:
        return self._hours is None or self._hours.include(moment)

    def next_due(self, name: str, after: float) -> float:
        """When the watch is due, given the time at which its last check started."""
        due = self._next_occurrence(self._cron, after) if self._cron else self._next_slot(name, after)
        delayed = due + self._jitter * _fraction(f"{name} {due:.0f}") if self._jitter else due
        return delayed if self.is_active(delayed) else due

    def _next_slot(self, name: str, after: float) -> float:
        """Each name has its own slots, one interval apart. A check that was off them returns in steps."""
        interval, phase = self._interval, _fraction(name)
        # The millisecond keeps a rounding error from making a punctual check a whole interval late.
        late = (after - phase * interval + 0.001) % interval - 0.001
        longest_step = max(interval / 4, min(interval / 2, 30))
        due = after + interval - (late / math.ceil(late / longest_step) if late > 0 else 0)
        if self._hours is None or self._hours.include(due):
            return due
        return self._hours.next_opening(due) + phase * min(interval, 59)

    def _next_occurrence(self, cron: str, after: float) -> float:
        for _ in range(_CRON_TRIES):
            due = _next_match(cron, after, self.zone)
            if self._hours is None or self._hours.include(due):
                return due
            after = self._hours.next_opening(due) - 1
        raise ConfigError(f"{cron!r} never falls within the `active` hours")


def _next_match(cron: str, after: float, zone: tzinfo) -> float:
    try:
        moments = (match.timestamp() for match in CronSim(cron, datetime.fromtimestamp(after, zone)))
        # In the hour that repeats when the clocks go back, the first match may lie in the past.
        due = next((moment for moment in moments if moment > after), None)
    except CronSimError as error:
        fields = "its fields are minute, hour, day of month, month and day of week"
        raise ConfigError(f"{cron!r} is not a cron expression ({str(error).lower()}); {fields}") from None
    if due is None:
        raise ConfigError(f"{cron!r} matches no date")
    return due


def _fraction(text: str) -> float:
    """A number from 0 up to 1 that is the same in every process."""
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace")) / 2**64


def _zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        names = sorted(available_timezones())
        same = [known for known in names if f"/{known.lower()}".endswith(f"/{name.lower().replace(' ', '_')}")]
        fix = f"did you mean {same[0]!r}?" if same else nearest(name, names)
        if fix.startswith("choose"):
            fix = "use a name such as Europe/Berlin or UTC"
        raise ConfigError(f"{name!r} is not a time zone; {fix}", "timezone") from None
