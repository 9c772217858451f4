"""Running a stored crawl, from wherever it stands."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from typing import Self

from msgspec.structs import replace

from pagehound.config.secrets import expand_url
from pagehound.crawler.audit import audit
from pagehound.crawler.frontier import Entry
from pagehound.crawler.journal import Journal
from pagehound.crawler.journey import Visit
from pagehound.crawler.links import LinkRule, Links
from pagehound.crawler.results import fitted
from pagehound.crawler.settings import Course
from pagehound.crawler.stored import Crawl, Plan
from pagehound.crawler.traversal import Traversal
from pagehound.crawler.work import Task, read_page, without_page
from pagehound.fetch.messages import Request
from pagehound.fetch.variables import expanded
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool
from pagehound.record import Record
from pagehound.store import crawl_pages, crawls, tables
from pagehound.store.crawl_rows import CrawledPage
from pagehound.store.database import Database


class Run:
    """A claim on a crawl. Iterate over it for each new page's record, once that is stored, or call `wait`.

    The work happens in the thread that does so. Any thread may call `stop` and read `standing`.
    """

    def __init__(self, database: Database, name: str, pool: Pool | None = None) -> None:
        self.name = name
        self._database = database
        self._pool = pool
        self._stopping = threading.Event()
        with ExitStack() as stack:
            claimant = stack.enter_context(database.claimant(tables.crawls))
            with database.write() as connection:
                self._crawl = Crawl.find_idle(database, connection, name)
                crawls.change(connection, self._crawl.row.id, claimed_by=claimant)
            self._course = live_course(self._crawl.plan)
            self._journal = stack.enter_context(closing(Journal(database, self._crawl, claimant)))
            self._resources = stack.pop_all()
        self.standing = self._journal.standing
        self.on_note: Callable[[str], None] | None = None
        """Told at once of what a user should know, such as a long pause."""
        self._told = len(self.standing.notes)
        self.layout = self._crawl.rules.layout
        self._task = Task(self._crawl.rules.templates, self._crawl.plan.keep_pages)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Record]:
        with closing(self._pages()) as pages:
            for page in pages:
                yield fitted(crawl_pages.merged(part.data for part in page.parts), self.layout)

    def wait(self) -> None:
        for _ in self._pages():
            pass

    def stop(self) -> None:
        """What has been fetched is stored, and the crawl can be resumed."""
        self._stopping.set()

    def close(self) -> None:
        """Give up the claim. A run that is iterated to its end does so itself."""
        self._resources.close()

    def _pages(self) -> Generator[CrawledPage]:
        with self._resources:
            pool = self._resources.enter_context(Pool()) if self._pool is None else self._pool
            traversal = Traversal(pool, self._course, self._journal, self._job, self._keep)
            self._resources.callback(traversal.stop)
            if not self.standing.ended:
                traversal.advance()
            while not (self.standing.ended or self._stopping.is_set()):
                pool.pump(0.1)
                self._tell_notes()
                yield from self._journal.turn()
            last = self._journal.turn(flush=True)
            if self.standing.ended:
                with self._database.write() as connection:
                    audit(connection, self._crawl.row.id, self.standing.ended == "complete")
        yield from last

    def _tell_notes(self) -> None:
        while self.on_note and self._told < len(self.standing.notes):
            self.on_note(self.standing.notes[self._told])
            self._told += 1

    def _job(self, entry: Entry, request: Request, rule: LinkRule) -> Job:
        return Job(read_page, (entry, rule, self._task), request)

    def _keep(self, visit: Visit) -> Links | None:
        page, links = visit.result or (without_page(visit), None)
        self._journal.keep(page)
        return links


def live_course(plan: Plan) -> Course:
    """With each `${NAME}` filled in, where that is allowed."""
    course = plan.course
    if not plan.variables:
        return course
    return replace(
        course, url=course.url if course.listed else expand_url(course.url), options=expanded(course.options)
    )
