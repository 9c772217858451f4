"""Records as files, streams and terminal tables."""

from pagehound.export.existing import ColumnsChanged
from pagehound.export.files import write_file
from pagehound.export.output import FORMATS, Output, check_output, format_for
from pagehound.export.table import write_table
from pagehound.export.terminal import printable
from pagehound.export.writing import write, write_appended

__all__ = [
    "FORMATS",
    "ColumnsChanged",
    "Output",
    "check_output",
    "format_for",
    "printable",
    "write",
    "write_appended",
    "write_file",
    "write_table",
]
