"""Which sitemaps a crawl reads. It takes them one at a time, each when the links have run out."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from pagehound.crawler.journey import Site
from pagehound.crawler.robots import Policy
from pagehound.crawler.sitemaps import Sitemap, read_sitemap
from pagehound.errors import PageError
from pagehound.fetch.messages import Request
from pagehound.fetch.target import Target, parse_target
from pagehound.page.urls import resolve
from pagehound.pipeline.job import Job

MAX_SITEMAPS = 5000


class SitemapQueue:
    def __init__(self, site: Site, then: Callable[[str, Sitemap | PageError], None]) -> None:
        self._site = site
        self._then = then
        self._course = site.course
        self._standing = site.frontier.standing

    @property
    def remain(self) -> bool:
        settings, standing = self._course.settings, self._standing
        if self._course.listed or self._site.stopped:
            return False
        if standing.sitemaps is not None:
            return standing.sitemaps_read < len(standing.sitemaps)
        return bool(settings.named_sitemaps or (settings.sitemaps and settings.depth is None and not settings.next))

    def read_next(self) -> None:
        home, course = parse_target(self._standing.home or ""), self._course
        assert home
        request = Request(home.url, course.options, origin=course.url, from_public=self._standing.public)
        self._site.robots.read(home.origin, request, lambda policy: self._ask(home, request, policy))

    def _ask(self, home: Target, request: Request, policy: Policy) -> None:
        standing, settings, guess = self._standing, self._course.settings, f"{home.origin}/sitemap.xml"
        named = [resolve(url, home.url) or url for url in settings.named_sitemaps]
        declared = [resolve(url, guess) or url for url in policy.sitemaps]
        if standing.sitemaps is None:
            standing.sitemaps = list(dict.fromkeys(named or self._nearby(declared, home.url) or [guess]))
        url = standing.sitemaps[standing.sitemaps_read]
        guessed = url == guess and url not in named + declared
        if guessed and not settings.ignore_robots and not policy.allows(url):
            self._arrived(url, guessed, Sitemap())
            return
        delay = (self._course.options if settings.ignore_robots else policy.options).delay
        options = replace(policy.options, render=False, delay=delay)
        request = replace(request, url=url, options=options, from_public=standing.public, session=standing.session)
        job = Job(read_sitemap, (guessed,), request, patient=True)
        self._site.pool.submit(job, lambda sitemap: self._arrived(url, guessed, sitemap))

    def _nearby(self, urls: Iterable[str], source: str) -> list[str]:
        """Those on the crawl's site, or on the host of the file that names them."""
        kept, beside = [], parse_target(source)
        for url in urls:
            target = parse_target(url)
            if target and (not self._site.is_external(target.url) or (beside and beside.host == target.host)):
                kept.append(target.url)
            else:
                self._standing.note(f"the sitemap {url} is on another site and was not read; name it with --sitemap")
        return kept

    def _arrived(self, url: str, guessed: bool, sitemap: Sitemap | PageError) -> None:
        standing = self._standing
        if self._site.stopped:
            return
        assert standing.sitemaps is not None
        standing.sitemaps_read += 1
        if isinstance(sitemap, Sitemap):
            standing.sitemaps = list(dict.fromkeys(standing.sitemaps + self._nearby(sitemap.sitemaps.urls, url)))
            if len(standing.sitemaps) > MAX_SITEMAPS:
                standing.note(f"only the first {MAX_SITEMAPS:,} sitemaps were read")
                del standing.sitemaps[MAX_SITEMAPS:]
        elif guessed and sitemap.kind not in ("unreadable", "too_large"):
            sitemap = Sitemap()
        else:
            sitemap = PageError(sitemap.kind, f"the sitemap cannot be read: {sitemap}", sitemap.status)
            standing.note(f"{url}: {sitemap}")
        self._then(url, sitemap)
