"""What a worker is doing, in memory that its parent can read even when the worker is stuck or dead."""

import mmap
import struct
import time
from pathlib import Path
from typing import NamedTuple

_LAYOUT = struct.Struct("qddd100s")
SIZE = _LAYOUT.size
PAGE_SECONDS = 120.0
"""The limit for everything but a rule: decoding, parsing, laying out the text."""


class Beat(NamedTuple):
    job: int
    """0 when the worker is waiting."""
    started: float
    limit: float
    worked: float
    """The seconds that its finished jobs took."""
    rule: str


class Pulse:
    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), SIZE)
        self._job = 0
        self._worked = 0.0

    def begin(self, job: int) -> None:
        self._job = job
        self.progress(None, 0)

    def end(self, seconds: float) -> None:
        self._worked += seconds
        self.begin(0)

    def progress(self, rule: str | None, limit: float) -> None:
        name = (rule or "").encode("utf-8", "replace")
        self._memory[:] = _LAYOUT.pack(self._job, time.monotonic(), limit or PAGE_SECONDS, self._worked, name)

    def read(self) -> Beat:
        job, started, limit, worked, rule = _LAYOUT.unpack(self._memory[:])
        return Beat(job, started, limit, worked, rule.rstrip(b"\0").decode("utf-8", "ignore"))

    def close(self) -> None:
        self._memory.close()
