"""A pool whose jobs are done by all workers: the leader's end of it, and the end that does them."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import msgspec
from sqlalchemy import Connection

from pagehound.cluster import kinds
from pagehound.cluster.parcels import Parcel, unwrap, wrap
from pagehound.errors import PageError, StoreError
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool
from pagehound.store import queue as queues
from pagehound.store.database import Database
from pagehound.store.queue import Queue

_PARCEL_SIZE = 8
_PARCELS_AT_ONCE = 2
_ANSWERS_AT_ONCE = 50
_POLL_SECONDS = 0.05
_MAX_DEATHS = 4

_decode = msgspec.msgpack.Decoder(Parcel).decode


class Relay(Pool):
    """It starts no process. A job may be done twice, but its result is handed over once."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._queue_of_jobs = Queue(database.lease)
        self._claimant = database.presence.enter()
        self._address = f"{kinds.ANSWERS}{self._claimant}"
        self._tickets = count()
        self._unsent: dict[str, list[tuple[int, bytes]]] = {}
        self._awaited: dict[int, Callable[[Any], None]] = {}
        self._lapses = database.presence.lapses

    def __len__(self) -> int:
        return len(self._awaited)

    def close(self) -> None:
        self._database.presence.leave(self._claimant)

    def submit(self, job: Job, then: Callable[[Any], None]) -> None:
        self._awaited[ticket := next(self._tickets)] = then
        kind = kinds.needing(kinds.PAGES, bool(job.request and job.request.options.render))
        self._unsent.setdefault(kind, []).append((ticket, wrap(job)))

    def pump(self, timeout: float = _POLL_SECONDS) -> None:
        parcels = [
            (kind, msgspec.msgpack.encode(Parcel(self._address, items[start : start + _PARCEL_SIZE])))
            for kind, items in self._unsent.items()
            for start in range(0, len(items), _PARCEL_SIZE)
        ]
        if self._database.presence.lapses != self._lapses:
            raise StoreError("the crawl's leader lost its lease, so answers may have been dropped")
        with self._database.write(self._address) as connection:
            self._queue_of_jobs.put(connection, parcels)
            answers = self._queue_of_jobs.take(connection, [self._address], _ANSWERS_AT_ONCE)
            self._queue_of_jobs.finish(connection, answers)
        self._unsent = {}
        for answer in answers:
            for ticket, result in _decode(answer.payload or b"").items:
                if then := self._awaited.pop(ticket, None):
                    then(unwrap(result))
        if not answers:
            time.sleep(min(timeout, _POLL_SECONDS))


@dataclass(slots=True)
class _Errand:
    job: queues.Job
    parcel: Parcel
    results: list[tuple[int, bytes]] = field(default_factory=list)

    def keep(self, ticket: int, result: object) -> None:
        self.results.append((ticket, wrap(result)))


class Errands:
    """The parcels that one worker has taken."""

    def __init__(self, queue: Queue, pool: Pool, browser: bool) -> None:
        self._queue = queue
        self._pool = pool
        self._kinds = kinds.within_reach(kinds.PAGES, browser)
        self._taken: dict[int, _Errand] = {}

    @property
    def jobs(self) -> list[queues.Job]:
        return [errand.job for errand in self._taken.values()]

    def take(self, connection: Connection) -> bool:
        jobs = self._queue.take(connection, self._kinds, _PARCELS_AT_ONCE)
        for job in jobs:
            if job.id not in self._taken:  # after a late heartbeat, a worker may be given its own job
                self._begin(connection, job)
        return bool(jobs)

    def answer(self, connection: Connection) -> None:
        for errand in [each for each in self._taken.values() if len(each.results) == len(each.parcel.items)]:
            address = errand.parcel.address
            self._queue.put(connection, [(address, msgspec.msgpack.encode(Parcel(address, errand.results)))])
            self._queue.finish(connection, [self._taken.pop(errand.job.id).job])

    def _begin(self, connection: Connection, job: queues.Job) -> None:
        parcel, deaths = _decode(job.payload or b""), self._queue.deaths(connection, job)
        if deaths and len(parcel.items) > 1:  # so that a page that is to blame takes no others with it
            singles = [msgspec.msgpack.encode(Parcel(parcel.address, [item])) for item in parcel.items]
            self._queue.put(connection, [(job.entrypoint, single) for single in singles])
            self._queue.finish(connection, [job])
            return
        self._taken[job.id] = errand = _Errand(job, parcel)
        for ticket, data in parcel.items:
            if deaths >= _MAX_DEATHS:
                errand.keep(ticket, PageError("crash", f"set aside, since {deaths} workers died while reading it"))
            elif isinstance(work := unwrap(data), Job):
                self._pool.submit(work, partial(errand.keep, ticket))
            else:
                errand.keep(ticket, work)


def drop_unwanted_answers(connection: Connection, database: Database, queue: Queue) -> None:
    """Those whose leader is gone."""
    for kind in queue.kinds(connection):
        if kind.startswith(kinds.ANSWERS) and not database.presence.is_alive(int(kind.removeprefix(kinds.ANSWERS))):
            queue.drop(connection, kind)
