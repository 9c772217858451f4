"""Looking at the first items of a stream before printing any, without keeping the reader waiting."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from pagehound.errors import OutputError

type Lines[Item] = Callable[[Item], Iterable[str]]
type Plan[Item] = Callable[[list[Item], bool], tuple[Iterable[str], Lines[Item]]]
"""From the first items, and whether they are all: the opening lines, and how to print an item."""

_SAMPLE_SIZE = 500
_PATIENCE_SECONDS = 0.5


def print_sampled[Item](items: Iterable[Item], plan: Plan[Item], stream: BinaryIO) -> None:
    """The source is only ever pulled in the caller's thread. A timer prints what a slow one has given."""
    sample: list[Item] = []
    lines: Lines[Item] | None = None
    lock = threading.Lock()

    def release(complete: bool) -> Lines[Item]:
        nonlocal lines
        with lock:
            if lines is None:
                opening, lines = plan(sample, complete)
                _print(opening, stream)
            for item in sample:
                _print(lines(item), stream)
            sample.clear()
            stream.flush()
            return lines

    def lose_patience() -> None:
        with suppress(OSError, OutputError):  # the caller's next write meets the same failure
            release(False)

    source: Iterator[Item] = iter(items)
    timer = threading.Timer(_PATIENCE_SECONDS, lose_patience)
    complete = False
    try:
        for number, item in enumerate(islice(source, _SAMPLE_SIZE)):
            with lock:
                sample.append(item)
                if lines is not None:
                    break
            if number == 0:
                timer.start()
        else:
            complete = len(sample) < _SAMPLE_SIZE
    finally:
        timer.cancel()
        planned = release(complete)
    for item in source:
        _print(planned(item), stream)
        stream.flush()


def _print(lines: Iterable[str], stream: BinaryIO) -> None:
    stream.writelines(f"{line}\n".encode() for line in lines)
