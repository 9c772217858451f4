"""The headings of a table's columns."""

import re

from pagehound.page.text import text_of
from pagehound.suggest.groups.outline import Box

_WIDEST = 200
_MOST_LINES = 3
_NUMBER = re.compile(r"\W{0,2}\d[\d.,\s]*\W{0,2}")


def is_heading_row(row: Box) -> bool:
    if row.tag != "tr" or row.parent is None:
        return False
    if row.parent.tag in ("thead", "tfoot") or all(cell.tag == "th" for cell in row.children):
        return True
    if row not in row.parent.children[:_MOST_LINES]:
        return False
    peers = [peer for peer in row.parent.children[:8] if len(peer.children) == len(row.children) > 1]
    return len(peers) > 2 and row is peers[0] and _heads(row, peers[1:])


def has_headings(box: Box) -> bool:
    """Whether this is a table of data, whose rows are the records."""
    lines = box.children[0].children if box.tag == "table" and box.children else []
    return bool(lines) and len(lines[0].children) > 1 and is_heading_row(lines[0])


def _heads(row: Box, below: list[Box]) -> bool:
    """Whether a row of plain `<td>` is a heading: it alone is bold, or it has words above their numbers."""
    if any(cell.length > 40 for cell in row.children):
        return False
    if _is_bold(row) and not any(map(_is_bold, below)):
        return True
    columns = zip(row.children, *(other.children for other in below), strict=True)
    numeric = [top for top, *cells in columns if all(_NUMBER.fullmatch(cell.own_text) for cell in cells)]
    is_wordy = all(top.length for top in numeric) and not any(map(str.isdigit, row.element.text))
    return len(numeric) > 1 and is_wordy


def headings_of(row: Box) -> list[str]:
    """The heading above each of a row's cells. Empty if the table has none that fit the row."""
    table = next((box for box in row.lineage() if box.tag == "table"), None)
    if row.tag != "tr" or table is None:
        return []
    above = [line for section in table.children for line in section.children[:5] if line.start < row.start]
    starts = _starts(row)
    lines = [line for line in above if is_heading_row(line) and len(line.children) > 1]
    columns = _stacked(lines[:_MOST_LINES])
    if len(columns) != starts[-1]:
        return []
    return [" ".join(columns[start]) for start in starts[:-1]]


def _is_bold(row: Box) -> bool:
    cells = [cell for cell in row.children if cell.length]
    return len(cells) > 1 and all(not cell.own_text and cell.children[0].tag in ("b", "strong") for cell in cells)


def _span(cell: Box, attribute: str) -> int:
    given = (cell.element.attr(attribute) or "").strip()
    return max(1, min(int(given[:4]), _WIDEST)) if given.isdecimal() else 1


def _starts(row: Box) -> list[int]:
    """The column in which each cell starts, and last the row's width."""
    starts = [0]
    for cell in row.children:
        starts.append(starts[-1] + _span(cell, "colspan"))
    return starts


def _stacked(lines: list[Box]) -> dict[int, list[str]]:
    """Each column's headings from the top down, where cells may span rows and columns."""
    columns: dict[int, list[str]] = {}
    filled_until: dict[int, int] = {}
    for depth, line in enumerate(lines):
        column = 0
        for cell in line.children[:_WIDEST]:
            while filled_until.get(column, 0) > depth:
                column += 1
            text = text_of(cell.element) or cell.element.attr("title") or ""
            for _ in range(_span(cell, "colspan")):
                columns.setdefault(column, []).append(text)
                filled_until[column] = depth + _span(cell, "rowspan")
                column += 1
    return columns
