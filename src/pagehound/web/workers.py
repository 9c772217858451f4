"""The server's way into worker processes, where users' rules and fetched pages run."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Self

from pagehound.errors import PagehoundError
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool

_IDLE_SECONDS = 3600


class Workers:
    """A pool with a thread of its own, so that any request can hand it a job."""

    def __init__(self) -> None:
        self._pool = Pool()
        self._arrivals: SimpleQueue[tuple[Job, Future[Any]]] = SimpleQueue()
        self._pending: set[Future[Any]] = set()
        self._stopped = False
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._serve, name="workers", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def stop(self) -> None:
        """Fail the jobs that are under way, and take no more."""
        self._stopped = True
        self._pool.wake()

    def start(self, job: Job) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self._stopped:
                raise PagehoundError("the server is stopping")
            self._pending.add(future)
        self._arrivals.put((job, future))
        self._pool.wake()
        return future

    def run(self, job: Job) -> Any:
        """The job's result. Raises the error that it failed with, or that it returned."""
        return self.start(job).result()

    def _serve(self) -> None:
        try:
            with self._pool as pool:
                while not self._stopped:
                    for _ in range(self._arrivals.qsize()):
                        self._submit(*self._arrivals.get())
                    pool.pump(_IDLE_SECONDS)
        finally:
            with self._lock:
                self._stopped = True
            for future in list(self._pending):
                self._settle(future, PagehoundError("the server is stopping"))

    def _submit(self, job: Job, future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            self._pool.submit(job, lambda result: self._settle(future, result))
        else:
            self._pending.discard(future)

    def _settle(self, future: Future[Any], result: object) -> None:
        self._pending.discard(future)
        if future.cancelled():
            return
        if isinstance(result, PagehoundError):
            future.set_exception(result)
        else:
            future.set_result(result)
