"""The choice of a format, and whether it suits a template."""

from pathlib import Path

from msgspec import Struct

from pagehound.errors import UsageError
from pagehound.export.columns import Columns
from pagehound.record import Layout

FORMATS = (
    "table",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "xlsx",
    "xml",
    "csv-full",
    "tsv-full",
    "csv-simple",
    "tsv-simple",
)
_EXTENSIONS = {f".{name}": name for name in ("jsonl", "json", "csv", "tsv", "xlsx", "xml")} | {".ndjson": "jsonl"}
_EXCEL_COLUMNS = 16_384


class Output(Struct, frozen=True):
    format: str
    group: str | None = None
    """The group whose rows make the table."""
    exact: bool = False
    """Write values as they are, even those that a spreadsheet would run as formulas."""
    several_pages: bool = False
    """More pages may follow in a later write, so the -full formats name even a lone page."""


def format_for(path: str | Path) -> str:
    """The format that a file's extension stands for."""
    name = _EXTENSIONS.get(Path(path).suffix.lower())
    if name is None:
        raise UsageError(
            f"cannot tell the format of {path}: end its name in one of {', '.join(_EXTENSIONS)}, "
            f"or choose a format: {', '.join(FORMATS)}"
        )
    return name


def check_output(output: Output, layout: Layout) -> None:
    """Raise UsageError unless records of this layout can be written in this way."""
    groups = ", ".join(layout.groups)
    if output.format not in FORMATS:
        raise UsageError(f"there is no format {output.format!r}: choose one of {', '.join(FORMATS)}")
    if output.group is not None and output.group not in layout.groups:
        choice = f"choose one of {groups}" if groups else "the template has no groups"
        raise UsageError(f"there is no group {output.group!r}: {choice}")
    if output.format in ("csv", "tsv") and len(layout.groups) > 1 and output.group is None:
        raise UsageError(
            f"{output.format} holds one group, and the template has {len(layout.groups)}: {groups}. "
            f"Pick one with --group NAME, or write them all as xlsx, jsonl or {output.format}-full"
        )
    if output.format.endswith("-simple"):
        _check_simple(output.format, layout)
    if output.format == "xlsx" and any(len(columns.header) > _EXCEL_COLUMNS for columns in tables(output, layout)):
        raise UsageError(f"an xlsx sheet holds at most {_EXCEL_COLUMNS:,} columns: use csv or jsonl")


def tables(output: Output, layout: Layout) -> list[Columns]:
    """A table for each chosen group, or one of pages if there are no groups."""
    groups = list(layout.groups) if output.group is None else [output.group]
    return [Columns(layout, group) for group in groups] or [Columns(layout, None)]


def _check_simple(name: str, layout: Layout) -> None:
    elements = [*layout.fields, *layout.groups, *layout.searches, *["changes"] * layout.changes]
    if len(elements) != 1:
        found = f"{len(elements)}: {', '.join(elements)}" if elements else "none"
        kind = name.removesuffix("-simple")
        raise UsageError(
            f"{name} needs a template with one element (a field, a group or changes), and this one has "
            f"{found}. Use {kind}-full or {kind}"
        )
