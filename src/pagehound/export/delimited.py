"""csv and tsv: an ordinary table, as in RFC 4180."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pagehound.export.existing import ColumnsChanged, copied, line_ending, lines_of
from pagehound.export.output import Output, tables
from pagehound.export.values import cell_text, defused, encodable, utf8
from pagehound.record import Layout, Record

_CRLF = "\r\n"


class _Echo:
    """A file whose `write` hands the text back, which makes `writerow` return the line."""

    write = str


def encode(existing: Path | None, records: Iterable[Record], layout: Layout, output: Output) -> Iterator[bytes]:
    [columns] = tables(output, layout)
    delimiter = "," if output.format == "csv" else "\t"
    rows = chain.from_iterable(map(columns.rows, records))
    if existing:
        _check(existing, columns.header, delimiter)
        newline = line_ending(existing, _CRLF)
        yield from copied(existing, newline)
    else:
        newline = _CRLF
        rows = chain([columns.header], rows)
    # The csv module quotes only the line breaks that are in its terminator, so it always gets both.
    writer = csv.writer(_Echo(), delimiter=delimiter, lineterminator=_CRLF)
    for row in rows:
        cells = map(cell_text, row)
        line = writer.writerow(cells if output.exact else map(defused, cells))
        yield utf8(line.removesuffix(_CRLF) + newline)


def _check(path: Path, header: list[str], delimiter: str) -> None:
    try:
        found = next(csv.reader(lines_of(path), delimiter=delimiter), [])
    except csv.Error:
        raise ColumnsChanged(path) from None
    if list(map(defused, found)) != list(map(defused, encodable(header))):
        raise ColumnsChanged(path)
    if sum(line.count('"') for line in lines_of(path)) % 2:
        raise ColumnsChanged(path, "a quoted cell is never closed")
