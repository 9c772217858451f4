"""What has changed: across watches, and in one watch's history."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace
from starlette.responses import Response

from pagehound.config.typed import read
from pagehound.record import Record
from pagehound.store.browsing import Window
from pagehound.watch import browsing, review
from pagehound.watch.browsing import Logged
from pagehound.watch.history import EXTRA_COLUMNS, History
from pagehound.watch.masks import shown_url
from pagehound.watch.review import Review
from pagehound.watch.settings import Settings
from pagehound.web.api.paging import LIMITS, NUMBERS, PREFIX, Paged, Paging, Stretch, sliced
from pagehound.web.api.templates import Rules, with_template
from pagehound.web.downloads import MEDIA_TYPES, Format, download
from pagehound.web.routing import Call, Routes, check_range

route = Routes(PREFIX)

_IDS = range(2**63)

Download = Annotated[Response, tuple(name for name in MEDIA_TYPES if name != "yaml")]


class ChangeQuery(Struct, frozen=True, kw_only=True):
    watch: str | None = None
    tag: str | None = None
    before: int | None = None
    after: int | None = None
    """With `before`, it bounds the ids."""
    offset: int = 0
    limit: int = 50

    def __post_init__(self) -> None:
        check_range(self, before=_IDS, after=_IDS, offset=NUMBERS, limit=LIMITS)


class Versions(Struct, frozen=True, kw_only=True):
    old: int | None = None
    new: int | None = None
    page: str = ""
    """In a site watch, the page's URL."""

    def __post_init__(self) -> None:
        check_range(self, old=NUMBERS, new=NUMBERS)


class KeptVersion(Struct):
    version: int
    time: datetime
    page: str
    changed: bool
    """False if only something unwatched differs."""


class Export(Struct, frozen=True, kw_only=True):
    format: Format = "json"
    group: str | None = None


@route("GET", "/changes")
def list_changes(call: Call, query: ChangeQuery) -> Stretch[Logged]:
    """List changes and failures, newest first. New ones do not shift `next`."""
    if query.watch is not None:
        call.service.need_watch(query.watch, removed=True)
    database, limit = call.service.database, query.limit
    window = Window(limit + 1, query.offset, query.before, query.after)
    found = browsing.log(database, window, watch=query.watch, tag=query.tag)
    return Stretch(found[:limit], call.link(before=found[limit - 1].id, offset=None) if len(found) > limit else None)


@route("GET", "/watches/{name}/versions")
def list_versions(call: Call, name: str, query: Paging) -> Paged[KeptVersion]:
    """List the kept versions of a watch's page, newest first."""
    entries = reversed(past_of(call, name).entries)
    versions = [KeptVersion(e.number, datetime.fromtimestamp(int(e.time), UTC), e.page, e.changed) for e in entries]
    return sliced(call, query, versions)


@route("GET", "/watches/{name}/diff")
def compare_versions(call: Call, name: str, query: Versions) -> Review:
    """Compare two versions; by default, those of the last change."""
    past = past_of(call, name)
    found: Review = call.service.workers.run(
        review.review_job(past, *review.pair(past, query.page, query.old, query.new))
    )
    return found


@route("GET", "/watches/{name}/history")
def export_history(call: Call, name: str, query: Export) -> Download:
    """Get the first record and each changed one."""
    past = past_of(call, name)
    return download(name, map(_shown, past.records()), past.layout(), query.format, query.group)


@route("POST", "/watches/{name}/history")
def replay_history(call: Call, name: str, query: Export, body: Annotated[Settings, Rules]) -> Download:
    """Run other rules over every kept version, with no network."""
    past, template = past_of(call, name), read(with_template(body), Rules).compiled()
    layout = replace(template.layout_of([]), extra=EXTRA_COLUMNS)
    return download(name, map(_shown, past.replayed(template)), layout, query.format, query.group)


def past_of(call: Call, name: str) -> History:
    call.service.need_watch(name, removed=True)
    return call.service.hound.past(name)


def _shown(record: Record) -> Record:
    return replace(record, url=record.url and shown_url(record.url))
