"""Reading a file that is about to be appended to, and that a person may have saved again."""

from collections.abc import Iterator
from pathlib import Path

from pagehound.errors import OutputError


class ColumnsChanged(OutputError):
    """The file cannot take these records, and a new one should be started."""

    def __init__(self, path: Path, reason: str = "it has other columns") -> None:
        super().__init__(path, reason)

    def __str__(self) -> str:
        return "cannot append to {}: {}".format(*self.args)


def lines_of(path: Path) -> Iterator[str]:
    """The lines with their endings, less any byte-order mark."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            yield from file
        except UnicodeDecodeError:
            raise ColumnsChanged(path, "it is not UTF-8 text") from None


def line_ending(path: Path, default: str) -> str:
    first = next(lines_of(path), "")
    return first[len(first.rstrip("\r\n")) :] or default


def copied(path: Path, newline: str) -> Iterator[bytes]:
    """The file's lines, the last one ended."""
    line = newline
    for line in lines_of(path):
        yield line.encode()
    if not line.endswith(("\r", "\n")):
        yield newline.encode()
