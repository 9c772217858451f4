"""Lists of URLs as people keep them: a URL on each line, or a column of a table."""

import csv
import re
from collections.abc import Iterator
from typing import BinaryIO

from pagehound.errors import UsageError

MAX_BYTES = 200_000_000
_URL = re.compile(r"https?://", re.IGNORECASE)
_BARE_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)*\.[a-z]{2,}|\d+(\.\d+){3})(:\d+)?(/\S*)?", re.IGNORECASE)
_HEADINGS = ("url", "urls", "address", "link", "page", "website")


def read_url_list(file: BinaryIO) -> list[str]:
    """The URLs of a list. Titles and a header above them, blank lines and `#` comments are passed over.

    Any other line without a URL is an error, so that no page is left out unnoticed.
    """
    import turbohtml.detect

    raw, name = file.read(MAX_BYTES + 1), file.name
    if len(raw) > MAX_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    text = raw.decode(f"whatwg-{turbohtml.parse(raw, detect_encoding=False).encoding}".lower()).lstrip("\ufeff")
    urls: list[str] = []
    column = None
    for number, cells in _rows(text):
        found = [cell for cell in cells if _URL.match(cell)]
        if column is not None and column < len(cells) and (cells[column] or not found):
            found = [cells[column]] if _URL.match(cells[column]) else []
        if found:
            urls.append(found[0])
        elif bare := next(filter(_BARE_HOST.fullmatch, cells), None):
            raise UsageError(f"{name}:{number}: a URL starts with http:// or https://; did you mean https://{bare}?")
        elif urls:
            raise UsageError(f"{name}:{number}: no http or https URL in this line; start it with # to skip it")
        else:
            column = next((index for index, cell in enumerate(cells) if cell.lower() in _HEADINGS), column)
    if not urls:
        raise UsageError(f"{name} holds no http or https URL")
    return urls


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = text.splitlines(keepends=True)
    delimiter = _delimiter([line.strip("\r\n ") for line in lines if not line.lstrip().startswith("#")])
    reader = csv.reader(lines, delimiter=delimiter or "\t", skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.partition(" #")[0].strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"line {reader.line_num} of the URL list cannot be read: {error}") from None


def _delimiter(lines: list[str]) -> str | None:
    """URLs may hold commas and semicolons, so one is a delimiter only where something else shows it to be."""
    first = next((index for index, line in enumerate(lines) if _URL.search(line)), 0)
    header = next((line for line in reversed(lines[:first]) if line.strip()), "")
    rows = [line for line in lines[first:] if _URL.search(line)]
    for mark in "\t;,":
        apart = rf"""^"|^[^:]*{mark}\s*"?https?://|{mark}(\s|"|$)"""
        in_every_row = rows and all(mark in row for row in rows)
        if in_every_row and (mark == "\t" or mark in header or any(re.search(apart, row, re.I) for row in rows)):
            return mark
    return None
