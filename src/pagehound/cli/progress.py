"""A progress line, which appears on a terminal once the work has taken a while."""

import shutil
import sys
import threading
import time
from collections.abc import Callable
from typing import Self

from pagehound.cli.terminal import has_colour

_AFTER_SECONDS = 0.7
_EVERY_SECONDS = 0.15
_BAR = 24


class Progress:
    """Set `done` and `failed` as the work goes on. `detail` may give more to show."""

    def __init__(self, total: int | None, noun: str, detail: Callable[[], str] | None = None) -> None:
        self.total = total
        self.done = 0
        self.failed = 0
        self._noun = noun
        self._detail = detail
        self._started = time.monotonic()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True) if has_colour(sys.stderr) else None

    def __enter__(self) -> Self:
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._thread:
            self._thread.join()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def line(self) -> str:
        rate = self.done / self.seconds
        if self.total:
            filled = min(_BAR * self.done // self.total, _BAR)
            parts = [f"{'█' * filled}{'░' * (_BAR - filled)} {self.done:,}/{self.total:,} {self._noun}"]
        else:
            parts = [f"{self.done:,} {self._noun}"]
        parts += [
            f"{rate:,.1f}/s",
            self._detail() if self._detail else "",
            f"{self.failed:,} failed" * bool(self.failed),
        ]
        if self.total and rate and not self._detail:
            parts.append(f"{(self.total - self.done) / rate:,.0f} s left")
        return "  ".join(filter(None, parts))

    def _draw(self) -> None:
        if self._ended.wait(_AFTER_SECONDS):
            return
        while not self._ended.is_set():
            sys.stderr.write(f"\r{self.line()[: shutil.get_terminal_size().columns - 1]}\x1b[K\r")
            sys.stderr.flush()
            self._ended.wait(_EVERY_SECONDS)
        sys.stderr.write("\r\x1b[K")
        sys.stderr.flush()
