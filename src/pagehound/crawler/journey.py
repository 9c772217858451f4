"""One URL's way to its page. Scope, robots.txt and the address rule apply to every hop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from pagehound.crawler.frontier import Entry, Frontier
from pagehound.crawler.links import LinkRule
from pagehound.crawler.robots import Policy, Robots
from pagehound.crawler.scope import Globs, host_of, key_of, site_of
from pagehound.crawler.settings import Course
from pagehound.errors import PageError
from pagehound.fetch import redirects
from pagehound.fetch.messages import Request, Response
from pagehound.fetch.target import parse_target
from pagehound.pipeline.job import Job
from pagehound.rules.scope import Progress

if TYPE_CHECKING:  # a dataclass would resolve a lazy import, in every worker
    from pagehound.pipeline.pool import Pool

JobFor = Callable[[Entry, Request, LinkRule], Job]
"""The job for a page. It may add validators to the request. Its work gets every response but a redirect."""
_NOTED_DELAY = 5


class Visit(Struct):
    """What became of one URL. It has a `result`, an `error` or `redirects`, unless it is on another site."""

    entry: Entry
    response: Response | None = None
    """Without its body."""
    result: Any = None
    error: PageError | None = None
    redirects: tuple[str, ...] = ()
    """The URLs that it led to, as far as they were followed, and the first that was not."""
    external: bool = False

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else self.error.status if self.error else None

    @property
    def failed(self) -> bool:
        return self.error is not None or (self.status or 0) >= 400


@dataclass
class Site:
    """What all journeys of a crawl share."""

    pool: Pool
    course: Course
    frontier: Frontier
    robots: Robots
    globs: Globs
    job_for: JobFor
    stopped: bool = False

    @property
    def hosts(self) -> tuple[str, ...] | None:
        """None while the start URL is on its way, and for a list."""
        home = self.frontier.standing.home
        return site_of(home) if home else None

    def is_external(self, url: str) -> bool:
        return (hosts := self.hosts) is not None and host_of(url) not in hosts

    @property
    def is_starting(self) -> bool:
        return self.frontier.standing.home is None and not self.course.listed

    def follows_redirect(self, url: str) -> bool:
        if self.is_external(url):
            return self.course.settings.check_external and self.globs.allow(url, only_excludes=True)
        return self.is_starting or self.globs.allow(url)

    def has_reached(self, hop: Entry, start: Entry) -> bool:
        """Whether a redirect's target is a page in its own right, by a way that is no longer."""
        return hop.key != start.key and self.frontier.depths.get(hop.key, hop.depth + 1) <= hop.depth

    def link_rule(self, url: str) -> LinkRule:
        if self.course.listed:
            return LinkRule(())
        settings = self.course.settings
        return LinkRule(None if settings.check_external else self.hosts or site_of(url), settings.next)


class Journey:
    def __init__(self, site: Site, entry: Entry, then: Callable[[], None]) -> None:
        self._site = site
        self._then = then
        self._pauses = 0
        self.entry = entry
        self.hops = [entry]
        self.first: Response | None = None
        self.last: Visit | None = None
        """The visit of the last hop, unless that was not to be fetched."""
        self.broken: PageError | None = None
        """What is wrong with the redirects themselves."""
        self.done = False

    def set_out(self) -> None:
        course, entry = self._site.course, self.entry
        target = parse_target(entry.url)
        if target is None:
            self._end(Visit(entry, error=PageError("url", "the link is not a valid URL; correct it in its page")))
            return
        self.hops[0] = replace(entry, url=target.url)
        origin, session = entry.url if course.listed else course.url, self._site.frontier.standing.session
        self._ask(Request(target.url, course.options, origin=origin, from_public=entry.public, session=session))

    def _ask(self, request: Request) -> None:
        url = self.hops[-1].url
        origin = f"{url.partition(':')[0]}://{host_of(url)}"
        self._site.robots.obeyed(origin, request, lambda policy: self._fetch(request, policy))

    def _fetch(self, request: Request, policy: Policy) -> None:
        site, hop = self._site, self.hops[-1]
        if site.stopped:
            return
        if policy.error:
            self._end(Visit(hop, error=policy.error, external=site.is_external(hop.url)))
        elif policy.allows(hop.url):
            self._submit(request, policy)
        elif hop.depth == 0:
            message = "robots.txt does not allow this URL; on your own site, use --ignore-robots"
            self._end(Visit(hop, error=PageError("robots", message)))
        else:
            self._end(None)

    def _submit(self, request: Request, policy: Policy) -> None:
        site, hop, options = self._site, self.hops[-1], policy.options
        if options.delay >= _NOTED_DELAY and options.delay > site.course.options.delay:
            site.frontier.standing.note(f"robots.txt of {request.host} asks for {options.delay:g} s between pages")
        if hop.depth == 0:  # a method and a body are meant for the URL that the user named
            options = replace(site.course.options, delay=options.delay)
        if external := site.is_external(hop.url):
            job = Job(_nothing, request=replace(request, options=replace(options, render=False), pages_only=True))
        else:
            own = replace(request, options=options, follow=False, pages_only=True)
            job = site.job_for(hop, own, site.link_rule(hop.url))
        wrapped = Job(_arrive, (job.work, job.arguments), job.request, patient=True)
        site.pool.submit(wrapped, lambda answer: self._answered(request, external, answer))

    def _answered(self, request: Request, external: bool, answer: tuple[Response, Any] | PageError) -> None:
        if self._site.stopped:
            return
        if isinstance(answer, PageError):
            self._end(Visit(self.hops[-1], error=answer, external=external))
            return
        response, result = answer
        if response.location is not None:
            self._follow(request, response, response.location)
        elif self._is_long_pause(response):
            self._pauses += 1
            self._site.frontier.standing.note(f"{request.host} asked for a pause of {response.pause:.0f} s")
            self._ask(request)
        elif isinstance(result, PageError):
            self._end(Visit(self.hops[-1], response, error=result))
        else:
            self._end(Visit(self.hops[-1], response, result, external=external))

    def _is_long_pause(self, response: Response) -> bool:
        """The fetcher has tried again after a pause that fits in the page's time. A crawl can wait for longer."""
        options = self._site.course.options
        too_long = response.pause > 0 and response.pause + response.elapsed >= options.timeout
        return response.status in (429, 503) and too_long and self._pauses < options.retries

    def _follow(self, request: Request, response: Response, location: str) -> None:
        site = self._site
        self.first = self.first or response
        try:
            onward = redirects.follow(request, response, location).request
        except PageError as error:
            self.broken = error
            self._end(None)
            return
        target = parse_target(location)
        assert target  # or else `follow` would have refused it
        url = target.url.partition("#")[0]
        self.hops.append(hop := Entry(url, key_of(url), self.entry.depth, onward.from_public))
        if site.follows_redirect(url) and not site.has_reached(hop, self.entry):
            self._ask(replace(onward, url=url))
        else:
            self._end(None)

    def _end(self, last: Visit | None) -> None:
        self.last, self.done = last, True
        self._then()


def _arrive(
    response: Response, work: Callable[..., Any], arguments: tuple[Any, ...], progress: Progress
) -> tuple[Response, Any]:
    try:
        result = None if response.location is not None else work(response, *arguments, progress)
    except PageError as error:
        result = error
    return replace(response, body=b""), result


def _nothing(response: Response, progress: Progress) -> None:
    """Another site's page is asked for only to learn its status."""
