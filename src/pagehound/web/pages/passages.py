"""A text's difference as lines to show: in full, only around the changes, or in two columns."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pagehound.compare.text import Span

View = Literal["highlighted", "changes", "side"]
Line = list[Span]

MAX_LINES = 3000
_CONTEXT = 1


def lines_for(spans: list[Span], view: View) -> list[Line | int]:
    """A number stands for so many lines that are left out. In a very long text, unchanged ones go first."""
    lines = list(_lines(spans))
    changed = [number for number, line in enumerate(lines) if is_changed(line)]
    if view != "changes" and len(lines) <= MAX_LINES:
        return list(lines)
    near = {number + step for number in changed for step in range(-_CONTEXT, _CONTEXT + 1)}
    shown = set(sorted(near)[:MAX_LINES]) if changed or view == "changes" else set(range(MAX_LINES))
    result: list[Line | int] = []
    for is_shown, run in groupby(enumerate(lines), key=lambda entry: entry[0] in shown):
        kept = [line for _, line in run]
        result += kept if is_shown else [len(kept)]
    return result


def is_changed(line: Line) -> bool:
    return any(span.kind != "same" for span in line)


def _lines(spans: list[Span]) -> Iterator[Line]:
    line: Line = []
    for span in spans:
        for number, text in enumerate(span.text.split("\n")):
            if number and line:
                yield line
                line = []
            if text:
                line.append(Span(span.kind, text))
    if line:
        yield line
