"""Checks each watch when it is due, and delivers what waits, until it is told to stop."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from pagehound.deliver.courier import Courier
from pagehound.errors import StoreError
from pagehound.pipeline.pool import Pool
from pagehound.store import tables, watches
from pagehound.store.database import Database
from pagehound.watch.checker import Checker
from pagehound.watch.library import Library, refreshed
from pagehound.watch.result import CheckResult
from pagehound.watch.rounds import CLAIM_SIZE, MAX_UNDER_WAY, allow_for_clock

_SHORTEST_POLL = 0.2
_LONGEST_POLL = 1.0
"""Other processes add and edit watches, so the store is asked at least this often."""
_UPKEEP_SECONDS = 10
_SHUTDOWN_SECONDS = 5


class Scheduler:
    def __init__(
        self,
        database: Database,
        on_result: Callable[[CheckResult], None],
        on_note: Callable[[str], None],
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        self._database = database
        self._on_result = on_result
        self._on_note = on_note
        self._overrides = overrides or {}
        self._pool = Pool(background=True)
        self._stop = threading.Event()
        self._notes: set[str] = set()
        self._upkeep_at = 0.0
        self._clock_offset: float | None = None

    def stop(self) -> None:
        """Safe to call from another thread or a signal handler."""
        self._stop.set()
        self._pool.wake()

    def run(self) -> None:
        """On stopping, checks under way get a moment to finish. The rest stay due."""
        database = self._database
        with self._pool as pool, database.claimant(tables.watches) as claimant, Courier(database) as courier:
            checker = Checker(database, pool, claimant, refreshed(database), self._overrides)
            poll_at = 0.0
            while not self._stop.is_set():
                try:
                    if time.monotonic() >= poll_at:
                        self._upkeep()
                        poll_at = time.monotonic() + self._start_due(checker, claimant)
                        courier.start_due()
                    self._report(checker.step(max(poll_at - time.monotonic(), 0)))
                    checker.overtaken.clear()  # they are still due
                except StoreError as error:  # unwritten results are kept, and written once the store is back
                    self._on_note(f"{error} (trying again)")
                    self._stop.wait(_UPKEEP_SECONDS)
            deadline = time.monotonic() + _SHUTDOWN_SECONDS
            while len(checker) and time.monotonic() < deadline:
                self._report(checker.step())
            self._report(checker.write())

    def _report(self, results: list[CheckResult]) -> None:
        for result in results:
            self._on_result(result)

    def _start_due(self, checker: Checker, claimant: int) -> float:
        """Start what is due, and say how many seconds may pass before looking again."""
        with self._database.read() as connection:
            due = watches.next_due(connection)
        now = time.time()
        if due is None or due > now:
            return _LONGEST_POLL if due is None else min(max(due - now, _SHORTEST_POLL), _LONGEST_POLL)
        if len(checker) >= MAX_UNDER_WAY or not self._pool.wants_more():
            return _SHORTEST_POLL
        with self._database.write() as connection:
            claimed = watches.claim_due(connection, claimant, now, CLAIM_SIZE)
            checker.library = Library(connection)
        checker.start(claimed, scheduled=True)
        return 0 if len(claimed) == CLAIM_SIZE else _SHORTEST_POLL

    def _upkeep(self) -> None:
        """Follow template files, take over from processes that died, and notice a clock that was set back."""
        if time.monotonic() < self._upkeep_at:
            return
        self._upkeep_at = time.monotonic() + _UPKEEP_SECONDS
        notes = set(refreshed(self._database).notes)
        for note in notes - self._notes:
            self._on_note(note)
        self._notes, offset = notes, time.time() - time.monotonic()
        with self._database.write() as connection:
            self._database.presence.free_abandoned(connection, tables.watches)
            if self._clock_offset is None or offset < self._clock_offset - 1:
                allow_for_clock(connection)
        self._clock_offset = offset
