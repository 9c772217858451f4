"""What a crawl has found."""

from itertools import starmap
from typing import Annotated, Any

from msgspec import Struct

from pagehound.config.typed import read
from pagehound.crawler.results import Results
from pagehound.crawler.stored import CrawlStatus
from pagehound.record import Change
from pagehound.watch.settings import Settings
from pagehound.web.api.changes import Download
from pagehound.web.api.crawls import get_crawl
from pagehound.web.api.paging import LIMITS, NUMBERS, PREFIX, Paged, Paging, Stretch, paged, stretch
from pagehound.web.api.templates import Rules, with_template
from pagehound.web.crawl_view import View, narrowed
from pagehound.web.downloads import Format, download
from pagehound.web.routing import Call, Routes, check_range

route = Routes(f"{PREFIX}/crawls")


class PageQuery(View, frozen=True, kw_only=True):
    offset: int = 0
    limit: int = 50

    def __post_init__(self) -> None:
        check_range(self, offset=NUMBERS, limit=LIMITS)


class ExportQuery(View, frozen=True, kw_only=True):
    format: Format = "csv"
    group: str | None = None


class ComparisonQuery(Paging, frozen=True, kw_only=True):
    old: str
    """The name of the earlier crawl."""


class InlinkQuery(Paging, frozen=True, kw_only=True):
    url: str


class Remark(Struct):
    url: str
    text: str | None


@route("GET", "/{name}/pages")
def list_pages(call: Call, name: str, query: PageQuery) -> Paged[dict[str, Any]]:
    """List a crawl's records, filtered and sorted."""
    results = results_of(call, name)
    found = results.slice(query.condition(results.layout), query.sort, query.offset, query.limit)
    records = [narrowed(record, query.columns(results.layout)).to_dict() for record in found.records]
    return paged(call, Paging(offset=query.offset, limit=query.limit), records, found.total)


@route("GET", "/{name}/export")
def export_pages(call: Call, name: str, query: ExportQuery) -> Download:
    """Get every record of the same view, as a file."""
    results = results_of(call, name)
    records, columns = results.records(query.condition(results.layout), query.sort), query.columns(results.layout)
    return download(name, (narrowed(record, columns) for record in records), columns, query.format, query.group)


@route("POST", "/{name}/rules")
def add_rules(call: Call, name: str, body: Annotated[Settings, Rules]) -> CrawlStatus:
    """Run more rules on the stored pages, with no network, and keep them as columns."""
    get_crawl(call, name)
    call.service.hound.crawls.add_rules(name, read(with_template(body), Rules).compiled())
    return get_crawl(call, name)


@route("DELETE", "/{name}/rules/{rule}", 204)
def drop_rule(call: Call, name: str, rule: str) -> None:
    """Remove a rule's column."""
    get_crawl(call, name)
    call.service.hound.crawls.drop_rules(name, rule)


@route("GET", "/{name}/comparison")
def compare_crawls(call: Call, name: str, query: ComparisonQuery) -> Stretch[Change]:
    """List how a crawl differs from an earlier one."""
    get_crawl(call, name)
    get_crawl(call, query.old)
    return stretch(call, query, call.service.hound.crawls.compare(query.old, name))


@route("GET", "/{name}/inlinks")
def list_inlinks(call: Call, name: str, query: InlinkQuery) -> Stretch[Remark]:
    """List the pages that link or redirect to a URL, each with its title."""
    records = results_of(call, name).inlinks(query.url, query.offset + query.limit + 1)
    return stretch(call, query, (Remark(record.url or "", record.extra.get("title")) for record in records))


@route("GET", "/{name}/left-out")
def list_left_out(call: Call, name: str, query: Paging) -> Stretch[Remark]:
    """List the URLs that were met and not fetched, each with the reason."""
    return stretch(call, query, starmap(Remark, results_of(call, name).left_out()))


def results_of(call: Call, name: str) -> Results:
    get_crawl(call, name)
    return call.service.hound.crawls.results(name)
