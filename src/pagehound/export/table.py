"""A plain table for the terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import BinaryIO

from pagehound.export.sampling import Lines, print_sampled
from pagehound.export.terminal import BOLD, CYAN, DIM, styled, widest, width_of, wrapped

Cells = Sequence[str]

_GAP = "  "
_NUMBER = re.compile("[-.0-9]+|true|false")
_NARROWEST = 10
"""A column that has to wrap is hard to read in less than this."""
_WIDEST_PADDING = 100
"""Where nothing wraps, one huge cell pushes its own row aside and pads no other."""


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], stream: BinaryIO, *, width: int | None, colour: bool
) -> None:
    """Print rows as they come, wrapped to `width`. With no width, nothing wraps."""
    screen = Screen(width, colour)
    print_sampled(rows, lambda sample, complete: screen.table(header, sample, complete), stream)


class Screen:
    """Lays text out for a terminal of some width."""

    def __init__(self, width: int | None, colour: bool) -> None:
        self._width = max(width, 8) if width else None
        self._colour = colour

    def text(self, text: str, style: str, indent: str = "") -> list[str]:
        room = self._width and self._width - len(indent)
        return [indent + self._styled(line, style) for line in wrapped(text, room)]

    def pairs(self, names: Cells, values: Cells) -> Iterator[str]:
        """Each name with its value beside it."""
        if not names:
            return
        label = max(map(widest, names))
        if self._width:
            label = min(label, self._width // 3)
        widths = [label, self._width - label - len(_GAP) if self._width else 0]
        for pair in zip(names, values, strict=True):
            yield from self._row(pair, widths, (CYAN, ""))

    def fits(self, header: Cells, rows: Iterable[Cells], narrowest: int = _NARROWEST) -> bool:
        least = sum(min(need, narrowest) + len(_GAP) for need in _needs(header, rows)) - len(_GAP)
        return self._width is None or least <= self._width

    def table(self, header: Cells, sample: list[Cells], complete: bool) -> tuple[list[str], Lines[Cells]]:
        """The heading, and how to print a row. Too many columns for the width become a block per row."""
        if not self.fits(header, sample):
            return [], lambda row: [*self.pairs(header, row), ""]
        widths = self._widths(header, sample, complete)
        rule = self._styled(_GAP.join("─" * width for width in widths), DIM)
        plain = [""] * len(header)
        heading = [*self._row(header, widths, [BOLD] * len(header)), rule]
        return heading, lambda row: self._row(row, widths, plain)

    def _widths(self, header: Cells, sample: list[Cells], complete: bool) -> list[int]:
        needs = _needs(header, sample)
        if self._width is None:
            return [min(need, _WIDEST_PADDING) for need in needs]
        room = self._width - len(_GAP) * (len(needs) - 1)
        widths = _shares(needs, room)
        if complete:
            return widths
        spare = _shares([_headroom(sample, column) for column in range(len(needs))], room - sum(widths))
        return [width + extra for width, extra in zip(widths, spare, strict=True)]

    def _row(self, cells: Cells, widths: list[int], styles: Sequence[str]) -> Iterator[str]:
        columns = [wrapped(cell, self._width and width) for cell, width in zip(cells, widths, strict=True)]
        for parts in zip_longest(*columns, fillvalue=""):
            padded = (
                self._styled(part, style) + " " * (width - width_of(part))
                for part, width, style in zip(parts, widths, styles, strict=True)
            )
            yield _GAP.join(padded).rstrip(" ")

    def _styled(self, text: str, style: str) -> str:
        return styled(text, style) if self._colour else text


def _needs(header: Cells, rows: Iterable[Cells]) -> list[int]:
    """Each column's width if nothing wraps: at least two cells, which one wide character takes."""
    return [max(2, *map(widest, column)) for column in zip(header, *rows, strict=True)]


def _headroom(sample: list[Cells], column: int) -> int:
    """Rows not yet seen may be longer: a little for numbers, a lot for text."""
    return 3 if all(_NUMBER.fullmatch(row[column]) for row in sample) else 30


def _shares(wants: list[int], room: int) -> list[int]:
    """Small wants are met in full, and the large ones split what is left."""
    shares = wants.copy()
    for served, column in enumerate(sorted(range(len(wants)), key=wants.__getitem__)):
        shares[column] = min(wants[column], room // (len(wants) - served))
        room -= shares[column]
    return shares
