"""What a crawl makes of one page, ready to be stored. Workers run this, so it imports nothing heavy."""

import time
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from pagehound.compare.condition.tree import Column
from pagehound.crawler.checks import HEAVY_BYTES, PAGE_COLUMNS, SLOW_SECONDS, Check
from pagehound.crawler.facts import Facts, facts_of
from pagehound.crawler.frontier import Entry
from pagehound.crawler.journey import Visit
from pagehound.crawler.links import LinkRule, Links, links_of
from pagehound.crawler.scope import digest, key_of
from pagehound.errors import PageError
from pagehound.fetch.messages import Response, status_error
from pagehound.page import Page
from pagehound.pipeline.job import page_of
from pagehound.record import Failure, Problem, Record
from pagehound.rules.scope import Progress
from pagehound.rules.template import Template
from pagehound.store.crawl_rows import PAGE_PART, Body, CrawledPage, Part, Summary, part_of
from pagehound.store.packing import pack, unpack

_OWN_COLUMNS = (
    *(Column("url", "url"), Column("status", "status"), Column("error", "error")),
    *(Column("extra", name) for name in PAGE_COLUMNS),
)


class Task(Struct, frozen=True):
    templates: dict[int, Template]
    """By the number of their part."""
    keep_pages: bool


def read_page(
    response: Response, entry: Entry, rule: LinkRule, task: Task, progress: Progress
) -> tuple[CrawledPage, Links]:
    visit = Visit(entry, response)
    if response.skipped or response.status >= 400:
        return without_page(visit), Links()
    page = page_of(response)
    facts, links = facts_of(page, response.headers), links_of(page, rule, progress)
    parts, failure = [], None
    for number, template in task.templates.items():
        record = template.extract(page, explain=entry.depth == 0 and rule.hosts != (), progress=progress)
        failure = failure or record.error
        parts.append(_rules_part(number, template, record))
    crawled = _described(visit, facts, failure)
    crawled.parts += parts
    crawled.targets = links.packed_keys
    if task.keep_pages:
        crawled.body = Body(entry.url, response.status, response.content_type, time.time(), pack(page.body, level=1))
    return crawled, links


def without_page(visit: Visit) -> CrawledPage:
    """A failure, a redirect, a file, or a URL of another site."""
    error, checks = visit.error, 0
    if error is None and visit.response and visit.failed:
        error = status_error(visit.response)
    if error:
        checks |= Check.broken
    if visit.redirects:
        checks |= Check.redirect | Check.redirect_chain * (len(visit.redirects) > 1)
        checks |= Check.redirect_loop * (
            len({visit.entry.url, *visit.redirects}) <= len(visit.redirects) and bool(error)
        )
    crawled = _described(visit, Facts(checks), Failure.of(error) if error else None)
    if visit.redirects and not error:
        crawled.targets = Links.of(visit.redirects[-1:]).packed_keys
        crawled.summary.redirect = key_of(visit.redirects[-1])
    return crawled


def read_stored(body: Body, number: int, template: Template, progress: Progress) -> Part:
    page = Page(unpack(body.data), body.url, body.content_type, body.status)
    record = template.extract(page, now=datetime.fromtimestamp(body.time), progress=progress)
    if record.error:
        return failed_part(number, template, PageError(record.error.kind, record.error.message))
    return _rules_part(number, template, record)


def failed_part(number: int, template: Template, error: PageError) -> Part:
    """Rules that are added later leave the page's other values and its `error` as they are."""
    names = (*template.rules, *template.spec.searches)
    return part_of(number, Record(problems=[Problem(name, "", error.message) for name in names]), ())


def own_part(record: Record) -> Part:
    return part_of(PAGE_PART, record, _OWN_COLUMNS)


def _rules_part(number: int, template: Template, record: Record) -> Part:
    return part_of(number, replace(record, url=None, error=None, text=None), _columns(template))


def _columns(template: Template) -> Iterator[Column]:
    layout = template.layout
    yield from (Column("field", name) for name in layout.fields)
    yield from (Column("search", name) for name in layout.searches)
    for group, names in layout.groups.items():
        yield Column("group", group)
        yield from (Column("cell", name, group) for name in names)


def _described(visit: Visit, facts: Facts, failure: Failure | None) -> CrawledPage:
    entry, response, checks = visit.entry, visit.response, facts.checks
    extra = dict.fromkeys(PAGE_COLUMNS) | {"depth": entry.clicks, "redirects": list(visit.redirects) or None}
    extra |= {"title": facts.title, "description": facts.description, "h1": facts.h1, "canonical": facts.canonical}
    if response and not visit.redirects:
        length = response.headers.get("content-length", "")
        size = len(response.body) or (
            int(length) if length.isascii() and length.isdigit() and len(length) < 16 else None
        )
        kind = (response.content_type or "").partition(";")[0].strip().lower() or None
        extra |= {"content_type": kind, "size": size, "seconds": round(response.elapsed, 3)}
        if response.elapsed > SLOW_SECONDS and not visit.external:
            checks |= Check.slow
        if len(response.body) > HEAVY_BYTES:
            checks |= Check.heavy
    digests = (digest(text) if text else None for text in (facts.title, facts.description, facts.h1))
    canonical = key_of(facts.canonical) if facts.canonical else None
    summary = Summary(entry.url, entry.key, entry.depth, int(checks), None, canonical)
    summary.title, summary.description, summary.h1 = digests
    summary.content = facts.content
    return CrawledPage(summary, [own_part(Record(entry.url, visit.status, error=failure, extra=extra))])
