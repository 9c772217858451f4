"""A frontier in the store. Pages, their new links and the place in the queue are written in one transaction."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec import Struct
from msgspec.structs import astuple

from pagehound.crawler.frontier import LEFT_OUT, Entry, Frontier, Reason
from pagehound.crawler.stored import Crawl, as_json
from pagehound.store import crawl_pages, crawls
from pagehound.store.crawl_rows import CrawledPage
from pagehound.store.database import Database

_IN_MEMORY = 2000
_BATCH_SECONDS = 0.3
_BATCH_BYTES = 4_000_000


class _Batch(Struct):
    first_page: int
    first_entry: int
    pages: list[CrawledPage] = []
    entries: list[crawls.Queued] = []
    left_out: list[tuple[int, str, str]] = []
    size: int = 0


class Journal(Frontier):
    """A thread writes each batch while the next is fetched. Only the head of the queue is in memory."""

    def __init__(self, database: Database, crawl: Crawl, claimant: int) -> None:
        super().__init__()
        self._database = database
        self._id = crawl.row.id
        self._claimant = claimant
        self.standing = crawl.standing
        with database.read() as connection:
            self.depths = crawls.depths(connection, self._id, LEFT_OUT)
            self._length = crawls.queue_length(connection, self._id)
        self._passed = self._loaded = crawl.row.passed
        self._batch = _Batch(self.standing.pages, self._length)
        self._saved = crawl.row.standing
        self._saved_at = time.monotonic()
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[list[CrawledPage]] | None = None

    def push(self, entry: Entry) -> None:
        if self._loaded == self._length and len(self._queue) < _IN_MEMORY:
            super().push(entry)
            self._loaded += 1
        self._length += 1
        self._batch.entries.append(astuple(entry))

    def pop(self) -> Entry | None:
        if not self._queue and self._loaded < self._length:
            if self._loaded >= self._batch.first_entry:
                found = self._batch.entries[self._loaded - self._batch.first_entry :][:_IN_MEMORY]
            else:
                if self._writing:
                    self._writing.result()
                with self._database.read() as connection:
                    found = list(crawls.queued(connection, self._id, self._loaded, _IN_MEMORY))
            self._queue.extend(Entry(*entry) for entry in found)
            self._loaded += len(found)
        return super().pop()

    def passed(self) -> None:
        self._passed += 1

    def set_aside(self, entry: Entry, reason: Reason) -> None:
        self._batch.left_out.append((entry.key, entry.url, reason))

    def keep(self, page: CrawledPage) -> None:
        self._batch.pages.append(page)
        self._batch.size += sum(len(part.data) for part in page.parts) + (len(page.body.data) if page.body else 0)

    def turn(self, *, flush: bool = False) -> list[CrawledPage]:
        """Start to write a batch if it is time, and give the pages that have reached the disk since the last turn.

        Call it between pumps of the pool, when no page is half dealt with.
        """
        due = flush or self._batch.size > _BATCH_BYTES or time.monotonic() - self._saved_at > _BATCH_SECONDS
        written = self._collect() if due or (self._writing and self._writing.done()) else []
        if due:
            self._saved_at = time.monotonic()
            if (standing := as_json(self.standing)) != self._saved:
                batch, self._batch = self._batch, _Batch(self.standing.pages, self._length)
                self._writing = self._writer.submit(self._write, batch, standing, self._passed)
                self._saved = standing
        return written + self._collect() if flush else written

    def close(self) -> None:
        self._writer.shutdown()

    def _collect(self) -> list[CrawledPage]:
        if self._writing is None:
            return []
        pages, self._writing = self._writing.result(), None
        return pages

    def _write(self, batch: _Batch, standing: str, passed: int) -> list[CrawledPage]:
        with self._database.write(str(self._claimant)) as connection:
            crawls.hold(connection, self._id, self._claimant)
            crawl_pages.add(connection, self._id, batch.first_page, batch.pages)
            crawls.enqueue(connection, self._id, batch.first_entry, batch.entries)
            crawls.set_aside(connection, self._id, batch.left_out)
            crawls.change(connection, self._id, standing=standing, passed=passed, checks=None, updated_at=time.time())
        return batch.pages
