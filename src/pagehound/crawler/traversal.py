"""The order in which a crawl meets a site's pages.

Many pages are fetched at once, but they take effect in the order of the queue. So depth is the shortest number of
clicks, and which pages a limit lets in does not depend on which answers came first.
"""

from collections import deque
from collections.abc import Callable, Iterable

from pagehound.crawler.frontier import LEFT_OUT, UNLINKED, Ending, Entry, Frontier, Reason
from pagehound.crawler.journey import JobFor, Journey, Site, Visit
from pagehound.crawler.links import Links
from pagehound.crawler.robots import Robots
from pagehound.crawler.scope import Globs, key_of
from pagehound.crawler.settings import Course
from pagehound.crawler.sitemap_queue import SitemapQueue
from pagehound.crawler.sitemaps import Sitemap
from pagehound.crawler.traps import is_trap
from pagehound.errors import PageError
from pagehound.fetch.target import parse_target
lazy from pagehound.pipeline.pool import Pool

_AHEAD = 500
"""How many results may wait for a slow page before them."""
_UNDER_WAY = 128


class Traversal:
    """Call `advance` once and pump the pool, until `frontier.standing.ended` is set and `on_end` is called.

    `on_page` gets each page once, and gives the links to follow from it. `seeds` are pairs of URL and depth (None
    for a page that only a sitemap named), which are queued before the start page's links.
    """

    def __init__(
        self,
        pool: Pool,
        course: Course,
        frontier: Frontier,
        job_for: JobFor,
        on_page: Callable[[Visit], Links | None],
        *,
        on_end: Callable[[], None] | None = None,
        on_sitemap: Callable[[Sitemap | PageError], None] | None = None,
        seeds: Iterable[tuple[str, int | None]] = (),
    ) -> None:
        self._site = Site(pool, course, frontier, Robots(pool, course), Globs(course.settings), job_for)
        self._sitemaps = SitemapQueue(self._site, self._sitemap_arrived)
        self._settings = course.settings
        self._frontier = frontier
        self._standing = frontier.standing
        self._on_page = on_page
        self._on_end = on_end
        self._on_sitemap = on_sitemap
        self._seeds = seeds
        self._window: deque[Journey] = deque()
        self._under_way = 0
        self._most_under_way = max(_UNDER_WAY, 2 * course.options.per_host)
        self._busy = False
        """Inside `advance`, or waiting for a sitemap."""

    def stop(self) -> None:
        """Ask for nothing more, and drop the answers that are still to come."""
        self._site.stopped = True

    def advance(self) -> None:
        if self._busy or self._site.stopped:
            return
        self._busy = True
        while self._settle_next() or self._start_next():
            pass
        if self._room() <= 0 and (self._standing.queued or self._sitemaps.remain):
            self._end("max_pages")
        elif not self._window and self._sitemaps.remain:
            self._sitemaps.read_next()
            return
        elif not self._window:
            self._end("complete")
        self._busy = False

    def _room(self) -> float:
        return (self._settings.max_pages or float("inf")) - self._standing.pages

    def _end(self, ending: Ending) -> None:
        if not self._site.stopped:
            self.stop()
            self._standing.ended = ending
            if self._on_end:
                self._on_end()

    def _start_next(self) -> bool:
        ahead = min(self._room(), _AHEAD + self._most_under_way)
        if self._site.stopped or self._under_way >= self._most_under_way or len(self._window) >= ahead:
            return False
        if not self._window and (entry := self._standing.cut_off):
            self._frontier.depths[entry.key] = entry.depth
        elif (entry := self._frontier.pop()) is None:
            return False
        self._window.append(journey := Journey(self._site, entry, self._arrived))
        if self._is_overtaken(entry):
            journey.done = True
        else:
            self._under_way += 1
            journey.set_out()
        return True

    def _arrived(self) -> None:
        self._under_way -= 1
        self.advance()

    def _is_overtaken(self, entry: Entry) -> bool:
        """A redirect has reached the page by a shorter way."""
        return self._frontier.depths[entry.key] != entry.depth

    def _settle_next(self) -> bool:
        if not self._window or not self._window[0].done or self._room() <= 0 or self._site.stopped:
            return False
        journey = self._window.popleft()
        if journey.entry is self._standing.cut_off:
            self._standing.cut_off = None
        else:
            self._frontier.passed()
        if self._is_overtaken(journey.entry):
            return True
        self._standing.queued -= 1
        if self._site.is_starting:
            self._settle_start(journey)
        elif journey.first and not (journey.last and journey.hops[-1].key == journey.entry.key):
            self._settle_redirect(journey)
        elif journey.last:
            self._record(journey.last)
        else:
            self._frontier.leave_out(journey.entry, "robots")
        return True

    def _settle_start(self, journey: Journey) -> None:
        visit = journey.last or Visit(journey.hops[0], journey.first, error=journey.broken)
        standing, start = self._standing, visit.entry
        standing.home = start.url if parse_target(start.url) else None
        self._frontier.depths[start.key] = 0
        if visit.response and not visit.failed:
            standing.public, standing.session = start.public or visit.response.public, visit.response.session
            for url, depth in self._seeds:
                if (key := key_of(url)) not in self._frontier.depths:
                    self._meet(Entry(url, key, UNLINKED if depth is None else max(depth, 1), standing.public), "")
        self._record(visit)
        if visit.failed:
            self._end("start_failed")

    def _settle_redirect(self, journey: Journey) -> None:
        start, *hops = journey.hops
        reached = next((index for index, hop in enumerate(hops) if self._site.has_reached(hop, start)), None)
        urls = tuple(hop.url for hop in (hops if reached is None else hops[: reached + 1]))
        self._record(Visit(start, journey.first, error=journey.broken if reached is None else None, redirects=urls))
        if reached is not None or journey.broken:
            return
        if not journey.last:
            if hops[-1].key not in self._frontier.depths and not self._site.is_external(hops[-1].url):
                self._frontier.leave_out(hops[-1], "robots" if self._site.globs.allow(hops[-1].url) else "excluded")
            return
        entry, standing = hops[-1], self._standing
        before = self._frontier.depths.get(entry.key)
        if before == LEFT_OUT:
            self._frontier.take_back()
        elif before is not None:
            standing.queued -= 1
        self._frontier.depths[entry.key] = entry.depth
        if self._room() > 0:
            self._record(journey.last)
        else:
            standing.cut_off = entry
            standing.queued += 1

    def _record(self, visit: Visit) -> None:
        self._standing.pages += 1
        self._standing.failed += visit.failed
        if (links := self._on_page(visit)) and not self._site.course.listed:
            entry = visit.entry
            public = entry.public or bool(visit.response and visit.response.public)
            self._meet_all(links, entry.depth + 1, public, entry.url)
            if self._settings.next and entry.depth == 0 and not (links.lines or visit.failed):
                self._standing.note("the next-page selector finds no link to this site on the start page")

    def _meet_all(self, links: Links, depth: int, public: bool, source: str) -> None:
        keys, depths = links.keys, self._frontier.depths
        if new := [index for index, key in enumerate(keys) if key not in depths]:
            urls = links.urls
            for index in new:
                self._meet(Entry(urls[index], keys[index], depth, public), source)

    def _meet(self, entry: Entry, source: str) -> None:
        external = (is_valid := parse_target(entry.url) is not None) and self._site.is_external(entry.url)
        if external and not (source and self._settings.check_external):
            return
        if reason := self._reason(entry, source, is_valid, external):
            self._frontier.leave_out(entry, reason)
        else:
            self._frontier.add(entry)

    def _reason(self, entry: Entry, source: str, is_valid: bool, external: bool) -> Reason | None:
        """`source` is the page with the link, if it is a link."""
        settings, clicks = self._settings, entry.depth % UNLINKED
        if is_valid and not self._site.globs.allow(entry.url, only_excludes=external):
            return "excluded"
        if settings.depth is not None and clicks > settings.depth:
            return "depth"
        if settings.ignore_traps or external or not (is_valid and source):
            return None
        bounded = settings.depth is not None or settings.max_pages is not None
        return "trap" if is_trap(entry.url, source, clicks, self._standing.variants, bounded) else None

    def _sitemap_arrived(self, url: str, sitemap: Sitemap | PageError) -> None:
        if self._on_sitemap:
            self._on_sitemap(sitemap)
        if isinstance(sitemap, Sitemap):
            self._meet_all(sitemap.pages, UNLINKED, self._standing.public or sitemap.public, "")
        elif (key := key_of(url)) not in self._frontier.depths:
            self._frontier.depths[key] = UNLINKED
            self._record(Visit(Entry(url, key, UNLINKED), error=sitemap))
        self._busy = False
        self.advance()
