"""Each origin's robots.txt, as RFC 9309 reads it."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace
lazy from protego import Protego

from pagehound.crawler.settings import Course
from pagehound.errors import PageError
from pagehound.fetch.messages import Request, Response, status_error
from pagehound.fetch.options import MAX_SECONDS, FetchOptions
from pagehound.pipeline.job import Job
from pagehound.rules.scope import Progress
lazy from pagehound.pipeline.pool import Pool

AGENT = "Pagehound"
MAX_BYTES = 512_000
_MAX_ORIGINS = 1000
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(\xbb\xbf?)?")


class Policy(Struct):
    """What one origin allows."""

    options: FetchOptions
    """For a plain GET of a page, with the Crawl-delay."""
    allows: Callable[[str], bool] = bool
    sitemaps: tuple[str, ...] = ()
    error: PageError | None = None
    """Why the file could not be read, in which case nothing may be fetched."""


class Robots:
    def __init__(self, pool: Pool, course: Course) -> None:
        self._pool = pool
        self._course = course
        self._options = replace(course.options, method=None, body=None)
        names = (value for name, value in course.options.headers.items() if name.lower() == "user-agent")
        self._agent = " ".join([*names, AGENT])
        self._policies: dict[str, Policy] = {}
        self._waiting: dict[str, list[Callable[[Policy], None]]] = {}

    def obeyed(self, origin: str, request: Request, then: Callable[[Policy], None]) -> None:
        """The policy that a page's request is under."""
        if self._course.settings.ignore_robots:
            then(Policy(self._options))
        else:
            self.read(origin, request, then)

    def read(self, origin: str, request: Request, then: Callable[[Policy], None]) -> None:
        """The file is fetched once, with no more rights than `request` has."""
        if policy := self._policies.get(origin):
            then(policy)
        elif origin in self._waiting:
            self._waiting[origin].append(then)
        else:
            self._waiting[origin] = [then]
            options = replace(self._options, render=False, max_bytes=FetchOptions().max_bytes, max_redirects=10)
            own = Request(f"{origin}/robots.txt", options, origin=request.origin, from_public=request.from_public)
            self._pool.submit(Job(_text, request=own, patient=True), lambda text: self._arrived(origin, text))

    def _arrived(self, origin: str, text: str | PageError) -> None:
        if len(self._policies) >= _MAX_ORIGINS:
            del self._policies[next(iter(self._policies))]
        self._policies[origin] = policy = self._policy(text)
        for then in self._waiting.pop(origin):
            then(policy)

    def _policy(self, text: str | PageError) -> Policy:
        if isinstance(text, PageError) and text.kind != "redirect":
            return Policy(self._options, error=_unreachable(text))
        if isinstance(text, PageError) or not text:
            return Policy(self._options)
        rules = Protego.parse(text)
        delay = min(max(rules.crawl_delay(self._agent) or 0, self._options.delay), MAX_SECONDS)
        options = replace(self._options, delay=delay)
        return Policy(options, lambda url: rules.can_fetch(url, self._agent), tuple(rules.sitemaps))


def _unreachable(error: PageError) -> PageError:
    if error.kind not in ("http", "too_large", "protocol", "timeout"):  # the page would fail in the same way
        return error
    message = f"not fetched, since robots.txt cannot be read (on your own site, use --ignore-robots): {error}"
    return PageError("robots", message)


def _text(response: Response, progress: Progress) -> str:
    if response.status >= 500 or response.status == 429:
        raise status_error(response)
    body = response.body if response.status < 300 else b""
    if len(body) > MAX_BYTES:
        body = body[:MAX_BYTES].rpartition(b"\n")[0]
    return _BYTE_ORDER_MARK.sub(b"", body).decode("utf-8", "replace")
