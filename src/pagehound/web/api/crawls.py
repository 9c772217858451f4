"""Crawls: starting and stopping them, and their results."""

from itertools import islice
from typing import Annotated, Any

from msgspec import NODEFAULT, Struct, defstruct, to_builtins
from msgspec.structs import fields, replace

from pagehound.config.typed import normal_key, read
from pagehound.crawler.results import Results
from pagehound.crawler.settings import CrawlSettings
from pagehound.crawler.stored import CrawlStatus
from pagehound.errors import ConfigError, UsageError, under
from pagehound.fetch.options import FetchOptions, check_url
from pagehound.record import Change
from pagehound.rules.spec import TemplateSpec
from pagehound.watch.remote import check_destinations, refuse_variables
from pagehound.watch.settings import Settings
from pagehound.web.api.changes import Download
from pagehound.web.api.paging import LIMITS, NUMBERS, PREFIX, Paged, Paging, paged, sliced
from pagehound.web.api.templates import Rules
from pagehound.web.crawl_view import View, narrowed
from pagehound.web.downloads import Format, download
from pagehound.web.problems import not_found
from pagehound.web.routing import Call, Routes, check_range

route = Routes(f"{PREFIX}/crawls")


class Start(Struct, frozen=True, kw_only=True):
    url: str | tuple[str, ...]
    """A site's start page, or a list of URLs to fetch without following links."""
    name: str | None = None
    template: TemplateSpec | str | None = None
    keep_pages: bool = True


NewCrawl = defstruct(
    "NewCrawl",
    [
        (info.name, info.type, info.default if info.default_factory is NODEFAULT else info.default_factory())
        for model in (Start, CrawlSettings, FetchOptions)
        for info in fields(model)
    ],
    kw_only=True,
)
"""Describes the three models' keys side by side, as a request has them."""


class Resumption(Struct, frozen=True):
    max_pages: int | None = None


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


class Differences(Struct):
    items: list[Change]
    next: str | None


@route("GET", "")
def list_crawls(call: Call, query: Paging) -> Paged[CrawlStatus]:
    """List crawls, newest first."""
    return sliced(call, query, sorted(call.service.hound.crawls.all(), key=lambda crawl: crawl.started)[::-1])


@route("POST", "", 201)
def start_crawl(call: Call, body: Annotated[Settings, NewCrawl]) -> CrawlStatus:
    """Start a crawl. It goes on in the background."""
    service, given = call.service, {normal_key(key): value for key, value in body.items() if value is not None}
    start = read({key: given.pop(key) for key in Start.__struct_fields__ if key in given}, Start)
    own = read({key: given.pop(key) for key in CrawlSettings.__struct_fields__ if key in given}, CrawlSettings)
    settings = to_builtins(own) | to_builtins(read(given, FetchOptions))
    refuse_variables(settings | {"url": start.url})
    with under("url"):
        check_url(start.url if isinstance(start.url, str) else next(iter(start.url), ""))
    limits = service.remote.limits
    check_destinations(settings | {"url": start.url} if isinstance(start.url, str) else settings, {}, limits)
    if start.name is not None and (start.name in (".", "..") or _exists(call, start.name)):
        raise ConfigError("is taken; choose another name", "name")
    template = service.remote.rules({"template": to_builtins(start.template)}).template
    options: Settings = {"name": start.name, "keep_pages": start.keep_pages, "from_public": not limits.private}
    options |= settings | dict(service.fetching)
    return get_crawl(call, service.runs.start(lambda: service.hound.crawls.start(start.url, template, **options)))


@route("GET", "/{name}")
def get_crawl(call: Call, name: str) -> CrawlStatus:
    """Get a crawl's progress, and how many pages fail each built-in check."""
    try:
        status = call.service.hound.crawls.status(name)
    except UsageError:
        raise not_found(f"crawl named {name!r}") from None
    failure = call.service.runs.failures.get(name)
    return replace(status, notes=[*status.notes, f"it broke off: {failure}"]) if failure else status


@route("DELETE", "/{name}", 204)
def delete_crawl(call: Call, name: str) -> None:
    """Delete a crawl and its pages."""
    get_crawl(call, name)
    call.service.runs.stop(name)
    call.service.hound.crawls.delete(name)


@route("POST", "/{name}/stop")
def stop_crawl(call: Call, name: str) -> CrawlStatus:
    """Stop a crawl. What it has fetched is kept."""
    if not call.service.runs.stop(name) and get_crawl(call, name).state == "running":
        raise UsageError("another process runs this crawl; stop it there")
    return get_crawl(call, name)


@route("POST", "/{name}/resume")
def resume_crawl(call: Call, name: str, body: Resumption) -> CrawlStatus:
    """Go on with a crawl, perhaps up to a higher page limit."""
    get_crawl(call, name)
    call.service.runs.start(lambda: call.service.hound.crawls.resume(name, max_pages=body.max_pages))
    return get_crawl(call, name)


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
def add_rules(call: Call, name: str, body: Rules) -> CrawlStatus:
    """Run more rules on the stored pages, with no network, and keep them as columns."""
    get_crawl(call, name)
    call.service.hound.crawls.add_rules(name, body.compiled())
    return get_crawl(call, name)


@route("DELETE", "/{name}/rules/{rule}", 204)
def drop_rule(call: Call, name: str, rule: str) -> None:
    """Remove a rule's column."""
    get_crawl(call, name)
    call.service.hound.crawls.drop_rules(name, rule)


@route("GET", "/{name}/comparison")
def compare_crawls(call: Call, name: str, query: ComparisonQuery) -> Differences:
    """List how a crawl differs from an earlier one."""
    get_crawl(call, name)
    get_crawl(call, query.old)
    end = query.offset + query.limit
    found = list(islice(call.service.hound.crawls.compare(query.old, name), query.offset, end + 1))
    return Differences(found[: query.limit], call.link(offset=end) if len(found) > query.limit else None)


def results_of(call: Call, name: str) -> Results:
    get_crawl(call, name)
    return call.service.hound.crawls.results(name)


def _exists(call: Call, name: str) -> bool:
    return any(crawl.name == name for crawl in call.service.hound.crawls.all())
