"""Whether a failed attempt is made again, and when."""

import random
import time
lazy from email.utils import mktime_tz, parsedate_tz

from msgspec.structs import replace

from pagehound.fetch.messages import Again, Request

FIRST_WAIT = 0.5
MAX_WAIT = 30
MAX_PAUSE = 3600

_PASSING = frozenset({408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_NOT_ACTED_ON = (408, 429)
_SLOW_DOWN = (429, 503)
_NOT_IDEMPOTENT = ("POST", "PATCH")


class Setback(Exception):
    """A failure that may pass. `sent` is false when the server cannot have seen the request."""

    def __init__(self, kind: str, message: str, *, sent: bool = True) -> None:
        self.kind = kind
        self.message = message
        self.sent = sent


def after_setback(request: Request, setback: Setback, spent: float) -> Again | None:
    if setback.sent and request.method in _NOT_IDEMPOTENT:
        return None
    return _again(request, spent, _back_off(request), pause_host=False)


def after_status(request: Request, status: int, pause: float, spent: float) -> Again | None:
    if status not in _PASSING or (request.method in _NOT_IDEMPOTENT and status not in _NOT_ACTED_ON):
        return None
    return _again(request, spent, max(pause, _back_off(request)), status in _SLOW_DOWN or pause > 0)


def asked_pause(retry_after: str, date: str | None) -> float:
    """The seconds in a Retry-After header. A date is measured against the server's own, if it sent one."""
    if retry_after.isascii() and retry_after.replace(".", "", 1).isdigit():
        return min(float(retry_after), MAX_PAUSE)
    until = http_date(retry_after)
    return min(max(until - (http_date(date or "") or time.time()), 0), MAX_PAUSE) if until else 0


def http_date(text: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    except ValueError, OverflowError:
        return None


def _back_off(request: Request) -> float:
    """Jitter keeps pages that failed together from coming back together."""
    return min(FIRST_WAIT * 2.0**request.attempts, MAX_WAIT) * random.uniform(1, 1.25)


def _again(request: Request, spent: float, wait: float, pause_host: bool) -> Again | None:
    if request.attempts >= request.options.retries or spent + wait >= request.options.timeout:
        return None
    return Again(replace(request, attempts=request.attempts + 1, spent=spent + wait), wait, pause_host)
