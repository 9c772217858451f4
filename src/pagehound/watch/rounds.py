"""One round of checks."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from pagehound.pipeline.pool import Pool
from pagehound.store import tables, watches
from pagehound.store.database import Database
from pagehound.store.watches import Selection
from pagehound.watch.catalog import find
from pagehound.watch.checker import Checker
from pagehound.watch.library import refreshed
from pagehound.watch.result import CheckResult

MAX_UNDER_WAY = 20_000
"""Wide, so that one slow host's many watches do not keep the others waiting."""
CLAIM_SIZE = 500
_LOAD_SECONDS = 0.2
_BUSY_SHARE = 0.6
_CLOCK_SLACK_SECONDS = 60


class Round:
    """Iterate over it for each result, as it is stored. `notes` then holds what the user should know."""

    def __init__(
        self,
        database: Database,
        names: Sequence[str] = (),
        *,
        tag: str | None = None,
        due: bool = False,
        overrides: Mapping[str, Any] | None = None,
        pool: Pool | None = None,
    ) -> None:
        self._database = database
        self._overrides = overrides or {}
        self._pool = Pool() if pool is None else pool
        self._library = refreshed(database)
        self.notes = self._library.notes
        with database.write() as connection:
            database.presence.free_abandoned(connection, tables.watches)
            if due:
                allow_for_clock(connection)
            named = tuple(stored.id for stored in find(connection, names)) if names else None
            self._selection = Selection(named, tag, time.time() if due else None)
            self._ids = deque(watches.selected_ids(connection, self._selection))
        self.total = len(self._ids)

    def __iter__(self) -> Iterator[CheckResult]:
        with self._pool as pool, self._database.claimant(tables.watches) as claimant:
            checker, busy = Checker(self._database, pool, claimant, self._library, self._overrides), 0
            window = _Window(pool)
            while self._ids or len(checker):
                more = self._ids and window.has_room(len(checker)) and pool.wants_more()
                if more:
                    ids = [self._ids.popleft() for _ in range(min(CLAIM_SIZE, len(self._ids)))]
                    with self._database.write() as connection:
                        claimed = watches.claim(connection, claimant, ids, self._selection)
                    busy += len(ids) - len(claimed)
                    checker.start(claimed, scheduled=self._selection.due_by is not None)
                yield from checker.step(0) if more else checker.step()
                if checker.overtaken:
                    checker.library = refreshed(self._database)
                    self._ids.extend(checker.overtaken)
                    checker.overtaken = []
        if busy:
            self.notes.append(f"{busy:,} left out, which another process was checking or had just changed")


class _Window:
    """How many checks are under way. More would only take up memory, for as long as these keep the workers busy."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._size = CLAIM_SIZE
        self._since, self._worked = time.monotonic(), pool.worked()

    def has_room(self, under_way: int) -> bool:
        if (seconds := time.monotonic() - self._since) > _LOAD_SECONDS:
            worked = self._pool.worked()
            if under_way >= self._size and worked - self._worked < _BUSY_SHARE * seconds:
                self._size = min(2 * self._size, MAX_UNDER_WAY)
            self._since, self._worked = self._since + seconds, worked
        return under_way < self._size


def allow_for_clock(connection: Connection) -> None:
    """After the clock has been set back, watches would otherwise wait for it to catch up."""
    now = time.time()
    early = watches.checked_after(connection, now + _CLOCK_SLACK_SECONDS)
    watches.change(connection, [{"watch_id": watch_id, "due_at": now} for watch_id in early])
