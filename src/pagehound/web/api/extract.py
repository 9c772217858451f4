"""Running rules without storing anything: on a URL, on given HTML, or on a snapshot that the server keeps a while."""

from typing import Annotated, Any

import msgspec
from msgspec import Struct

from pagehound.config.secrets import scrub
from pagehound.config.typed import read
from pagehound.errors import ConfigError, PageError, under
from pagehound.fetch.options import FetchOptions
from pagehound.pipeline.job import Job
from pagehound.rules.css import check_css
from pagehound.rules.spec import TemplateSpec
from pagehound.watch.masks import shown_url
from pagehound.watch.plan import Plan
from pagehound.watch.settings import Settings
from pagehound.watch.state import KeptPage
from pagehound.web import jobs, picking, snapshots
from pagehound.web.api.paging import PREFIX
from pagehound.web.api.templates import Rules, with_template
from pagehound.web.jobs import Extracted
from pagehound.web.picking import Pick, Picked
from pagehound.web.routing import Call, Routes
from pagehound.web.snapshots import Snapshot

route = Routes(PREFIX)


class Source(FetchOptions, frozen=True, kw_only=True):
    """A URL, and how to fetch it."""

    url: str


class Extraction(FetchOptions, frozen=True, kw_only=True):
    """Rules, and the page to run them on: `url`, or `html` that came from there."""

    url: str = ""
    html: str | None = None
    template: TemplateSpec | str | None = None


class OfWatch(Struct, frozen=True):
    watch: str | None = None
    """Start from this watch's settings, secrets included."""


class Taken(Struct):
    id: str
    url: str
    kind: str
    noscript: bool
    """Its content lies in `<noscript>`, so a template needs `noscript: true`."""


class Examples(Struct, frozen=True, kw_only=True):
    examples: dict[str, str] = {}
    """For each field's name, a value that it has on this page."""
    groups: bool = False


@route("POST", "/extract")
def extract(call: Call, body: Annotated[Settings, Extraction]) -> dict[str, Any]:
    """Run rules on one page, and give its record. A page that fails has an `error`."""
    service, body = call.service, with_template(body)
    read({key: value for key, value in body.items() if value is not None}, Extraction)
    html = body.pop("html", None)
    if html is not None and not isinstance(html, str):
        raise ConfigError("expected text", "html")
    if html is None:
        if not body.get("url"):
            raise ConfigError("give the page's `url`, or its `html`", "url")
        plan = service.remote.plan(body)
        try:
            page = _fetched(call, plan).page
        except PageError as error:
            return plan.template.failed(shown_url(plan.watch.url), error).to_dict()
    else:
        plan = service.remote.rules(body)
        page = KeptPage(plan.watch.url or None, None, "text/html; charset=utf-8", html.encode())
    try:
        found: Extracted = service.workers.run(Job(jobs.extract, (page, plan.template)))
    except PageError as error:
        return plan.template.failed(page.url, error).to_dict()
    return found.record


@route("POST", "/snapshots", 201)
def take_snapshot(call: Call, query: OfWatch, body: Annotated[Settings, Source]) -> Taken:
    """Fetch a page once, to try rules on it and to pick from it."""
    if query.watch is not None:
        call.service.need_watch(query.watch)
    snapshot = _fetched(call, call.service.remote.plan(body, query.watch))
    return Taken(call.service.snapshots.add(snapshot), snapshot.page.url or "", snapshot.kind, snapshot.noscript)


@route("POST", "/snapshots/{id}/extract")
def preview(call: Call, id: str, body: Rules) -> Extracted:
    """Run rules on a snapshot, and explain those that find nothing."""
    job = Job(jobs.extract, (call.service.snapshots[id].page, body.compiled()))
    found: Extracted = call.service.workers.run(job)
    return found


@route("POST", "/snapshots/{id}/pick")
def pick(call: Call, id: str, body: Pick) -> Picked:
    """List the candidate selectors for chosen elements, each with its matches."""
    for key, selectors in (("css", [body.css]), ("remove", body.remove)):
        for selector in selectors:
            if selector is not None:
                with under(key):
                    check_css(selector)
    found: Picked = call.service.workers.run(Job(picking.pick, (call.service.snapshots[id].page, body)))
    return found


@route("POST", "/snapshots/{id}/suggest")
def suggest(call: Call, id: str, body: Examples) -> Rules:
    """Suggest a template: for example values, for the page's lists, or for whatever the page offers."""
    job = Job(jobs.suggest, (call.service.snapshots[id].page, body.examples, body.groups))
    return Rules(template=call.service.workers.run(job))


def _fetched(call: Call, plan: Plan) -> Snapshot:
    request = call.service.request(plan)
    own = [getattr(plan.watch, key) for key in ("url", *FetchOptions.__struct_fields__)]
    sent = msgspec.json.encode([own, call.service.fetching]).decode()
    try:
        snapshot: Snapshot = call.service.workers.run(Job(snapshots.take, (request.options, sent), request))
    except PageError as error:
        raise PageError(error.kind, scrub(error.message, sent), error.status) from None
    return snapshot
