"""Handing a crawl to the workers. One of them leads it; if that one dies, another goes on from what is stored."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

from sqlalchemy import Connection

from pagehound.cluster import kinds
from pagehound.cluster.politeness import SharedPoliteness
from pagehound.cluster.relay import Relay
from pagehound.crawler.run import Run, live_course
from pagehound.crawler.stored import Crawl, as_json
from pagehound.errors import StoreError, UsageError
from pagehound.pipeline.pool import Pool
from pagehound.store import crawls
from pagehound.store.database import Database
from pagehound.store.queue import Job, Queue

_CRAWLS_AT_ONCE = 4
_MAX_DEATHS = 10


def hand_over(database: Database, name: str) -> None:
    """Have the workers run a stored crawl, from where it stands."""
    queue = Queue(database.lease)
    with database.write() as connection:
        queue.install(connection)
        crawl = Crawl.find_idle(database, connection, name)
        kind = kinds.needing(kinds.CRAWL, bool(crawl.plan.course.options.render))
        queue.put_once(connection, kind, str(crawl.row.id).encode(), _key(crawl))


def recall(database: Database, name: str) -> None:
    """Take a crawl away from the workers. What they have stored stays, and the crawl can be resumed."""
    queue = Queue(database.lease)
    with database.write() as connection:
        queue.install(connection)
        crawl = Crawl.find(connection, name)
        if not queue.withdraw(connection, _key(crawl)):
            raise UsageError(f"the crawl {name!r} is not with the workers")
        crawls.change(connection, crawl.row.id, claimed_by=None)


def _key(crawl: Crawl) -> str:
    return f"crawl {crawl.row.id}"


class _Lead:
    def __init__(self, job: Job, crawl: Crawl) -> None:
        self.job = job
        self.crawl = crawl
        self._run: Run | None = None
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()
        if self._run:
            self._run.stop()

    def run(self, database: Database) -> bool:
        """Whether the crawl has ended."""
        plan = self.crawl.plan
        with ExitStack() as stack:
            if live_course(plan) == plan.course:
                pool: Pool = stack.enter_context(Relay(database))
            else:  # the value of a ${NAME} is never written to the store, so these pages are fetched here
                politeness = stack.enter_context(closing(SharedPoliteness(database)))
                pool = stack.enter_context(Pool(politeness=politeness))
            self._run = run = stack.enter_context(Run(database, self.crawl.row.name, pool))
            if not self._stopped.is_set():
                run.wait()
            return bool(run.standing.ended)


class Leads:
    """The crawls that one worker leads, each in a thread."""

    def __init__(self, database: Database, queue: Queue, browser: bool, on_note: Callable[[str], None]) -> None:
        self._database = database
        self._queue = queue
        self._kinds = kinds.within_reach(kinds.CRAWL, browser)
        self._on_note = on_note
        self._threads = ThreadPoolExecutor(_CRAWLS_AT_ONCE, thread_name_prefix="pagehound-crawl")
        self._leads: dict[Future[bool], _Lead] = {}

    @property
    def jobs(self) -> list[Job]:
        return [lead.job for lead in self._leads.values()]

    def close(self) -> None:
        for lead in self._leads.values():
            lead.stop()
        wait(self._leads)
        self._threads.shutdown()

    def take(self, connection: Connection) -> None:
        for job in self._queue.take(connection, self._kinds, 1) if len(self._leads) < _CRAWLS_AT_ONCE else ():
            if job.id in {each.id for each in self.jobs}:
                continue
            if (crawl := _crawl_of(connection, job)) is None:
                self._queue.finish(connection, [job])
            elif crawl.is_busy(self._database):
                self._queue.give_back(connection, job, self._database.lease)
            elif (deaths := self._queue.deaths(connection, job)) >= _MAX_DEATHS:
                self._give_up(connection, job, f"{deaths} workers died while leading it")
            else:
                lead = _Lead(job, crawl)
                self._leads[self._threads.submit(lead.run, self._database)] = lead

    def settle(self, connection: Connection) -> None:
        """Finish the job of each crawl that has ended, and give back those that were cut short."""
        for future in [each for each in self._leads if each.done()]:
            job, error = self._leads.pop(future).job, future.exception()
            if error and not isinstance(error, StoreError):
                self._give_up(connection, job, str(error) if isinstance(error, UsageError) else repr(error))
            elif not error and future.result():
                self._queue.finish(connection, [job])
            else:
                self._queue.give_back(connection, job)

    def _give_up(self, connection: Connection, job: Job, cause: str) -> None:
        crawl = _crawl_of(connection, job)
        if crawl and crawl.is_busy(self._database):
            self._queue.give_back(connection, job, self._database.lease)
            return
        self._queue.finish(connection, [job])
        if crawl:
            crawl.standing.notes.append(note := f"the workers have stopped the crawl {crawl.row.name!r}: {cause}")
            crawls.change(connection, crawl.row.id, standing=as_json(crawl.standing))
            self._on_note(note)


def _crawl_of(connection: Connection, job: Job) -> Crawl | None:
    return next((Crawl(row) for row in crawls.listed(connection) if row.id == int(job.payload or 0)), None)
