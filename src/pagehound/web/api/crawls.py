"""Starting and stopping crawls."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from msgspec import NODEFAULT, Struct, defstruct, to_builtins
from msgspec.structs import fields, replace

from pagehound.config.typed import normal_key, read
from pagehound.crawler.run import Run
from pagehound.crawler.settings import CrawlSettings
from pagehound.crawler.stored import CrawlStatus
from pagehound.errors import ConfigError, UsageError, under
from pagehound.fetch.options import FetchOptions, check_url
from pagehound.rules.spec import TemplateSpec
from pagehound.watch.destinations import check_destinations
from pagehound.watch.exposure import refuse_variables
from pagehound.watch.settings import Settings
from pagehound.web.api.paging import PREFIX, Paged, Paging, sliced
from pagehound.web.api.templates import with_template
from pagehound.web.problems import not_found, taken
from pagehound.web.routing import Call, Routes

route = Routes(f"{PREFIX}/crawls")


class Start(Struct, frozen=True, kw_only=True):
    url: str | tuple[str, ...]
    """A site's start page, or a list of URLs to fetch without following links."""
    name: str | None = None
    template: TemplateSpec | str | None = None
    keep_pages: bool = True
    hand_over: bool = False
    """Leave it to the workers of a PostgreSQL store."""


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
    hand_over: bool = False


@route("GET", "")
def list_crawls(call: Call, query: Paging) -> Paged[CrawlStatus]:
    """List crawls, newest first."""
    own = call.service.runs.names()
    crawls = [_as_run_here(call, crawl, own) for crawl in call.service.hound.crawls.all()]
    return sliced(call, query, sorted(crawls, key=lambda crawl: crawl.started)[::-1])


@route("POST", "", 201)
def start_crawl(call: Call, body: Annotated[Settings, NewCrawl]) -> CrawlStatus:
    """Start a crawl. It goes on in the background."""
    service, limits = call.service, call.service.remote.limits
    start, settings = _read_start(body)
    refuse_variables(settings | {"url": start.url})
    with under("url"):
        check_url(start.url if isinstance(start.url, str) else next(iter(start.url), ""))
    check_destinations(settings | {"url": start.url} if isinstance(start.url, str) else settings, {}, limits)
    if start.name in (".", ".."):
        raise ConfigError("needs more than dots", "name")
    if start.name and any(crawl.name == start.name for crawl in service.hound.crawls.all()):
        raise taken("crawl", start.name)
    template = service.remote.rules({"template": to_builtins(start.template)}).template
    options: Settings = {"name": start.name, "keep_pages": start.keep_pages, "from_public": not limits.private}
    claim = partial(service.hound.crawls.start, start.url, template, **options | settings | dict(service.fetching))
    return _run(call, claim, start.hand_over)


@route("GET", "/{name}")
def get_crawl(call: Call, name: str) -> CrawlStatus:
    """Get a crawl's progress, and how many pages fail each built-in check."""
    own = call.service.runs.names()
    try:
        return _as_run_here(call, call.service.hound.crawls.status(name), own)
    except UsageError:
        raise not_found(f"crawl named {name!r}") from None


@route("DELETE", "/{name}", 204)
def delete_crawl(call: Call, name: str) -> None:
    """Delete a crawl and its pages."""
    stop_crawl(call, name)
    call.service.hound.crawls.delete(name)


@route("POST", "/{name}/stop")
def stop_crawl(call: Call, name: str) -> CrawlStatus:
    """Stop a crawl. What it has fetched is kept."""
    if not call.service.runs.stop(name):
        with suppress(UsageError):  # it is not with the workers
            call.service.hound.recall(name)
    if (status := get_crawl(call, name)).state == "running":
        raise UsageError("another process runs this crawl; stop it there")
    return status


@route("POST", "/{name}/resume")
def resume_crawl(call: Call, name: str, body: Resumption) -> CrawlStatus:
    """Go on with a crawl, perhaps up to a higher page limit."""
    get_crawl(call, name)
    return _run(call, partial(call.service.hound.crawls.resume, name, max_pages=body.max_pages), body.hand_over)


def _read_start(body: Settings) -> tuple[Start, Settings]:
    """As in a watch file, the crawl's own settings may stand below `crawl`."""
    given = {normal_key(key): value for key, value in with_template(body).items() if value is not None}
    if isinstance(given.get("crawl"), dict):
        given |= given.pop("crawl")
    if "url" not in given and "urls" in given:
        given["url"] = given.pop("urls")
    read(given, NewCrawl)  # an unknown key gets its hint from all three models
    start = read({key: given.pop(key) for key in Start.__struct_fields__ if key in given}, Start)
    own = read({key: given.pop(key) for key in CrawlSettings.__struct_fields__ if key in given}, CrawlSettings)
    return start, to_builtins(own) | to_builtins(read(given, FetchOptions))


def _run(call: Call, claim: Callable[[], Run], hand_over: bool) -> CrawlStatus:
    if not hand_over:
        return get_crawl(call, call.service.runs.start(claim))
    call.service.hound.need_workers()
    with claim() as run:
        name = run.name
    call.service.hound.hand_over(name)
    return get_crawl(call, name)


def _as_run_here(call: Call, status: CrawlStatus, own: set[str]) -> CrawlStatus:
    """`own` is read before `status`, so that a crawl is said to have ended only once it is free for what follows."""
    if status.name in own:
        return replace(status, state="running")
    failure = call.service.runs.failures.get(status.name)
    return replace(status, notes=[*status.notes, f"it broke off: {failure}"]) if failure else status
