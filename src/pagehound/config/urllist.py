"""Lists of URLs as people keep them: a URL on each line, or a column of a table."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from msgspec import Struct
lazy from turbohtml.detect import detect

from pagehound.errors import UsageError

MAX_BYTES = 200_000_000
Row = tuple[int, list[str]]
"""A line's number and its cells."""

_URL = re.compile(r"https?://", re.IGNORECASE)
_BARE_HOST = re.compile(r"(localhost|([\w-]++\.)+[a-z]{2,}|\d+(\.\d+){3})(:\d+)?(/\S*)?", re.IGNORECASE)
_HEADINGS = ("url", "urls", "uri", "address", "link", "page", "website")


class Listed(Struct):
    """A row of a list. It has a `url` or a `problem`."""

    line: int
    cells: list[str]
    header: list[str]
    """In lower case, or empty if the list has none."""
    url: str = ""
    problem: str = ""


def read_url_list(file: BinaryIO) -> list[str]:
    """The URLs of a list. Titles and a header above them, blank lines and `#` comments are passed over.

    Any other line without a URL is an error, so that no page is left out unnoticed.
    """
    raw, name = file.read(MAX_BYTES + 1), file.name
    if len(raw) > MAX_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    if raw.startswith(b"PK\x03\x04"):
        raise UsageError(f"{name} is a workbook or an archive; save the list as CSV or text")
    urls = []
    for row in listed(text_rows(decode(raw))):
        if row.problem:
            raise UsageError(f"{name}:{row.line}: {row.problem}")
        urls.append(row.url)
    if not urls:
        raise UsageError(f"{name} holds no http or https URL")
    return urls


def decode(raw: bytes) -> str:
    return raw.decode(detect(raw).codec or "utf-8", "replace").lstrip("\ufeff")


def listed(rows: Iterable[Row]) -> Iterator[Listed]:
    """Each row from the first URL on, or from the header if it names the column of URLs."""
    header: list[str] = []
    column, started = None, False
    for number, cells in rows:
        found = [cell for cell in cells if _URL.match(cell)]
        if column is not None and column < len(cells) and (cells[column] or not found):
            found = [cells[column]] if _URL.match(cells[column]) else []
        if found:
            started = True
            yield Listed(number, cells, header, url=found[0])
        elif (names := [cell.lower() for cell in cells]) == header:
            continue
        elif not started and (heading := next((name for name in _HEADINGS if name in names), None)):
            header, column = names, names.index(heading)
        elif bare := next(filter(_BARE_HOST.fullmatch, cells), None):
            problem = f"a URL starts with http:// or https://; did you mean https://{bare}?"
            yield Listed(number, cells, header, problem=problem)
        elif started or header or any("://" in cell or cell.startswith("|") for cell in cells):
            problem = "no http or https URL in this line; start it with # to skip it"
            yield Listed(number, cells, header, problem=problem)


def text_rows(text: str) -> Iterator[Row]:
    lines = ["\n" if _is_comment(line) else line for line in text.splitlines(keepends=True)]
    delimiter = _delimiter([line.strip("\r\n ") for line in lines])
    if delimiter is None:
        rows: Iterable[Row] = ((number, [_unquoted(line)]) for number, line in enumerate(lines, 1))
    else:
        rows = _delimited(lines, delimiter)
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield number, [re.split(r"\s#", cell)[0].strip() if _URL.match(cell) else cell for cell in cells]


def _is_comment(line: str) -> bool:
    """A list pasted from Markdown has fences. `#,url` is a header with a column of numbers."""
    return line.lstrip().startswith(("#", "```")) and not re.match(r"#[,;\t]", line)


def _unquoted(line: str) -> str:
    line = line.strip()
    return line[1:-1].replace('""', '"') if len(line) > 1 and line[0] == line[-1] == '"' else line


def _delimited(lines: list[str], delimiter: str) -> Iterator[Row]:
    """A quote that is never closed would swallow the rows below it, so its line is split plainly."""
    start = 0
    while start < len(lines):
        reader = csv.reader(
            map(lines.__getitem__, range(start, len(lines))), delimiter=delimiter, skipinitialspace=True
        )
        try:
            row = next(reader)
        except csv.Error:
            row = None
        if row is None or (reader.line_num > 1 and any(_holds_rows(cell, delimiter) for cell in row)):
            yield start + 1, [cell.strip().strip('"') for cell in lines[start].split(delimiter)]
            start += 1
        else:
            yield start + 1, row
            start += reader.line_num


def _holds_rows(cell: str, delimiter: str) -> bool:
    rows = (line.split(delimiter) for line in cell.splitlines()[1:] if delimiter in line)
    return any(_URL.match(part.strip()) for row in rows for part in row)


def _delimiter(lines: list[str]) -> str | None:
    """URLs may hold commas and semicolons, so one is a delimiter only where something else shows it to be."""
    first = next((index for index, line in enumerate(lines) if _URL.search(line)), 0)
    rows = [line for line in lines[first:] if _URL.search(line)]
    for mark in "\t;,|":
        headers = ([cell.strip('" ').lower() for cell in line.split(mark)] for line in lines[:first] if mark in line)
        if any(name in _HEADINGS for header in headers for name in header):
            return mark
    if any("\t" in row.strip() for row in rows):
        return "\t"
    header = next((line for line in reversed(lines[:first]) if line), "")
    return next((mark for mark in ";," if rows and _separates(mark, header, rows)), None)


def _separates(mark: str, header: str, rows: list[str]) -> bool:
    if not all(mark in row for row in rows):
        return False
    next_cell = r'(\s|"|$|[^\W\d_]\S*+\s++[^#])'
    apart = re.compile(rf'^"[^"]*+"\s*+{mark}|{mark}\s*+"?https?://|^[^\s{mark}]*+{mark}{next_cell}', re.IGNORECASE)
    titled = re.compile(rf"[^{mark}?]*+{mark}[^\W\d_][^/=]*+")
    in_header = re.search(rf"{mark}\S", header)
    return bool(in_header) or any(map(apart.search, rows)) or (len(rows) > 1 and all(map(titled.fullmatch, rows)))
