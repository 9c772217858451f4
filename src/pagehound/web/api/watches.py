"""Watches: their settings, and what can be done to them."""

import time
from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import asdict
from starlette.responses import Response

from pagehound.cluster.status import Load
from pagehound.compare.ignore import Ignore
from pagehound.config.yamlfile import to_yaml
from pagehound.errors import ConfigError, UsageError
from pagehound.pipeline.job import Job
from pagehound.record import Value
from pagehound.store.browsing import Filter, Order, State
from pagehound.watch import browsing
from pagehound.watch.browsing import Listed
from pagehound.watch.masks import shown, shown_url
from pagehound.watch.remote import Saved
from pagehound.watch.result import CheckResult
from pagehound.watch.settings import Settings, Watch
from pagehound.watch.status import Waiting
from pagehound.watch.watchfile import Applied, WatchFile
from pagehound.web import jobs
from pagehound.web.api.paging import PREFIX, Paged, Paging, paged, sliced
from pagehound.web.api.templates import with_template
from pagehound.web.downloads import MEDIA_TYPES, attachment
from pagehound.web.problems import not_found, taken
from pagehound.web.routing import Call, Routes

route = Routes(PREFIX)

_PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.2


class WatchQuery(Paging, frozen=True, kw_only=True):
    q: str = ""
    tag: str | None = None
    state: State = "all"
    sort: Order = "changed"

    @property
    def filter(self) -> Filter:
        return Filter(self.q, self.tag, self.state)


class WatchReply(Listed):
    """A watch, with its own settings. Secrets in them are hidden as `***`."""

    settings: Settings
    notes: list[str]


class Removal(Struct, frozen=True):
    purge: bool = False


class Bulk(Struct, frozen=True, kw_only=True):
    """One action, on the watches in `names` or on all that are `matching`."""

    action: Literal["check", "read", "pause", "resume", "tag", "untag", "remove", "purge"]
    names: tuple[str, ...] = ()
    matching: Filter | None = None
    tag: str = ""


class Done(Struct):
    count: int


class Trial(Struct, frozen=True):
    dry_run: bool = False


class Mended(Struct):
    rule: str
    css: str | None
    """None if the element seems to be gone."""
    value: Value


@route("GET", "/watches")
def list_watches(call: Call, query: WatchQuery) -> Paged[Listed]:
    """List watches. `q` searches names, addresses, tags and latest values."""
    found = browsing.listing(call.service.database, query.filter, query.sort, query.offset, query.limit)
    return paged(call, query, found.watches, found.counts[query.state])


@route("POST", "/watches", 201)
def add_watch(call: Call, body: Annotated[Settings, Watch]) -> WatchReply:
    """Add a watch. The scheduler takes its baseline at once."""
    name = body.get("name")
    if isinstance(name, str) and browsing.exists(call.service.database, name):
        raise taken("watch", name)
    return _reply(call, call.service.remote.add(with_template(body)))


@route("GET", "/watches/{name}")
def get_watch(call: Call, name: str) -> WatchReply:
    """Get a watch's settings and state."""
    call.service.need_watch(name)
    return _reply(call, Saved(name))


@route("PATCH", "/watches/{name}")
def edit_watch(call: Call, name: str, body: Annotated[Settings, Watch]) -> WatchReply:
    """Replace the given settings. A null puts one back to its default, and a mask keeps its secret."""
    call.service.need_watch(name)
    return _reply(call, call.service.remote.edit(name, with_template(body)))


@route("PUT", "/watches/{name}")
def put_watch(call: Call, name: str, body: Annotated[Settings, Watch]) -> WatchReply:
    """Create a watch, or replace all of its settings. Its history goes on."""
    if not browsing.exists(call.service.database, name):
        return add_watch(call, body | {"name": name})
    return edit_watch(call, name, dict.fromkeys(call.service.remote.settings(name)) | body)


@route("DELETE", "/watches/{name}", 204)
def remove_watch(call: Call, name: str, query: Removal) -> None:
    """Stop watching. The history stays, unless `purge`."""
    call.service.need_watch(name, removed=query.purge)
    call.service.hound.remove(name, purge=query.purge)


@route("POST", "/watches/{name}/check")
def check_watch(call: Call, name: str) -> CheckResult:
    """Check a watch now, and wait for the result. A check that is under way ends first."""
    service, deadline = call.service, time.monotonic() + _PATIENCE_SECONDS
    service.need_watch(name)
    while not (results := list(service.hound.round(name, **service.fetching))):
        if time.monotonic() > deadline:
            raise UsageError(f"another check of {name!r} has still not ended; try again later")
        time.sleep(_POLL_SECONDS)
    result = results[0]
    service.report(result)
    return CheckResult(name, shown_url(result.url), result.outcome, result.message, result.error, result.changes)


@route("POST", "/watches/{name}/pause")
def pause_watch(call: Call, name: str) -> WatchReply:
    """Stop checking a watch for now."""
    call.service.need_watch(name)
    call.service.hound.pause(name)
    return _reply(call, Saved(name))


@route("POST", "/watches/{name}/resume")
def resume_watch(call: Call, name: str) -> WatchReply:
    """Check a paused watch again."""
    call.service.need_watch(name)
    call.service.hound.resume(name)
    return _reply(call, Saved(name))


@route("POST", "/watches/{name}/noise")
def ignore_noise(call: Call, name: str, body: Trial) -> Ignore:
    """Ignore what caused the last change, and give the rules that this adds."""
    added: Ignore = call.service.workers.run(_mending(call, "noise", name, body))
    return added


@route("POST", "/watches/{name}/repair")
def repair_rules(call: Call, name: str, body: Trial) -> list[Mended]:
    """Accept a new selector for each rule that has gone missing."""
    repairs = call.service.workers.run(_mending(call, "repair", name, body))
    return [Mended(rule, repair and repair.css, repair and repair.value) for rule, repair in repairs.items()]


@route("POST", "/watches/{name}/test-alert")
def send_test_alert(call: Call, name: str) -> dict[str, str | None]:
    """Send a test alert to each of a watch's targets, and give each one's error or null."""
    call.service.need_watch(name)
    if "://" in name or name.startswith("${"):
        raise UsageError("this watch's name looks like a target; rename it first")
    return call.service.hound.test_alert(name)


@route("POST", "/bulk")
def act_on_watches(call: Call, body: Bulk) -> Done:
    """Do the same to many watches. `check` makes them due, and does not wait."""
    service, hound = call.service, call.service.hound
    names = browsing.names(service.database, body.matching) if body.matching else body.names
    match body.action:
        case "check":
            browsing.make_due(service.database, names)
        case "read":
            browsing.mark_read(service.database, names)
        case "pause" | "resume":
            (hound.pause if body.action == "pause" else hound.resume)(*names)
        case "tag" | "untag":
            if not body.tag.strip():
                raise ConfigError("is required", "tag")
            service.remote.retag(names, body.tag.strip(), on=body.action == "tag")
        case "remove" | "purge":
            hound.remove(*names, purge=body.action == "purge")
    return Done(len(names))


@route("POST", "/apply")
def apply_watches(call: Call, body: WatchFile) -> Applied:
    """Create or edit the tags and watches of a watch file, by name. Settings that it leaves out stay as they are."""
    return call.service.remote.apply(body)


@route("GET", "/dump")
def dump_watches(call: Call) -> Annotated[Response, ("yaml",)]:
    """Get a watch file of every watch, with secrets hidden."""
    data = call.service.hound.dump()
    tags = {"tags": {name: shown(given) for name, given in data["tags"].items()}} if "tags" in data else {}
    text = to_yaml(tags | {"watches": [shown(given) for given in data["watches"]]})
    return Response(text, media_type=MEDIA_TYPES["yaml"], headers=attachment("watches", "yaml"))


@route("GET", "/load")
def get_load(call: Call) -> Load:
    """Get the workers, the backlog of due watches, and how many seconds late the first of them is."""
    return call.service.hound.load()


@route("GET", "/outbox")
def list_waiting(call: Call, query: Paging) -> Paged[Waiting]:
    """List the alerts and saves that have not arrived."""
    return sliced(call, query, call.service.hound.waiting())


@route("POST", "/outbox/deliver")
def deliver_waiting(call: Call) -> Done:
    """Try everything that waits, now, and count what has still not arrived."""
    return Done(len(call.service.hound.deliver()))


@route("DELETE", "/outbox/{id}", 204)
def drop_waiting(call: Call, id: str) -> None:
    """Give up on an alert or a save."""
    if id not in {str(item.id) for item in call.service.hound.waiting()}:
        raise not_found("such alert or save waiting")
    call.service.hound.drop_waiting(int(id))


def _reply(call: Call, saved: Saved) -> WatchReply:
    status = browsing.listed(call.service.database, saved.name)
    return WatchReply(**asdict(status), settings=call.service.remote.settings(saved.name), notes=saved.notes)


def _mending(call: Call, how: str, name: str, trial: Trial) -> Job:
    call.service.need_watch(name)
    return Job(jobs.mend, (call.service.database.location, how, name, trial.dry_run))
