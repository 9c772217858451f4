"""The built-in checks that compare a crawl's pages with each other."""

from array import array
from collections import Counter
from functools import lru_cache
from itertools import islice

import msgspec
from sqlalchemy import Connection

from pagehound.crawler.checks import CHECKS, Check
from pagehound.crawler.frontier import UNLINKED
from pagehound.crawler.work import own_part
from pagehound.record import Failure
from pagehound.store import crawl_pages, crawls
from pagehound.store.crawl_rows import SITE_PART, Cell, Part, Summary, cell_of

MAX_LINKED_FROM = 100
_BATCH = 1000
_DUPLICATES = {
    "title": Check.duplicate_title.value,
    "description": Check.duplicate_description.value,
    "h1": Check.duplicate_h1.value,
    "content": Check.duplicate_content.value,
}
_BROKEN, _REDIRECT, _ELSEWHERE = Check.broken.value, Check.redirect.value, Check.canonical_elsewhere.value
_NOT_INDEXED = _BROKEN | _REDIRECT | _ELSEWHERE | Check.noindex.value
_LOOP = Failure("redirect", "the site redirects in a loop; it may want a login or cookies")


def audit(connection: Connection, crawl: int, complete: bool) -> None:
    """Write every page's `inlinks`, `linked_from` and `checks`, and the crawl's count for each check."""
    site, counts = _Site(connection, crawl, complete), Counter[str]()
    crawl_pages.remove_parts(connection, crawl, [SITE_PART])
    pages = crawl_pages.summaries(connection, crawl)
    while batch := list(islice(pages, _BATCH)):
        parts = []
        for number, page in batch:
            checks = site.checks(page)
            names, cells = _failed(checks)
            counts.update(names)
            parts.append((number, _part(site.inlinks[page.key], site.sources.get(page.key), names, cells)))
            if checks & _BROKEN and not page.checks & _BROKEN:
                (record,) = crawl_pages.records(connection, crawl, [number], ())
                record.error = _LOOP
                crawl_pages.replace_part(connection, crawl, number, own_part(record))
        crawl_pages.add_parts(connection, crawl, parts)
    crawls.change(connection, crawl, checks=msgspec.json.encode({name: counts[name] for name in CHECKS}).decode())


@lru_cache(maxsize=1024)
def _failed(checks: int) -> tuple[list[str], list[Cell]]:
    names = [str(check.name) for check in Check(checks)]
    cells = [cell_of(name, [True], 1) for name in names]
    return names, [*cells, cell_of("checks", list(names), len(names))] if names else []


@lru_cache(maxsize=1024)
def _inlinks_cell(inlinks: int) -> Cell:
    return cell_of("inlinks", [inlinks], 1)


def _part(inlinks: int, sources: list[str] | None, names: list[str], check_cells: list[Cell]) -> Part:
    cells = [_inlinks_cell(inlinks), *check_cells]
    if sources:
        cells.append(cell_of("linked_from", list(sources), len(sources)))
    extra = {"inlinks": inlinks, "linked_from": sources or None, "checks": names}
    return Part(SITE_PART, msgspec.json.encode({"extra": extra}), cells)


class _Site:
    def __init__(self, connection: Connection, crawl: int, complete: bool) -> None:
        self._complete = complete
        self._repeated = {name: crawl_pages.repeated(connection, crawl, name) for name in _DUPLICATES}
        self._not_indexed: set[int] = set()
        self._redirects: dict[int, int] = {}
        self.sources: dict[int, list[str]] = {}
        """For each URL that is broken or redirects, the first pages that link to it."""
        for _, page in crawl_pages.summaries(connection, crawl, _NOT_INDEXED):
            self._not_indexed.add(page.key)
            if page.checks & (_BROKEN | _REDIRECT):
                self.sources[page.key] = []
            if page.redirect is not None:
                self._redirects[page.key] = page.redirect
        self._ends: dict[int, int | None] = {}
        self.inlinks = Counter[int]()
        self._follow_links(connection, crawl)

    def _follow_links(self, connection: Connection, crawl: int) -> None:
        wanting = set(self.sources)
        for url, key, packed in crawl_pages.links(connection, crawl):
            targets = set(array("q", packed))
            targets.discard(key)
            self.inlinks.update(targets)
            for target in () if key in self._redirects else wanting & targets:
                for reached in {target, self._end_of(target)}:
                    sources = self.sources.get(reached) if reached is not None else None
                    if sources is not None and len(sources) < MAX_LINKED_FROM and sources[-1:] != [url]:
                        sources.append(url)
                if len(self.sources[target]) == MAX_LINKED_FROM:
                    wanting.remove(target)

    def _end_of(self, key: int) -> int | None:
        """Where a URL's redirects end, or None if they never do."""
        way: dict[int, None] = {}
        while key in self._redirects and key not in self._ends and key not in way:
            way[key] = None
            key = self._redirects[key]
        end = None if key in way else self._ends.get(key, key)
        self._ends |= dict.fromkeys(way, end)
        return end

    def checks(self, page: Summary) -> int:
        checks = page.checks
        for name, check in _DUPLICATES.items():
            if getattr(page, name) in self._repeated[name]:
                checks |= check
        if page.redirect in self._redirects:
            checks |= Check.redirect_chain.value
            if self._end_of(page.key) is None:
                checks |= Check.redirect_loop.value | _BROKEN
        if checks & _ELSEWHERE and page.canonical in self._not_indexed:
            checks |= Check.bad_canonical.value
        if self._complete and page.depth == UNLINKED and not self.inlinks[page.key] and not checks & _BROKEN:
            checks |= Check.orphan.value
        return checks
