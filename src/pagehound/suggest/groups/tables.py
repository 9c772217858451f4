"""The headings of a table's columns."""

from pagehound.page.text import text_of
from pagehound.suggest.groups.outline import Box

_WIDEST = 200


def is_heading_row(row: Box) -> bool:
    if row.tag != "tr" or row.parent is None:
        return False
    if row.parent.tag in ("thead", "tfoot") or all(cell.tag == "th" for cell in row.children):
        return True
    first, *_ = rows = row.parent.children[:2]
    return row is first and _is_bold(row) and not _is_bold(rows[-1])


def headings_of(row: Box) -> list[str]:
    """The heading above each of a row's cells. Empty if the table has none that fit the row."""
    table = next((box for box in row.lineage() if box.tag == "table"), None)
    if row.tag != "tr" or table is None:
        return []
    above = [line for section in table.children for line in section.children[:5] if line.start < row.start]
    starts = _starts(row)
    lines = [line for line in above if is_heading_row(line) and len(line.children) > 1]
    columns = _stacked(lines[:3])
    if len(columns) != starts[-1]:
        return []
    return [" ".join(columns[start]) for start in starts[:-1]]


def _is_bold(row: Box) -> bool:
    """Whether each cell is set as a heading, in a table that has no `<th>`."""
    cells = [cell for cell in row.children if cell.length]
    return len(cells) > 1 and all(
        not cell.own_text and cell.length < 40 and cell.children[0].tag in ("b", "strong") for cell in cells
    )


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
