"""One pass over a watched site, known pages first, judging each page as it arrives."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import msgspec

from pagehound.config.secrets import scrub
from pagehound.crawler.frontier import Entry, Frontier, Reason
from pagehound.crawler.journey import Visit
from pagehound.crawler.links import LinkRule, Links
from pagehound.crawler.scope import key_of
from pagehound.crawler.settings import Course
from pagehound.crawler.sitemaps import Sitemap
from pagehound.crawler.traversal import Traversal
from pagehound.errors import PageError
from pagehound.fetch.messages import Request, status_error
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool
from pagehound.store.history import NewVersion
from pagehound.store.packing import pack, unpack
from pagehound.store.site_pages import SitePage
from pagehound.watch.judge import Finding, Occasion, judge, probe_for, validators
from pagehound.watch.memory import Memory
from pagehound.watch.report import packed_version
from pagehound.watch.site.observe import observe_in_site
from pagehound.watch.state import PageState
from pagehound.watch.steps import drive

_GONE = (404, 410)
_MOVED_FOR_GOOD = (301, 308)


@dataclass(slots=True)
class Seen:
    """What became of one URL."""

    url: str
    depth: int | None
    known: SitePage | None
    state: PageState
    links: bytes
    """Packed, as the store has them."""
    finding: Finding | None = None
    version: NewVersion | None = None
    error: PageError | None = None
    gone: str | None = None
    """Why, if the site itself says that the page is no more."""
    leads_to: tuple[str, ...] = ()


class _Frontier(Frontier):
    def __init__(self) -> None:
        super().__init__()
        self.forbidden: list[Entry] = []

    def set_aside(self, entry: Entry, reason: Reason) -> None:
        if reason == "robots":
            self.forbidden.append(entry)


class Survey:
    def __init__(self, occasion: Occasion, course: Course, memory: Memory, repaired: list[str], fresh: bool) -> None:
        self.stored_pages = memory.site_pages()
        self.known = {} if fresh else {key_of(url): page for url, page in self.stored_pages.items()}
        self.seen: dict[int, Seen] = {}
        self.frontier = _Frontier()
        self._occasion = occasion
        self._course = course
        self._memory = memory
        self._repaired = repaired
        self._in_sitemaps: set[int] = set()
        self._sitemap_failed = False
        self._unfinished = 1

    def start(self, pool: Pool, then: Callable[[None], None]) -> None:
        self._pool, self._then = pool, then
        self.frontier.begin([self._course.url])
        seeds = [(page.url, page.depth) for page in self.known.values() if page.depth != 0 and "${" not in page.url]
        Traversal(
            pool,
            self._course,
            self.frontier,
            self._job,
            self._visited,
            on_end=self._finish_one,
            on_sitemap=self._sitemap,
            seeds=seeds,
        ).advance()

    def reachable(self) -> set[int]:
        """The pages that links or sitemaps lead to. A page that failed counts with the links that it last had."""
        trust_sitemaps = self._in_sitemaps and not self._sitemap_failed
        roots = [
            key for key, page in self.seen.items() if page.depth == 0 or (page.depth is None and not trust_sitemaps)
        ]
        reached = {*roots, *self._in_sitemaps}
        waiting = deque(reached)
        while waiting:
            if page := self.seen.get(waiting.popleft()):
                new = {*_links(page.links).keys, *map(key_of, page.leads_to)} - reached
                reached |= new
                waiting += new
        return reached

    def _name(self, url: str) -> str:
        """All that is stored or told names a URL without the value of a `${NAME}`."""
        plan = self._occasion.plan
        return scrub(url, plan.watch.url) if plan.has_secret_url else url

    def _named(self, links: Links) -> Links:
        return Links.of(map(self._name, links.urls)) if self._occasion.plan.has_secret_url else links

    def _state(self, known: SitePage | None) -> PageState:
        state = msgspec.json.decode(known.state, type=PageState) if known else PageState()
        state.repaired = self._repaired
        return state

    def _job(self, entry: Entry, request: Request, rule: LinkRule) -> Job:
        state = self._state(self.known.get(key_of(self._name(entry.url))))
        probe = probe_for(self._occasion, state)
        if self._occasion.plan.has_secret_url:  # its stored links cannot be followed, so the page must be read
            probe.body = ""
        etag, date = validators(self._occasion, state, probe)
        is_pdf = entry.url.partition("?")[0].lower().endswith(".pdf")
        request = msgspec.structs.replace(request, etag=etag, last_modified=date, pages_only=not is_pdf)
        return Job(observe_in_site, (probe, rule), request)

    def _see(self, name: str, depth: int | None) -> Seen:
        known = self.known.get(key := key_of(name))
        url, links = (known.url, known.links) if known else (name, b"")
        self.seen[key] = Seen(url, depth, known, self._state(known), links)
        return self.seen[key]

    def _see_unfetched(self) -> None:
        """A known page that could not be asked for has failed. Unless nothing links to it, it is not gone."""
        forbidden = {key_of(self._name(entry.url)) for entry in self.frontier.forbidden}
        complete = self.frontier.standing.ended == "complete"
        for key, page in self.known.items():
            if key not in self.seen and key in forbidden:
                self._see(page.url, page.depth).error = PageError("robots", "robots.txt no longer allows it")
            elif key not in self.seen and complete and "${" in page.url:
                self._see(page.url, page.depth or 1).error = PageError("http", "the page that links to it failed")

    def _visited(self, visit: Visit) -> Links | None:
        if visit.external:
            return None
        page = self._see(self._name(visit.entry.url), visit.entry.clicks)
        observation, links = visit.result or (visit.error, None)
        if links is not None:
            page.links = pack(msgspec.msgpack.encode(self._named(links)))
        if visit.redirects:
            page.leads_to = tuple(map(self._name, visit.redirects))
            page.error = PageError("redirect", f"redirects to {page.leads_to[-1]}")
            page.gone = page.error.message if visit.status in _MOVED_FOR_GOOD else None
        elif observation is None or isinstance(observation, PageError):
            page.error = observation or (status_error(visit.response) if visit.response else None)
            page.gone = f"HTTP {visit.status}" if visit.status in _GONE else None
        else:
            self._unfinished += 1
            steps = judge(self._occasion, page.state, observation, partial(self._memory.version, page.url), page.url)
            drive(self._pool, steps, partial(self._judged, page))
        if page.gone:
            page.links = b""
        return _links(page.links) if links is None and not self._occasion.plan.has_secret_url else links

    def _judged(self, page: Seen, finding: Finding | PageError) -> None:
        if isinstance(finding, PageError):
            page.error = finding
        else:
            page.finding, page.state = finding, finding.state
            if finding.version:  # packed at once, since a whole site's pages would not fit in memory
                content = finding.version.to_bytes()
                page.version = packed_version(self._memory.watch_id, page.url, self._occasion, finding, content)
            finding.version = finding.base = None
            if not (finding.first or finding.changes or self._occasion.new_condition):
                finding.old = finding.new = None
        self._finish_one()

    def _sitemap(self, sitemap: Sitemap | PageError) -> None:
        if isinstance(sitemap, Sitemap):
            self._in_sitemaps.update(self._named(sitemap.pages).keys)
        else:
            self._sitemap_failed = True

    def _finish_one(self) -> None:
        self._unfinished -= 1
        if not self._unfinished:
            self._see_unfetched()
            self._then(None)


def _links(packed: bytes) -> Links:
    return msgspec.msgpack.decode(unpack(packed), type=Links) if packed else Links()
