"""Runs jobs in worker processes, politely. A crash or a runaway rule costs one page."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, Self

from pagehound.errors import PageError, PagehoundError
from pagehound.fetch.messages import Again
from pagehound.fetch.politeness import Politeness
from pagehound.pipeline.job import Job
from pagehound.pipeline.process import EXITED, Process
lazy from pagehound.rules.regexes import overrun

MAX_FETCHES = 1000
"""In one worker at once."""
_MAX_LOCAL_JOBS = 16
_JOBS_BEFORE_ANOTHER_WORKER = 2
_WATCH_SECONDS = 0.25
_GRACE_SECONDS = 0.5
"""A regex stops itself at its limit, which saves the worker."""
_STRIKES = 4
_MAP_WINDOW = 5000


@dataclass(slots=True)
class _Entry:
    job: Job
    then: Callable[[Any], None]
    host: str = ""
    strikes: int = 0


class Pool:
    """`submit` jobs, then `pump` until `len(pool)` is 0. Only `wake` may be called from another thread."""

    def __init__(
        self, workers: int | None = None, politeness: Politeness[int] | None = None, *, background: bool = False
    ) -> None:
        """In the `background`, workers give way to what a user is waiting for."""
        self._background = background
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._size = workers or cores or 1
        self._processes: list[Process] = []
        self._inbox: SimpleQueue[tuple[Process | None, int, Any]] = SimpleQueue()
        self._entries: dict[int, _Entry] = {}
        self._numbers = count(1)
        self._local: deque[int] = deque()
        self._politeness: Politeness[int] = Politeness() if politeness is None else politeness
        self._watched_at = 0.0

    def __len__(self) -> int:
        return len(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes:
            process.ask_to_stop()
        while self._processes:
            self._processes.pop().reap()

    def warm_up(self, module: str, workers: int | None = None) -> None:
        """Start workers now, so that they load the network code and `module` while the caller gets ready."""
        while len(self._processes) < min(workers or self._size, self._size):
            self._processes.append(Process(self._inbox, self._background, f"pagehound.pipeline.fetching {module}"))

    def submit(self, job: Job, then: Callable[[Any], None]) -> None:
        """`pump` calls `then` with the job's result, or with its PageError. `then` may submit more."""
        number = next(self._numbers)
        self._entries[number] = _Entry(job, then)
        self._queue(number)

    def wants_more(self) -> bool:
        """Whether another job might start at once. While the workers are full, it would only take up memory."""
        return self._has_room() and len(self._local) < 4 * _MAX_LOCAL_JOBS

    def worked(self) -> float:
        """The seconds that a worker has spent on jobs, on average. It drops when one dies."""
        return sum(process.pulse.read().worked for process in self._processes) / self._size

    def wake(self) -> None:
        """Make a waiting `pump` return."""
        self._inbox.put((None, 0, None))

    def pump(self, timeout: float = _WATCH_SECONDS) -> None:
        """Start what may start, wait at most `timeout` seconds for news, and hand over the results."""
        self._dispatch()
        if self._entries:
            next_turn = self._politeness.next_time() if self._has_room() else None
            wait = _WATCH_SECONDS if next_turn is None else max(next_turn - time.monotonic(), 0.001)
            timeout = min(timeout, wait, _WATCH_SECONDS)
        try:
            self._receive(*self._inbox.get(timeout=timeout))
            for _ in range(self._inbox.qsize()):
                self._receive(*self._inbox.get_nowait())
        except Empty:
            pass
        self._stop_overruns()
        self._dispatch()

    def map[T](self, jobs: Iterable[tuple[T, Job]]) -> Iterator[tuple[T, Any]]:
        """Each tag with its job's result, in the order given. `jobs` is read only a little ahead."""
        source, window = iter(jobs), deque[tuple[T, list[Any]]]()
        while True:
            while len(window) < _MAP_WINDOW and self.wants_more() and (item := next(source, None)):
                window.append((item[0], []))
                self.submit(item[1], window[-1][1].append)
            if not window:
                return
            self.pump()
            while window and window[0][1]:
                tag, (result,) = window.popleft()
                yield tag, result

    def _queue(self, number: int, wait: float = 0, urgent: bool = False) -> None:
        entry = self._entries[number]
        if (request := entry.job.request) is None:
            self._local.append(number)
            return
        entry.host, options = request.host, request.options
        start = time.monotonic() + wait if wait else 0
        self._politeness.add(
            entry.host, number, limit=options.per_host, delay=options.delay, not_before=start, urgent=urgent
        )

    def _has_room(self) -> bool:
        return not self._processes or any(len(process.jobs) < MAX_FETCHES for process in self._processes)

    def _least_busy(self) -> Process:
        best = min(self._processes, key=lambda process: len(process.jobs), default=None)
        if best is None or (len(best.jobs) >= _JOBS_BEFORE_ANOTHER_WORKER and len(self._processes) < self._size):
            self._processes.append(best := Process(self._inbox, self._background))
        return best

    def _dispatch(self) -> None:
        batches: dict[Process, list[tuple[int, Job]]] = {}

        def assign(number: int, process: Process) -> None:
            process.jobs.add(number)
            batches.setdefault(process, []).append((number, self._entries[number].job))

        while self._local:
            process = self._least_busy()
            if sum(not self._entries[number].job.request for number in process.jobs) >= _MAX_LOCAL_JOBS:
                break
            assign(self._local.popleft(), process)
        now = time.monotonic()
        while self._has_room() and (number := self._politeness.take(now)):
            if not self._turned_away(number, now):
                request = self._entries[number].job.request
                one_browser = request and request.options.render and self._processes
                assign(number, self._processes[0] if one_browser else self._least_busy())
        for process, batch in batches.items():
            process.send(batch)

    def _turned_away(self, number: int, now: float) -> bool:
        """Hold back or fail a job whose host has asked for a long pause."""
        entry = self._entries[number]
        wait = self._politeness.closed_for(entry.host, now)
        if wait <= 0:
            return False
        self._politeness.done(entry.host)
        assert entry.job.request
        if entry.job.patient or wait <= entry.job.request.options.timeout:
            self._queue(number, wait)
        else:
            message = f"not fetched: the site has asked for a pause, which lasts another {wait:.0f} s"
            self._finish(number, PageError("http", message))
            self.wake()
        return True

    def _receive(self, process: Process | None, number: int, result: Any) -> None:
        if process is None:
            return
        if result is EXITED:
            self._bury(process)
        elif number == 0:
            process.ready = True
        elif number < 0:
            self._politeness.close_host(self._entries[-number].host, time.monotonic() + result)
        else:
            entry = self._take_back(process, number)
            if isinstance(result, Again):
                if result.pause_host:
                    self._politeness.pause(entry.host, time.monotonic() + result.wait)
                entry.job.request = result.request
                self._queue(number, result.wait, urgent=True)
            else:
                self._finish(number, result)

    def _take_back(self, process: Process, number: int) -> _Entry:
        process.jobs.remove(number)
        entry = self._entries[number]
        if entry.job.request:
            self._politeness.done(entry.host)
        return entry

    def _finish(self, number: int, result: object) -> None:
        self._entries.pop(number).then(result)

    def _stop_overruns(self) -> None:
        now = time.monotonic()
        if now - self._watched_at < _WATCH_SECONDS:
            return
        self._watched_at = now
        for process in self._processes:
            beat = process.pulse.read()
            if beat.job and now - beat.started > beat.limit + _GRACE_SECONDS and beat == process.pulse.read():
                process.overrun = beat
                process.kill()

    def _bury(self, process: Process) -> None:
        """Fail the page that a dead worker was stuck on or crashes on, and run its other jobs again."""
        self._processes.remove(process)
        beat = process.overrun or process.pulse.read()
        status = process.reap()
        if not process.ready and status > 0:
            raise PagehoundError(f"a worker process could not start (exit status {status})")
        for number in sorted(process.jobs, reverse=True):
            entry = self._take_back(process, number)
            entry.strikes += 2 if number == beat.job else 0 if beat.job else 1
            if process.overrun and number == beat.job:
                slow = PageError("too_large", f"reading the page took more than {beat.limit:g} s")
                self._finish(number, overrun(beat.rule, beat.limit) if beat.rule else slow)
            elif entry.strikes >= _STRIKES:
                cause = f"the page keeps crashing the process that reads it (exit status {status})"
                self._finish(number, PageError("crash", cause))
            else:
                self._queue(number, urgent=True)
