"""For whatever watches the watcher: a health check, and Prometheus metrics."""

from collections.abc import Iterator, Mapping
from typing import get_args

from starlette.responses import PlainTextResponse, Response

from pagehound.errors import StoreError
from pagehound.watch import browsing
from pagehound.watch.result import Outcome
from pagehound.web.routing import Call, Routes

route = Routes()


@route("GET", "/healthz")
def health(call: Call) -> Response:
    """It is open, so it tells nothing but whether the store answers."""
    try:
        browsing.exists(call.service.database, "")
    except StoreError:
        return PlainTextResponse("the store does not answer\n", 503)
    return PlainTextResponse("ok\n")


@route("GET", "/metrics")
def metrics(call: Call) -> Response:
    totals, load = browsing.totals(call.service.database), call.service.hound.load()
    healths = {f'{{health="{name}"}}': totals.health.get(name, 0) for name in ("new", "ok", "missing", "failing")}
    checks = {f'{{outcome="{name}"}}': call.service.checks[name] for name in get_args(Outcome)}
    lines = [
        *_metric("watches", "gauge", "Watches, by health.", healths),
        *_metric("watches_paused", "gauge", "Watches that are paused.", {"": totals.paused}),
        *_metric("checks_total", "counter", "Checks since the server started, by outcome.", checks),
        *_metric("workers", "gauge", "Workers on a PostgreSQL store, this server included.", {"": len(load.workers)}),
        *_metric("backlog", "gauge", "Watches that are due and have no result yet.", {"": load.backlog}),
        *_metric(
            "lateness_seconds", "gauge", "How long the first of them has been due.", {"": round(load.lateness, 3)}
        ),
        *_metric("undelivered", "gauge", "Alerts and saves that have not arrived.", {"": totals.undelivered}),
        *_metric("history_entries", "gauge", "Baselines, changes and failures in the store.", {"": totals.changes}),
    ]
    return Response("".join(lines), media_type="text/plain; version=0.0.4")


def _metric(name: str, kind: str, meaning: str, samples: Mapping[str, float]) -> Iterator[str]:
    yield f"# HELP pagehound_{name} {meaning}\n# TYPE pagehound_{name} {kind}\n"
    yield from (f"pagehound_{name}{labels} {value}\n" for labels, value in samples.items())
