"""Where a command's data goes, and in what format."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast

import click
lazy import msgspec

from pagehound.cli.options import Given, together
from pagehound.cli.terminal import has_colour, width
from pagehound.errors import UsageError
lazy from pagehound.export import Output, check_output, format_for, write, write_file, write_table
lazy from pagehound.record import Layout, Record

output_options = together(
    click.option(
        "--format",
        "-f",
        metavar="FORMAT",
        help="table, jsonl, json, csv, tsv, xlsx, xml, csv-full, tsv-full, csv-simple or tsv-simple. "
        "By default a table on a terminal, jsonl in a pipe, and what the extension of -o says.",
    ),
    click.option("--output", "-o", type=click.Path(), metavar="FILE", help="Write to this file."),
    click.option("--group", metavar="NAME", help="The group whose rows a csv or tsv file gets."),
    click.option("--exact", is_flag=True, help="Leave cells as they are, even if a spreadsheet would run them."),
)
report_option = click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "jsonl", "json"], case_sensitive=False),
    help="By default readable text on a terminal, and jsonl in a pipe.",
)


def _file(given: Given) -> Path | None:
    return Path(given["output"]) if given.get("output") not in (None, "-") else None


def format_of(given: Given) -> str:
    if given["format"]:
        return str(given["format"]).lower()
    if path := _file(given):
        return format_for(path)
    return "table" if sys.stdout.isatty() else "jsonl"


def output_for(given: Given, layout: Layout) -> Output:
    """Refuses a format that cannot hold these records."""
    output = Output(format_of(given), given["group"], given["exact"])
    check_output(output, layout)
    if (path := _file(given)) and not path.absolute().parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if output.format == "xlsx" and not _file(given) and sys.stdout.isatty():
        raise UsageError("a workbook cannot be shown in a terminal; name a file with -o")
    return output


def write_records(records: Iterable[Record], layout: Layout, given: Given) -> None:
    output = output_for(given, layout)
    if path := _file(given):
        write_file(records, layout, output, path)
    else:
        write(records, layout, output, _stdout(), terminal_width=width(), colour=has_colour(sys.stdout))


def write_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    write_table(header, rows, _stdout(), width=width(), colour=has_colour(sys.stdout))


def write_report[T](items: Iterable[T], given: Given, readable: Callable[[Iterable[T]], None]) -> None:
    """Things that are not records, such as check results: as JSON, or through `readable`."""
    name = format_of(given)
    if name == "table":
        readable(items)
    elif name == "json":
        _stdout().write(msgspec.json.format(msgspec.json.encode(list(items))) + b"\n")
    else:
        stream = _stdout()
        for item in items:
            stream.write(msgspec.json.encode(item) + b"\n")
            stream.flush()


def write_text(text: str, path: str | None = None) -> None:
    """UTF-8, whatever the console's encoding, since it is meant to be saved and read again."""
    if path in (None, "-"):
        _stdout().write(text.encode())
    else:
        with click.open_file(str(path), "wb", atomic=True) as file:
            file.write(text.encode())


class _OverProgress(io.RawIOBase):
    """Clears the progress line before whatever is written at the start of a line."""

    def write(self, data: Any) -> int:
        sys.stdout.buffer.write(b"\x1b[K" + bytes(data).replace(b"\n", b"\x1b[K\n"))
        sys.stdout.buffer.flush()
        return len(data)


def _stdout() -> BinaryIO:
    sys.stdout.flush()
    return cast(BinaryIO, _OverProgress()) if has_colour(sys.stdout) and has_colour(sys.stderr) else sys.stdout.buffer
