"""The pages of crawls."""

import msgspec
from starlette.responses import Response

from pagehound.crawler.checks import CHECKS
from pagehound.errors import UsageError
from pagehound.web.api.crawls import get_crawl, list_crawls
from pagehound.web.api.paging import Paging
from pagehound.web.api.results import (
    ComparisonQuery,
    InlinkQuery,
    PageQuery,
    compare_crawls,
    list_inlinks,
    list_left_out,
    results_of,
)
from pagehound.web.pages.editors import shared_rules
from pagehound.web.pages.rendering import render
from pagehound.web.problems import explained
from pagehound.web.routing import Call, Routes

route = Routes()


@route("GET", "/crawls")
def crawl_list(call: Call, query: Paging) -> Response:
    return render(call, "crawls.html", query=query, found=list_crawls(call, query))


@route("GET", "/new-crawl")
def new_crawl(call: Call) -> Response:
    limits, has_workers = call.service.remote.limits, call.service.database.is_shared
    return render(
        call, "crawl_form.html", crawl=None, shared=shared_rules(call), limits=limits, has_workers=has_workers
    )


@route("GET", "/crawls/{name}/rules")
def more_rules(call: Call, name: str) -> Response:
    return render(call, "crawl_form.html", crawl=get_crawl(call, name), shared=shared_rules(call))


@route("GET", "/crawls/{name}")
def crawl_page(call: Call, name: str, query: PageQuery) -> Response:
    view = msgspec.structs.replace(query, tab="pages") if query.tab == "all" else query
    results, found, fault = results_of(call, name), None, None
    try:
        found = results.slice(view.condition(results.layout), view.sort, view.offset, view.limit)
    except UsageError as error:
        fault = explained(error)[1]
    return render(
        call,
        "crawl.html",
        crawl=get_crawl(call, name),
        others=[crawl.name for crawl in list_crawls(call, Paging()).items if crawl.name != name],
        view=view,
        layout=results.layout,
        columns=view.columns(results.layout),
        found=found,
        fault=fault,
        meanings=CHECKS,
    )


@route("GET", "/crawls/{name}/comparison")
def comparison_page(call: Call, name: str, query: ComparisonQuery) -> Response:
    return render(call, "crawl_comparison.html", name=name, query=query, found=compare_crawls(call, name, query))


@route("GET", "/crawls/{name}/inlinks")
def inlinks_page(call: Call, name: str, query: InlinkQuery) -> Response:
    found = list_inlinks(call, name, query)
    return render(call, "crawl_urls.html", name=name, query=query, found=found, target=query.url)


@route("GET", "/crawls/{name}/left-out")
def left_out_page(call: Call, name: str, query: Paging) -> Response:
    return render(call, "crawl_urls.html", name=name, query=query, found=list_left_out(call, name, query), target=None)
