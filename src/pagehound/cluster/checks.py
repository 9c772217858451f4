"""Due watches go into the queue in batches, and come out to be checked.

A watch is claimed all the way: by the worker that queued it, and then by the one that took its job. Whichever of
them dies, the watch falls free and is still due.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from pagehound.cluster import kinds
from pagehound.errors import PageError
from pagehound.store import watches, workers
from pagehound.store.queue import Job, Queue
from pagehound.store.watches import StoredWatch
from pagehound.watch.alerts import FAILURES_BEFORE_ALERT
from pagehound.watch.catalog import Catalog
from pagehound.watch.judge import Occasion
from pagehound.watch.library import Library
from pagehound.watch.report import failed, write_reports
from pagehound.watch.result import CheckResult
from pagehound.watch.state import WatchState

_QUEUED_AT_ONCE = 1000
_JOBS_AT_ONCE = 5
_BATCH_SIZES = (50, 50, 100, 10, 1, 1)
"""By the workers that have died over a watch. Ever smaller batches find the one to blame, which is then set aside."""
_DEATHS_OF_A_SUSPECT = 2
TAKEN_AT_ONCE = _JOBS_AT_ONCE * _BATCH_SIZES[0]


class _Batch(Struct, array_like=True):
    giver: int
    due_by: float
    ids: list[int]


def queue_due(connection: Connection, queue: Queue, giver: int) -> tuple[int, list[CheckResult]]:
    """How many watches were due, and the results of those that were set aside."""
    due = watches.claim_due(connection, giver, time.time(), _QUEUED_AT_ONCE)
    return len(due), _put(connection, queue, giver, due)


def sort_again(connection: Connection, queue: Queue, giver: int) -> list[CheckResult]:
    """Queue afresh some of what waits for a browser that no worker has. A watch may need one no longer, or be gone."""
    jobs = queue.take(connection, [kinds.needing(kind, True) for kind in (kinds.CHECKS, kinds.SUSPECTS)], _JOBS_AT_ONCE)
    return _put(connection, queue, giver, _claim(connection, queue, giver, jobs))


def take(connection: Connection, queue: Queue, taker: int, browser: bool) -> list[StoredWatch] | None:
    """The watches of a few jobs, now claimed by `taker`. None if there was no job."""
    jobs = queue.take(connection, kinds.within_reach(kinds.CHECKS, browser), _JOBS_AT_ONCE)
    if max(workers.deaths(connection, taker).values(), default=0) < _DEATHS_OF_A_SUSPECT:
        jobs += queue.take(connection, kinds.within_reach(kinds.SUSPECTS, browser), 1)
    return _claim(connection, queue, taker, jobs) if jobs else None


def _put(connection: Connection, queue: Queue, giver: int, due: Sequence[StoredWatch]) -> list[CheckResult]:
    if not due:
        return []
    library, deaths, now = Library(connection), workers.deaths(connection, giver), time.time()
    groups: dict[tuple[str, int], list[int]] = defaultdict(list)
    set_aside = []
    for stored in due:
        if (count := deaths.get(stored.id, 0)) >= len(_BATCH_SIZES):
            set_aside.append(_set_aside(connection, stored, count))
            continue
        kind = kinds.SUSPECTS if count >= _DEATHS_OF_A_SUSPECT else kinds.CHECKS
        groups[kinds.needing(kind, bool(library.watch(stored.settings).render)), _BATCH_SIZES[count]].append(stored.id)
    jobs = [
        (kind, msgspec.json.encode(_Batch(giver, now, ids[start : start + size])))
        for (kind, size), ids in groups.items()
        for start in range(0, len(ids), size)
    ]
    queue.put(connection, jobs)
    return set_aside


def _claim(connection: Connection, queue: Queue, taker: int, jobs: Sequence[Job]) -> list[StoredWatch]:
    claimed: list[StoredWatch] = []
    for job in jobs:
        batch = msgspec.json.decode(job.payload or b"", type=_Batch)
        taken = workers.take_over(connection, batch.giver, taker, batch.ids, batch.due_by)
        watches.release(connection, batch.giver, _without(batch.ids, taken))
        claimed += taken
    queue.finish(connection, jobs)
    return claimed


def _without(ids: Sequence[int], taken: Sequence[StoredWatch]) -> list[int]:
    return list(set(ids) - {stored.id for stored in taken})


def _set_aside(connection: Connection, stored: StoredWatch, deaths: int) -> CheckResult:
    """Pause the watch, with a failure that is told at once."""
    catalog, state = Catalog(connection), WatchState.of(stored.state)
    state.failures = FAILURES_BEFORE_ALERT - 1
    plan = catalog.library.plan(stored.settings)
    occasion = Occasion(plan, plan.digest({}), time.time(), stored.checked_at, state.versions + 1, True)
    cause = f"paused, since {deaths} workers in a row died while checking it; `pagehound resume` tries it again"
    report = failed(replace(stored, state=state.to_json()), occasion, PageError("crash", cause))
    write_reports(connection, [report])
    catalog.set_paused(stored, True)
    return report.result
