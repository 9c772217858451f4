"""Everything that Pagehound raises on purpose. Any other exception is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class PagehoundError(Exception):
    """The root of all errors. Its text is written for the user."""


class UsageError(PagehoundError):
    """The request was wrong, and nothing was done."""


class ConfigError(UsageError):
    """A bad template or setting. `path` leads to the key at fault; a file's reader adds `file` and `line`."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.file: str | None = None
        self.line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part) if self.file else ""
        key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return ": ".join(part for part in (place, key.removeprefix("."), self.message) if part)


@contextmanager
def under(*path: str | int) -> Iterator[None]:
    """Place any ConfigError of the block below these keys."""
    try:
        yield
    except ConfigError as error:
        if error.file is None:
            error.path = (*path, *error.path)
        raise


class StoreError(PagehoundError):
    """The store cannot be opened, read or written."""


class OutputError(PagehoundError):
    """A file cannot be written."""


class PageError(PagehoundError):
    """One page cannot be fetched or read. It becomes that page's `error`, and the run goes on."""

    def __init__(self, kind: str, message: str, status: int | None = None) -> None:
        super().__init__(kind, message, status)
        self.kind = kind
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message
