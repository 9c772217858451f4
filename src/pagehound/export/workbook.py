"""xlsx: a sheet per group. Rows wait in temporary files, so memory stays flat."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from pagehound.errors import OutputError
from pagehound.export.output import Output, tables
from pagehound.export.sheets import LONG_HEADER, LONG_VALUES, Sheet, Styles, sheet_names, typed
from pagehound.record import Layout, Record
lazy from pagehound.export.saved_workbook import saved_rows

_BLOCK = 1 << 20


def encode(existing: Path | None, records: Iterable[Record], layout: Layout, output: Output) -> Iterator[bytes]:
    chosen = tables(output, layout)
    names = sheet_names(columns.group for columns in chosen)
    headers = {name: columns.header for name, columns in zip(names, chosen, strict=True)}
    with _reported():
        scratch = tempfile.TemporaryDirectory(prefix="pagehound-", ignore_cleanup_errors=True)
    with scratch as folder:
        path = Path(folder, "workbook.xlsx")
        with _sheets(path, headers) as sheets:
            if existing:
                _copy(existing, headers, sheets)
            for record in records:
                with _reported():
                    for name, columns in zip(names, chosen, strict=True):
                        for row in columns.rows(record):
                            sheets[name].add([typed(value, output.exact) for value in row])
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                yield block


def _copy(existing: Path, headers: dict[str, list[str]], sheets: dict[str, Sheet]) -> None:
    with _reported():
        for name, cells in saved_rows(existing, headers):
            sheets[name].add(cells)


@contextmanager
def _sheets(path: Path, headers: dict[str, list[str]]) -> Iterator[dict[str, Sheet]]:
    workbook = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    styles = Styles(workbook)
    overflow = Sheet(workbook, styles, LONG_VALUES, LONG_HEADER, None)
    sheets = {name: Sheet(workbook, styles, name, header, overflow) for name, header in headers.items()}
    try:
        with _reported():
            for sheet in sheets.values():
                sheet.start_part()
        sheets[LONG_VALUES] = overflow
        yield sheets
        for sheet in sheets.values():
            sheet.finish_part()
    finally:
        with _reported():
            workbook.close()  # also after a failure: nothing else closes the sheets' files


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (OSError, FileCreateError) as error:
        raise OutputError(f"cannot build the workbook: {error}") from error
