"""The parent's handle on one worker process."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self
lazy import tempfile

from pagehound.pipeline import pulse

# Not multiprocessing: that would import the user's script again, which needs a `__main__` guard.
_START = "import sys; sys.path[:] = sys.argv[3:]; from pagehound.pipeline.worker import main; main(*sys.argv[1:3])"
# Or else glibc gives each page's tree back to the system, and faults it in again for the next page.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(8 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(16 * 2**20)}
_BACKGROUND_NICENESS = 10
EXITED = sentinel("EXITED")


class Process:
    """Puts `(process, number, result)` in `inbox` for each message, and EXITED as the result at the end.

    Threads do the reading and the writing, so that a stuck worker never blocks its parent.
    """

    def __init__(self, inbox: SimpleQueue[tuple[Self | None, int, Any]], background: bool, preload: str = "") -> None:
        descriptor, name = tempfile.mkstemp(prefix="pagehound-")
        with os.fdopen(descriptor, "wb") as file:
            file.write(bytes(pulse.SIZE))
        self._pulse_path = Path(name)
        self.pulse = pulse.Pulse(self._pulse_path)
        self.jobs: set[int] = set()
        self.ready = False
        self.overrun: pulse.Beat | None = None
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        command = [sys.executable, "-c", _START, name, preload, *filter(None, sys.path)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_KEEP_FREED_MEMORY | dict(os.environ)
        )
        if background and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + _BACKGROUND_NICENESS)
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(inbox,), daemon=True).start()

    def send(self, batch: object) -> None:
        self._outbox.put(pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def _read(self, inbox: SimpleQueue[tuple[Self | None, int, Any]]) -> None:
        assert self._process.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
                while True:
                    for number, result in pickle.load(pipe):
                        inbox.put((self, number, result))
        finally:
            inbox.put((self, 0, EXITED))

    def kill(self) -> None:
        self._process.kill()

    def ask_to_stop(self) -> None:
        self._outbox.put(b"")
        if self.jobs or not self.ready:
            self.kill()

    def reap(self) -> int:
        """Wait for the process to end, free what it used, and give its exit status."""
        self.ask_to_stop()
        try:
            status = self._process.wait(5)
        except subprocess.TimeoutExpired:
            self.kill()
            status = self._process.wait()
        self.pulse.close()
        self._pulse_path.unlink(missing_ok=True)
        return status
