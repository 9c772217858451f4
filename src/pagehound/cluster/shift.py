"""A worker's work between two failures of the store. What a shift leaves unwritten is still due, or still queued."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from pagehound.cluster import checks
from pagehound.cluster.relay import Errands
from pagehound.pipeline.pool import Pool
from pagehound.store import workers
from pagehound.store.database import Database
from pagehound.store.queue import Queue
from pagehound.store.workers import StoredWorker
from pagehound.watch.checker import Checker
from pagehound.watch.library import Library
from pagehound.watch.result import CheckResult
from pagehound.watch.rounds import MAX_UNDER_WAY

_IDLE_POLL = 0.25
_CRAWLING_POLL = 0.04
_CRAWLING_SECONDS = 2
"""For how long after a crawl's last page more are expected."""
_SHUTDOWN_SECONDS = 5


class Shift:
    """`giver` is the claimant of the watches that this worker has put in the queue."""

    def __init__(
        self, database: Database, queue: Queue, pool: Pool, me: StoredWorker, giver: int, overrides: Mapping[str, Any]
    ) -> None:
        self._database = database
        self._queue = queue
        self._pool = pool
        self._me = me
        self._giver = giver
        self._part = str(me.claimant)
        with database.write(self._part) as connection:
            workers.revoke(connection, me.claimant)
            self._checker = Checker(database, pool, me.claimant, Library(connection), overrides)
        self.errands = Errands(queue, pool, me.browser)
        self._checks_at = self._pages_at = self._crawling_until = 0.0

    def step(self) -> Iterator[CheckResult]:
        if time.monotonic() >= self._checks_at:
            self._checks_at = time.monotonic() + _IDLE_POLL
            if self._has_room() and not self._take_checks():
                yield from self._queue_checks()
        if time.monotonic() >= self._pages_at:
            self._swap_pages()
        yield from self._checker.step(max(min(self._checks_at, self._pages_at) - time.monotonic(), 0))
        self._checker.overtaken.clear()  # they are still due
        self._me.under_way = len(self._checker)

    def end(self) -> Iterator[CheckResult]:
        """What is under way gets a moment to finish."""
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while (len(self._checker) or len(self._pool)) and time.monotonic() < deadline:
            yield from self._checker.step()
        yield from self._checker.write()
        with self._database.write(self._part) as connection:
            self.errands.answer(connection)
            for job in self.errands.jobs:
                self._queue.give_back(connection, job)

    def _has_room(self) -> bool:
        return len(self._checker) < MAX_UNDER_WAY and self._pool.wants_more()

    def _take_checks(self) -> bool:
        with self._database.write(self._part) as connection:
            if (claimed := checks.take(connection, self._queue, self._me.claimant, self._me.browser)) is None:
                return False
            self._checker.library = Library(connection)  # never a file of this machine, which may be out of date
        self._checker.start(claimed, scheduled=True)
        self._checks_at = 0
        return True

    def _queue_checks(self) -> list[CheckResult]:
        with self._database.write(self._part) as connection:
            count, set_aside = checks.queue_due(connection, self._queue, self._giver)
        if count:
            self._take_checks()
        if count <= checks.TAKEN_AT_ONCE:  # let more fall due, which is cheaper than queueing each by itself
            self._checks_at = time.monotonic() + _IDLE_POLL
        return set_aside

    def _swap_pages(self) -> None:
        with self._database.write(self._part) as connection:
            self.errands.answer(connection)
            took = self._has_room() and self.errands.take(connection)
        now = time.monotonic()
        if took or self.errands.jobs:
            self._crawling_until = now + _CRAWLING_SECONDS
        self._pages_at = now + (_CRAWLING_POLL if now < self._crawling_until else 2 * _IDLE_POLL)
