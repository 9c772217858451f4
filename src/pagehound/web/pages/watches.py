"""The list of watches, one watch's page, and the stream of changes."""

from datetime import datetime
from itertools import groupby

from msgspec import Struct
from starlette.responses import Response

from pagehound.compare.describe import describe
from pagehound.errors import PageError
from pagehound.record import Change
from pagehound.rules.template import template_from_json
from pagehound.store.browsing import Window
from pagehound.watch import browsing, review
from pagehound.watch.browsing import Logged
from pagehound.watch.history import History
from pagehound.web.api.changes import ChangeQuery, Versions, list_changes, past_of
from pagehound.web.api.watches import WatchQuery
from pagehound.web.pages.chart import chart
from pagehound.web.pages.passages import View, is_changed, lines_for
from pagehound.web.pages.rendering import render
from pagehound.web.routing import Call, Routes

route = Routes()

_CHARTED_CHANGES = 500
_CHOOSABLE_VERSIONS = 300


class Looking(Versions, frozen=True, kw_only=True):
    view: View = "highlighted"


class RowChanges(Struct):
    group: str
    columns: list[str]
    changes: list[Change]


@route("GET", "/")
def watch_list(call: Call, query: WatchQuery) -> Response:
    database = call.service.database
    listing = browsing.listing(database, query.filter, query.sort, query.offset, query.limit)
    load = call.service.hound.load()
    return render(call, "watches.html", query=query, listing=listing, tags=browsing.tags(database), load=load)


@route("GET", "/changes")
def change_list(call: Call, query: ChangeQuery) -> Response:
    tags = browsing.tags(call.service.database)
    return render(call, "changes.html", query=query, found=list_changes(call, query), tags=tags)


@route("GET", "/watches/{name}")
def watch_page(call: Call, name: str, query: Looking) -> Response:
    past, database = past_of(call, name), call.service.database
    watch = browsing.listed(database, name)
    log = browsing.log(database, Window(_CHARTED_CHANGES), watch=name, firsts=True)
    waiting = browsing.waiting(database, past.stored.id) if watch.undelivered else []
    values = {"watch": watch, "past": past, "log": log, "query": query, "waiting": waiting}
    is_site = any(entry.page for entry in past.entries)
    if is_site and not query.page:
        values["site"] = _site(past, log, query)
    elif past.entries:
        values |= _latest(past, [] if is_site else log, query.page, watch.checked_at) | _compared(call, past, query)
    return render(call, "watch.html", **values)


def _latest(past: History, log: list[Logged], page: str, checked_at: datetime | None) -> dict[str, object]:
    review.pair(past, page, None, None)
    entry = next(entry for entry in reversed(past.entries) if entry.page == page)
    version = past.version(page, entry.number)
    record, template = version.record, template_from_json(version.template)
    series = review.series(record, log, checked_at) if log else {}
    return {
        "record": record,
        "plain": template.is_plain,
        "messages": review.messages(template, record, datetime.fromtimestamp(entry.time, past.watch.schedule.zone)),
        "charts": {name: chart(points) for name, points in series.items()},
    }


def _compared(call: Call, past: History, query: Looking) -> dict[str, object]:
    old, new = review.pair(past, query.page, query.old, query.new)
    recent = [entry for entry in past.entries if entry.page == query.page][-_CHOOSABLE_VERSIONS:]
    versions = {entry.number: entry for entry in (*recent, old, new)}
    values: dict[str, object] = {"old": old, "new": new, "versions": [versions[n] for n in sorted(versions)][::-1]}
    try:
        found: review.Review = call.service.workers.run(review.review_job(past, old, new))
    except PageError as error:
        return values | {"unreadable": error.message}
    return values | {
        "review": found,
        "field_changes": [change for change in found.changes if not _is_row(change)],
        "row_changes": _by_group(found.changes),
        "lines": lines_for(found.text, query.view if old != new else "highlighted"),
        "text_changed": is_changed(found.text),
        "is_changed": is_changed,
    }


def _site(past: History, log: list[Logged], query: Looking) -> dict[str, object]:
    """One check of a site watch, page by page."""
    checks = [logged for logged in log if logged.outcome != "failed" and query.new in (None, logged.version)]
    changes = sorted(checks[0].changes, key=lambda change: change.url or "") if checks else []
    template, kept = past.library.plan(past.stored.settings).template, {entry.page for entry in past.entries}
    versions = {entry.page for entry in past.entries if checks and entry.number == checks[0].version}
    pages = [
        (url, {"message": describe(list(own), template).replace(f"{url} ", ""), "kept": url in versions})
        for url, own in groupby(changes, key=lambda change: change.url or "")
    ]
    return {"check": next(iter(checks), None), "pages": pages, "kept": kept}


def _is_row(change: Change) -> bool:
    return bool(change.group) and not change.field and any(isinstance(row, dict) for row in (change.old, change.new))


def _by_group(changes: list[Change]) -> list[RowChanges]:
    tables = []
    for group, run in groupby(filter(_is_row, changes), key=lambda change: change.group or ""):
        own = list(run)
        rows = (row for change in own for row in (change.new, change.old) if isinstance(row, dict))
        tables.append(RowChanges(group, list(dict.fromkeys(name for row in rows for name in row)), own))
    return tables
