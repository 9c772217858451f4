"""The sheets of a workbook: typed cells, within Excel's limits and with nothing lost."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from pagehound.export.values import cell_text, encodable
from pagehound.record import Value

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
LONG_VALUES = "long values"
LONG_HEADER = ["sheet", "cell", "part", "text"]

_NAME_SIZE = 26  # of Excel's 31, which leaves room for " (99)"
_NOT_IN_NAME = re.compile(r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]")
_PART = re.compile(r"(.*) \([0-9]+\)")
_DATE = re.compile(r"(?!1900)(?:19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}(?:T[0-9]{2}:[0-9]{2}:[0-9]{2})?")
_MEASURED_ROWS = 200


def sheet_names(groups: Iterable[str | None]) -> list[str]:
    """A name for each group that Excel accepts, and that no other sheet or later part can have."""
    taken = {"history", LONG_VALUES}
    names = []
    for group in groups:
        legal = _NOT_IN_NAME.sub("_", encodable(group or "pages"))
        name, number = _start(legal, _NAME_SIZE).strip("'") or "sheet", 1
        stem = _start(name, _NAME_SIZE - 4)
        while name.lower() in taken or _PART.fullmatch(name):
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.lower())
        names.append(name)
    return names


def first_part(name: str) -> str:
    """The name of the sheet that this one continues, or its own."""
    found = _PART.fullmatch(name)
    return found[1] if found else name


def _start(text: str, units: int) -> str:
    """Excel counts UTF-16 units. A pair that would be split is left out."""
    return text[:units].encode("utf-16-le")[: units * 2].decode("utf-16-le", "ignore")


class Formula(str):
    """One that a person typed into a workbook. Text from a page never becomes one."""


class _AllDigits(float):
    """xlsxwriter formats 16 digits, and a double needs up to 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


def typed(value: Value, exact: bool) -> Any:
    """A rule's value as a cell's: a number or date where Excel can hold it as one, else text."""
    if isinstance(value, list) and len(value) == 1 and not isinstance(value[0], list):
        value = value[0]
    if value is None or isinstance(value, bool):
        return value
    if (isinstance(value, int) and abs(value) < 10**15) or (isinstance(value, float) and math.isfinite(value)):
        return value
    text = cell_text(value)
    if not exact and _DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
    return text


class Styles:
    def __init__(self, workbook: Any) -> None:
        def style(**settings: object) -> Any:
            return workbook.add_format({"valign": "top", **settings})

        self.header = style(bold=True, bottom=1)
        self.plain = style()
        self.lines = style(text_wrap=True)
        self.times = {
            date: style(num_format="yyyy-mm-dd"),
            datetime: style(num_format="yyyy-mm-dd hh:mm:ss"),
            time: style(num_format="hh:mm:ss"),
            timedelta: style(num_format="[h]:mm:ss"),
        }


class Sheet:
    """A table that goes on in `name (2)` when it is full. It is added to the workbook on first use."""

    def __init__(self, workbook: Any, styles: Styles, name: str, header: list[str], overflow: Sheet | None) -> None:
        self._workbook = workbook
        self._styles = styles
        self._name = name
        self._header = header
        self._overflow = overflow
        self._widths = [len(name) + 2 for name in header]
        self._parts: list[Any] = []
        self._row = MAX_ROWS

    def start_part(self) -> None:
        self.finish_part()
        number = len(self._parts) + 1
        part = self._workbook.add_worksheet(self._name if number == 1 else f"{self._name} ({number})")
        self._parts.append(part)
        part.freeze_panes(1, 0)
        for column, name in enumerate(self._header):
            part.write_string(0, column, encodable(name), self._styles.header)
        self._row = 1

    def finish_part(self) -> None:
        for part in self._parts[-1:]:
            part.autofilter(0, 0, self._row - 1, len(self._header) - 1)
            for column, width in enumerate(self._widths):
                part.set_column(column, column, min(width + 2, 60))

    def add(self, cells: Sequence[Any]) -> None:
        if self._row == MAX_ROWS:
            self.start_part()
        if self._row <= _MEASURED_ROWS:
            for column, cell in enumerate(cells[: len(self._widths)]):
                self._widths[column] = max(self._widths[column], *map(len, str(cell).split("\n")))
        part = self._parts[-1]
        for column, cell in enumerate(cells):
            if cell is not None:
                self._write(part, column, cell)
        self._row += 1

    def _write(self, part: Any, column: int, cell: Any) -> None:
        row, styles = self._row, self._styles
        if isinstance(cell, Formula):
            part.write_formula(row, column, cell, styles.plain)
        elif isinstance(cell, str):
            text = self._fitted(encodable(cell), column)
            part.write_string(row, column, text, styles.lines if "\n" in text else styles.plain)
        elif isinstance(cell, bool):
            part.write_boolean(row, column, cell, styles.plain)
        elif isinstance(cell, int | float):
            part.write_number(row, column, _AllDigits(cell) if isinstance(cell, float) else cell, styles.plain)
        else:
            part.write_datetime(row, column, cell, styles.times[type(cell)])

    def _fitted(self, text: str, column: int) -> str:
        """The text or, if no cell can hold it, its start and a pointer to the whole."""
        if len(text) <= MAX_CELL // 2 or self._overflow is None or _start(text, MAX_CELL) == text:
            return text
        done = number = 0
        while piece := _start(text[done : done + MAX_CELL], MAX_CELL):
            done, number = done + len(piece), number + 1
            self._overflow.add([self._parts[-1].name, xl_rowcol_to_cell(self._row, column), number, piece])
        note = f"… [the whole text is in the sheet '{LONG_VALUES}']"
        return _start(text, MAX_CELL - len(note)) + note
