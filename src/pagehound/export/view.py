"""Records on a terminal: a row per page where that fits, else a block per page."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from pagehound.export.columns import Columns
from pagehound.export.output import Output
from pagehound.export.sampling import Lines, print_sampled
from pagehound.export.table import Cells, Screen
from pagehound.export.terminal import BOLD, DIM, RED
from pagehound.export.values import cell_text
from pagehound.record import Layout, Record, Row

_NARROWEST = 18
"""Page values are often sentences: with less room than this for each, blocks read better than rows."""
_URL, _STATUS = 0, 1


def show_records(
    records: Iterable[Record],
    layout: Layout,
    output: Output,
    stream: BinaryIO,
    width: int | None,
    colour: bool,
) -> None:
    print_sampled(records, _View(layout, output.group, Screen(width, colour)).plan, stream)


class _View:
    def __init__(self, layout: Layout, group: str | None, screen: Screen) -> None:
        self._screen = screen
        self._columns = Columns(layout, None)
        self._groups = {name: names for name, names in layout.groups.items() if group in (None, name)}
        self._header = self._columns.header[:-1]  # an error gets a line to itself
        self._facts = 2 + len(layout.extra)
        self._started = False

    def plan(self, sample: list[Record], complete: bool) -> tuple[list[str], Lines[Record]]:
        if self._groups or not sample or (complete and len(sample) == 1):
            return [], self._block
        only_files = complete and all(record.status is None for record in sample)

        def shown(cells: Cells) -> Cells:
            return [cells[_URL], *cells[_STATUS + 1 :]] if only_files else cells

        header, rows = shown(self._header), [shown(self._cells(record)) for record in sample]
        if not self._screen.fits(header, rows, _NARROWEST):
            return [], self._block
        heading, lines = self._screen.table(header, rows, complete)
        return heading, lambda record: [*lines(shown(self._cells(record))), *self._error(record, "  ")]

    def _cells(self, record: Record) -> Cells:
        [row] = self._columns.rows(record)
        return [cell_text(value) for value in row[:-1]]

    def _error(self, record: Record, indent: str) -> list[str]:
        return self._screen.text(f"error: {record.error.message}", RED, indent) if record.error else []

    def _block(self, record: Record) -> Iterator[str]:
        if self._started:
            yield ""
        self._started = True
        cells = self._cells(record)
        if record.url:
            status = "" if record.status is None else f"  ({record.status})"
            yield from self._screen.text(record.url + status, BOLD)
        values = slice(_STATUS + 1, self._facts if record.error else None)
        yield from self._screen.pairs(self._header[values], cells[values])
        yield from self._error(record, "")
        if not record.error:
            for group, names in self._groups.items():
                yield from self._group(group, names, record.groups.get(group, []))

    def _group(self, group: str, names: Cells, rows: list[Row]) -> Iterator[str]:
        yield ""
        yield from self._screen.text(f"{group}: {len(rows):,} {'row' if len(rows) == 1 else 'rows'}", DIM)
        if rows:
            texts: list[Cells] = [[cell_text(row.get(name)) for name in names] for row in rows]
            heading, lines = self._screen.table(names, texts, True)
            yield from heading
            for row in texts:
                yield from lines(row)
