"""Runs the checks of claimed watches in the pool, and writes their results in batches."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from pagehound.errors import ConfigError, PageError, StoreError
from pagehound.pipeline.pool import Pool
from pagehound.pipeline.worker import as_page_error
from pagehound.store import history, outbox, watches
from pagehound.store.database import Database
from pagehound.store.watches import StoredWatch
from pagehound.watch.check import Report, check_page, failed
from pagehound.watch.judge import Occasion, Steps
from pagehound.watch.library import Library
from pagehound.watch.result import CheckResult
from pagehound.watch.state import Version, WatchState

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
            self._running += 1
            steps = check_page(stored, occasion, state, self._overrides, partial(self._version, stored.id, ""))
            self._advance(stored, occasion, steps, None)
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
        with self._database.write() as connection:
            current = watches.unedited(connection, [report.stored for report in self._reports])
            stale = [report.stored.id for report in self._reports if report.stored.id not in current]
            reports = [report for report in self._reports if report.stored.id in current]
            _write(connection, reports)
            watches.release(connection, self._claimant, stale)
        self._reports, self._written_at = [], time.monotonic()
        self.overtaken += stale
        return [report.result for report in reports]

    def _advance(self, stored: StoredWatch, occasion: Occasion, steps: Steps[Report], result: Any) -> None:
        try:
            job = steps.throw(result) if isinstance(result, PageError) else steps.send(result)
        except StopIteration as end:
            self._finish(end.value)
        except (ConfigError, StoreError) as error:
            kind = "settings" if isinstance(error, ConfigError) else "store"
            self._finish(failed(stored, occasion, PageError(kind, str(error))))
        except Exception as error:  # noqa: BLE001 - one watch never stops the others
            self._finish(failed(stored, occasion, as_page_error(error)))
        else:
            self._pool.submit(job, partial(self._advance, stored, occasion, steps))

    def _finish(self, report: Report) -> None:
        self._running -= 1
        self._reports.append(report)

    def _version(self, watch_id: int, page: str, number: int) -> tuple[Version, history.Base] | None:
        with self._database.read() as connection:
            found = history.version(connection, watch_id, page, number)
        return (Version.of(found[0]), found[1]) if found else None


def _write(connection: Connection, reports: list[Report]) -> None:
    watches.change(connection, [_columns(report) for report in reports])
    versions = [version for report in reports for version in report.versions]
    history.add(connection, versions, [report.change for report in reports if report.change])
    outbox.add(connection, [item for report in reports for item in report.outbox])
    for report in reports:
        count, seconds = report.occasion.plan.watch.retention
        if (count or seconds) and report.versions:
            since = report.occasion.now - seconds if seconds else None
            first = history.first_number_kept(connection, report.stored.id, count=count, since=since)
            needed = {("", number) for number in report.state.page.missing.values()}
            history.prune(connection, report.stored.id, first, needed)


def _columns(report: Report) -> dict[str, Any]:
    stored, now = report.stored, report.occasion.now
    slot = max(now, stored.due_at) if report.occasion.scheduled else now  # a round may take it a little early
    return {
        "watch_id": stored.id,
        "claimed_by": None,
        "checked_at": now,
        "changed_at": now if report.result.outcome == "changed" else stored.changed_at,
        "due_at": report.occasion.plan.watch.schedule.next_due(stored.name, slot),
        "health": report.health,
        "summary": report.summary,
        "state": report.state.to_json(),
    }
