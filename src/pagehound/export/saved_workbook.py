"""The rows of a workbook that is about to be appended to."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from pagehound.export.existing import ColumnsChanged
from pagehound.export.sheets import LONG_HEADER, LONG_VALUES, Formula, first_part
from pagehound.export.values import encodable


def saved_rows(path: Path, headers: dict[str, list[str]]) -> Iterator[tuple[str, list[Any]]]:
    """Each row with its table's name. A sheet of someone's own is a change of columns, so it is kept."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            with closing(load_workbook(file, read_only=True)) as workbook:
                if {first_part(name) for name in workbook.sheetnames} - {LONG_VALUES} != headers.keys():
                    raise ColumnsChanged(path, "it has other sheets")
                for sheet in workbook.worksheets:
                    name = first_part(sheet.title)
                    rows = _rows(sheet)
                    if next(rows, None) != encodable(headers.get(name, LONG_HEADER)):
                        raise ColumnsChanged(path)
                    yield from ((name, row) for row in rows)
        except BadZipFile, KeyError, OSError, ParseError, ValueError, zlib.error:
            raise ColumnsChanged(path, "it is not a readable workbook") from None


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for cells in sheet.iter_rows():
        row = [_value(cell) for cell in cells]
        while row and row[-1] is None:
            row.pop()
        yield row


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f":
        return Formula(getattr(value, "text", value))
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return value.date()
    return value
