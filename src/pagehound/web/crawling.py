"""Crawls that this server runs, each on a thread of its own."""

import threading
from collections.abc import Callable

from pagehound.crawler.run import Run
from pagehound.errors import PagehoundError, UsageError

MAX_RUNS = 8


class Runs:
    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """Why a crawl broke off, such as a full disk, until it is resumed."""
        self._running: dict[str, tuple[Run, threading.Thread]] = {}
        self._lock = threading.Lock()

    def start(self, claim: Callable[[], Run]) -> str:
        with self._lock:
            if len(self._running) >= MAX_RUNS:
                raise UsageError(f"{MAX_RUNS} crawls are running already; wait for one to end, or stop one")
            run = claim()
            thread = threading.Thread(target=self._work, args=(run,), name="crawl", daemon=True)
            self._running[run.name] = run, thread
            self.failures.pop(run.name, None)
            thread.start()
        return run.name

    def names(self) -> set[str]:
        """A crawl stays here until its built-in checks have run and its claim is free."""
        with self._lock:
            return set(self._running)

    def stop(self, name: str) -> bool:
        """Wait until what has been fetched is stored. False if this server is not running it."""
        if running := self._running.get(name):
            running[0].stop()
            running[1].join()
        return running is not None

    def close(self) -> None:
        for name in list(self._running):
            self.stop(name)

    def _work(self, run: Run) -> None:
        try:
            run.wait()
        except PagehoundError as error:
            self.failures[run.name] = str(error)
        finally:
            with self._lock:
                if self._running.get(run.name) == (run, threading.current_thread()):
                    del self._running[run.name]
