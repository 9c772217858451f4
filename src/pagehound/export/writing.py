"""Records to a stream, in any format."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from pagehound.errors import UsageError
from pagehound.export.output import Output, check_output
from pagehound.record import Layout, Record
lazy from pagehound.export import delimited, escaped, jsonfile, workbook, xmlfile
lazy from pagehound.export.view import show_records

Encoder = Callable[[Path | None, Iterable[Record], Layout, Output], Iterator[bytes]]
"""Yields a whole file: the existing one, if any, and the records. It checks the existing one first."""


def write(
    records: Iterable[Record],
    layout: Layout,
    output: Output,
    stream: BinaryIO,
    *,
    terminal_width: int | None = None,
    colour: bool = False,
) -> None:
    """Write each record as it comes. `terminal_width` and `colour` apply to the table."""
    check_output(output, layout)
    if output.format == "table":
        show_records(records, layout, output, stream, terminal_width, colour)
    else:
        stream.writelines(_encoder(output.format)(None, _flushing(records, stream), layout, output))
        stream.flush()


def write_appended(
    existing: Path | None, records: Iterable[Record], layout: Layout, output: Output, stream: BinaryIO
) -> None:
    """Write the whole of a file that holds `existing` and then the records.

    ColumnsChanged is raised before a record is pulled or a byte is written.
    """
    check_output(output, layout)
    if existing and (not existing.exists() or _is_blank(existing)):
        existing = None
    if output.format == "table":
        if existing:
            raise UsageError("a table cannot be appended to: choose another format, such as csv")
        write(records, layout, output, stream)
        return
    chunks = _encoder(output.format)(existing, records, layout, output)
    first = next(chunks, b"")
    stream.write(BOM_UTF8 + first if output.format in ("csv", "tsv") else first)
    stream.writelines(chunks)
    stream.flush()


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < 16 and not path.read_bytes().removeprefix(BOM_UTF8).strip()


def _flushing(records: Iterable[Record], stream: BinaryIO) -> Iterator[Record]:
    """Flush before each wait for a record: once a page, however many rows it has."""
    for record in records:
        yield record
        stream.flush()


def _encoder(name: str) -> Encoder:
    """Import only the format in use, for a quick start."""
    if name in ("jsonl", "json"):
        return jsonfile.encode_lines if name == "jsonl" else jsonfile.encode_list
    if name in ("csv", "tsv"):
        return delimited.encode
    if name == "xml":
        return xmlfile.encode
    if name == "xlsx":
        return workbook.encode
    return escaped.encode_full if name.endswith("-full") else escaped.encode_simple
