"""A worker process: it reads lists of numbered jobs on standard input, and writes lists of their results."""

import gc
import os
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any
lazy import traceback

from pagehound.errors import PageError
from pagehound.fetch.messages import Response
from pagehound.pipeline.job import Job
from pagehound.pipeline.pulse import PAGE_SECONDS, Pulse
lazy from pagehound.pipeline.fetching import fetch_and_run

MAX_MEMORY = 4 * 2**30
_STALL_SECONDS = 0.05
_HOLD_SECONDS = 0.01
"""Results that follow closely on each other go in one message, since each message wakes several threads.

One that waits behind a page that kills the worker is made again.
"""

Batch = list[tuple[int, Job]]


class Worker:
    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse
        self._results = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # nothing that a library prints may mix with the results
        self._stalled = 0.0
        self._held: list[tuple[int, object]] = []
        self._held_since = 0.0

    def clock(self) -> float:
        """Stands still while a slow page blocks the process, so that other pages do not time out for it."""
        return time.monotonic() - self._stalled

    def send(self, number: int, result: object) -> None:
        self._held.append((number, result))
        self.flush()

    def flush(self) -> None:
        held, self._held = self._held, []
        try:
            self._results.write(_message(held))
            self._results.flush()
        except OSError:  # the parent is gone
            os._exit(0)

    def run(self, number: int, job: Job, response: Response | None = None) -> None:
        """Call `flush` once there is nothing more to run."""
        started = time.monotonic()
        if not self._held:
            self._held_since = started
        self._pulse.begin(number)
        _die_after(PAGE_SECONDS)
        try:
            result = job.work(*([response] if response else []), *job.arguments, self._progress)
        except Exception as error:  # noqa: BLE001 - one page never stops a run
            result = as_page_error(error)
        self._held.append((number, result))
        if time.monotonic() - self._held_since > _HOLD_SECONDS:
            self.flush()
        _die_after(0)
        self._pulse.end(took := time.monotonic() - started)
        if took > _STALL_SECONDS:
            self._stalled += took

    def _progress(self, rule: str | None, limit: float) -> None:
        self._pulse.progress(rule, limit)
        _die_after(PAGE_SECONDS + limit)


def _message(results: list[tuple[int, object]]) -> bytes:
    try:
        return pickle.dumps(results, pickle.HIGHEST_PROTOCOL) if results else b""
    except Exception as error:  # noqa: BLE001 - one page never stops a run
        if len(results) == 1:
            return _message([(results[0][0], as_page_error(error))])
        return b"".join(_message([result]) for result in results)


def as_page_error(error: Exception) -> PageError:
    if isinstance(error, PageError):
        return error
    if isinstance(error, MemoryError):
        return PageError("too_large", f"the page needs more than {MAX_MEMORY // 2**30} GB of memory to read")
    if isinstance(error, RecursionError):
        return PageError("too_large", "the page is nested too deeply to read")
    traceback.print_exception(error)
    return PageError("bug", f"a fault in Pagehound, not in the page; please report it: {error!r}")


def _die_after(seconds: float) -> None:
    """The parent stops a runaway rule. This stops one whose parent has been killed."""
    if sys.platform != "win32":
        signal.alarm(int(seconds))


def _set_limits() -> None:
    if sys.platform == "win32":
        return
    import resource

    for name, wanted in ((resource.RLIMIT_DATA, MAX_MEMORY), (resource.RLIMIT_NOFILE, 10_240)):
        hard = resource.getrlimit(name)[1]
        with suppress(ValueError):  # macOS refuses some limits
            resource.setrlimit(name, (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), hard))


def _widen_pipe() -> None:
    """A result with a kept page overfills the usual pipe, and the worker would wait until its parent has read it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 2**20)


def _batches() -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as jobs:
        while True:
            yield pickle.load(jobs)


def main(pulse_path: str, preload: str) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # the parent decides when to stop, by closing the pipe
        signal.signal(stop, signal.SIG_IGN)
    _set_limits()
    _widen_pipe()
    worker = Worker(Pulse(Path(pulse_path)))
    with suppress(OSError):  # on Windows the parent removes it, once it is no longer mapped
        Path(pulse_path).unlink()
    worker.send(0, None)
    gc.set_threshold(20_000)  # imports and pages make thousands of objects, and next to no cycles
    for module in preload.split():
        import_module(module)
    gc.freeze()
    batches = _batches()
    for batch in batches:
        if any(job.request for _, job in batch):
            fetch_and_run(worker, batch, batches)
            break
        for number, job in batch:
            worker.run(number, job)
        worker.flush()
    os._exit(0)  # there is nothing to save, and tearing down the interpreter is slow
