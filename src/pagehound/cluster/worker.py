"""One of many processes that check, crawl and deliver from one PostgreSQL store, until it is told to stop."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from typing import Any

from sqlalchemy import Connection

from pagehound.cluster import checks, kinds, politeness
from pagehound.cluster.crawls import Leads
from pagehound.cluster.relay import drop_unwanted_answers
from pagehound.cluster.shift import Shift
from pagehound.deliver.courier import Courier
from pagehound.errors import StoreError
from pagehound.fetch.browser_setup import browser_problem
from pagehound.pipeline.pool import Pool
from pagehound.store import hosts, outbox, tables, workers
from pagehound.store.database import Database
from pagehound.store.queue import Queue
from pagehound.watch.result import CheckResult

_UPKEEP_SECONDS = 1.0
_RETRY_SECONDS = 1.0


class Worker:
    """It takes rendered pages if it has a browser and `browser` allows. With `saves`, saved files land here."""

    def __init__(
        self,
        database: Database,
        on_result: Callable[[CheckResult], None],
        on_note: Callable[[str], None],
        overrides: Mapping[str, Any] | None = None,
        *,
        processes: int | None = None,
        browser: bool = True,
        saves: bool = False,
    ) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.browser = browser and browser_problem() is None
        self._database = database
        self._on_result = on_result
        self._on_note = on_note
        self._overrides = overrides or {}
        self._processes = processes
        self._saves = saves
        self._queue = Queue(database.lease)
        self._stop = threading.Event()
        self._notes: set[str] = set()

    def stop(self) -> None:
        """Safe to call from another thread or a signal handler."""
        self._stop.set()

    def run(self) -> None:
        """On stopping, what is under way gets a moment to finish. The rest goes to other workers."""
        database = self._database
        with database.write() as connection:
            self._queue.install(connection)
            if self._saves:
                workers.appoint(connection, outbox.SAVES, socket.gethostname())
        with database.claimant(tables.watches) as claimant, database.claimant(tables.watches) as giver:
            me = workers.StoredWorker(claimant, self.name, self.browser, time.time())
            with closing(Leads(database, self._queue, self.browser, self._on_note)) as leads:
                while not self._stop.is_set():
                    try:
                        self._work(me, giver, leads)
                    except StoreError as error:
                        self._tell([f"{error} (trying again)"])
                        self._stop.wait(_RETRY_SECONDS)
            with suppress(StoreError), database.write(str(claimant)) as connection:  # or else others tidy up
                leads.settle(connection)
                workers.remove(connection, claimant)

    def _work(self, me: workers.StoredWorker, giver: int, leads: Leads) -> None:
        database = self._database
        with (
            closing(politeness.SharedPoliteness(database)) as shared,
            Pool(self._processes, shared) as pool,
            Courier(database) as courier,
        ):
            lapses, upkeep_at = database.presence.lapses, 0.0
            shift = Shift(database, self._queue, pool, me, giver, self._overrides)
            pool.warm_up("pagehound.watch.observe")
            while not self._stop.is_set():
                if database.presence.lapses != lapses:  # to go on would fetch and send what others now do
                    self._on_note("this worker lost its lease; it drops the work that it had, and starts afresh")
                    return
                if time.monotonic() >= upkeep_at:
                    self._report(me, self._upkeep(me, giver, shift, leads))
                    courier.start_due()
                    upkeep_at = time.monotonic() + min(_UPKEEP_SECONDS, database.lease / 4)
                self._report(me, shift.step())
            self._report(me, shift.end())

    def _report(self, me: workers.StoredWorker, results: Iterable[CheckResult]) -> None:
        for result in results:
            me.checks += 1
            self._on_result(result)

    def _upkeep(self, me: workers.StoredWorker, giver: int, shift: Shift, leads: Leads) -> list[CheckResult]:
        database = self._database
        with database.write("upkeep") as connection:
            workers.put(connection, me)
            leads.settle(connection)
            self._queue.heartbeat(connection, shift.errands.jobs + leads.jobs)
            leads.take(connection)
            living = self._bury_the_dead(connection)
            drop_unwanted_answers(connection, database, self._queue)
            has_browser = any(worker.browser for worker in living)
            set_aside = [] if has_browser else checks.sort_again(connection, self._queue, giver)
            self._queue.prune(connection)
            notes = self._troubles(connection, living)
        with database.write(politeness.PART) as connection:
            hosts.tidy(connection, database.presence)
        self._tell(notes)
        return set_aside

    def _bury_the_dead(self, connection: Connection) -> list[workers.StoredWorker]:
        """Give the living."""
        presence, living = self._database.presence, []
        for worker in workers.listed(connection):
            if presence.is_alive(worker.claimant):
                living.append(worker)
                continue
            workers.suspect(connection, worker.claimant)
            workers.revoke(connection, worker.claimant)
            workers.remove(connection, worker.claimant)
            self._on_note(f"the worker {worker.name} has died or stopped answering; its work goes to the others")
        presence.free_abandoned(connection, tables.watches)
        workers.clear_suspects(connection)
        return living

    def _troubles(self, connection: Connection, living: list[workers.StoredWorker]) -> list[str]:
        notes = []
        if not any(worker.browser for worker in living) and any(
            kind.startswith(kinds.RENDERED) for kind in self._queue.kinds(connection)
        ):
            notes.append(
                "rendered pages are waiting, and no worker has a browser; `pagehound doctor` says what it needs"
            )
        home = workers.machine(connection, outbox.SAVES)
        is_staffed = home is None or any(worker.name.rpartition(":")[0] == home for worker in living)
        if not is_staffed and outbox.SAVES in outbox.ready_lanes(connection, time.time(), early=True):
            notes.append(f"saves are waiting for a worker on {home}, which has the files; --saves moves that duty")
        return notes

    def _tell(self, notes: list[str]) -> None:
        """Each once, for as long as it stays true."""
        for note in set(notes) - self._notes:
            self._on_note(note)
        self._notes = set(notes)
