"""Runs the checks of claimed watches in the pool, and writes their results in batches."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pagehound.errors import PageError
from pagehound.pipeline.pool import Pool
from pagehound.store import watches
from pagehound.store.database import Database
from pagehound.store.watches import StoredWatch
from pagehound.watch.check import check_page
from pagehound.watch.judge import Occasion
from pagehound.watch.library import Library
from pagehound.watch.memory import Memory
from pagehound.watch.report import Report, failed, write_reports
from pagehound.watch.result import CheckResult
from pagehound.watch.state import WatchState
from pagehound.watch.steps import Steps, drive
lazy from pagehound.watch.site.check import check_site

_BATCH_SECONDS = 0.25
_BATCH_SIZE = 500


class Checker:
    def __init__(
        self, database: Database, pool: Pool, claimant: int, library: Library, overrides: Mapping[str, Any]
    ) -> None:
        self.library = library
        self.overtaken: list[int] = []
        """The ids of watches that were edited during their check, whose result was therefore dropped."""
        self._database = database
        self._pool = pool
        self._claimant = claimant
        self._overrides = overrides
        self._running = 0
        self._claims: dict[int, StoredWatch] = {}
        """The latest for each id. A worker that stalled may lose a watch, and claim it again before it knows."""
        self._reports: list[Report] = []
        self._written_at = 0.0

    def __len__(self) -> int:
        """The checks that have started and are not written yet."""
        return self._running + len(self._reports)

    def start(self, claimed: Sequence[StoredWatch], *, scheduled: bool) -> None:
        """A scheduled check outside its watch's active hours is put off."""
        put_off = []
        for stored in claimed:
            plan, state, now = self.library.plan(stored.settings), WatchState.of(stored.state), time.time()
            schedule = plan.watch.schedule
            if scheduled and not schedule.is_active(max(now, stored.due_at)):
                put_off.append(
                    {"watch_id": stored.id, "due_at": schedule.next_due(stored.name, now), "claimed_by": None}
                )
                continue
            occasion = Occasion(
                plan, plan.digest(self._overrides), now, stored.checked_at, state.versions + 1, scheduled
            )
            occasion.failing, occasion.new_condition = bool(state.failures), plan.watch.when != state.when
            self._running += 1
            self._claims[stored.id] = stored
            check = _check_site if plan.watch.crawl else check_page
            steps = check(stored, occasion, state, self._overrides, Memory(self._database, stored.id))
            drive(self._pool, steps, partial(self._finish, stored, occasion))
        if put_off:
            with self._database.write() as connection:
                watches.change(connection, put_off)

    def step(self, timeout: float = _BATCH_SECONDS) -> list[CheckResult]:
        """Let the checks go on for a moment. A result is given only once it is safely in the store."""
        if self._running or not self._reports:
            self._pool.pump(min(timeout, _BATCH_SECONDS) if self._reports else timeout)
        waited = time.monotonic() - self._written_at
        if self._running and len(self._reports) < _BATCH_SIZE and waited < _BATCH_SECONDS:
            return []
        return self.write()

    def write(self) -> list[CheckResult]:
        if not self._reports:
            return []
        latest = [report for report in self._reports if self._claims.get(report.stored.id) is report.stored]
        with self._database.write(str(self._claimant)) as connection:
            current = watches.unedited(connection, [report.stored for report in latest])
            stale = [report.stored.id for report in latest if report.stored.id not in current]
            reports = [report for report in latest if report.stored.id in current]
            write_reports(connection, reports)
            watches.release(connection, self._claimant, stale)
        for report in latest:
            del self._claims[report.stored.id]
        self._reports, self._written_at = [], time.monotonic()
        self.overtaken += stale
        return [report.result for report in reports]

    def _finish(self, stored: StoredWatch, occasion: Occasion, report: Report | PageError) -> None:
        self._running -= 1
        self._reports.append(failed(stored, occasion, report) if isinstance(report, PageError) else report)


def _check_site(*arguments: Any) -> Steps[Report]:
    """The crawler is loaded only for a watch that needs it."""
    return check_site(*arguments)
