"""The things that a user can name as a page: URLs, files, folders and lists of URLs."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pagehound.errors import PageError, UsageError
from pagehound.page import Page

Source = str | os.PathLike[str] | Page

CONTENT_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "text/html"),
    **dict.fromkeys((".xml", ".rss", ".atom", ".rdf"), "application/xml"),
    ".json": "application/json",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
}
_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_BARE_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/|$)")


def is_url(source: Source) -> bool:
    return isinstance(source, str) and bool(_SCHEME.match(source))


def expand_folders(sources: Iterable[Source]) -> Iterator[Source]:
    """Put the pages in each folder, at any depth and in order of name, in the folder's place."""
    for source in sources:
        if isinstance(source, Page) or is_url(source) or not os.path.isdir(source):  # noqa: PTH112 - never raises
            yield source
            continue
        pages = list(_pages_in(os.fspath(source)))
        if not pages:
            raise UsageError(f"the folder {source} holds no file that ends in {', '.join(CONTENT_TYPES)}")
        yield from pages


def _pages_in(folder: str) -> Iterator[str]:
    unreadable: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        names = (name for name in sorted(files) if not name.startswith("."))
        yield from (str(path) for name in names if (path := Path(parent, name)).suffix.lower() in CONTENT_TYPES)
    yield from (error.filename for error in unreadable)  # each becomes a row with its cause


def read_file(name: str, max_bytes: int, url: str | None = None) -> Page:
    path = Path(name)
    try:
        with path.open("rb") as file:
            # The size only says how much room to make: a pipe has none, and a file may be growing.
            size = os.fstat(file.fileno()).st_size
            body = b"" if size > max_bytes else file.read(size + 1)
            if len(body) > size:
                body += file.read(max_bytes - size)
    except (OSError, ValueError) as error:
        looks_remote = _BARE_HOST.match(name) and ("/" in name or path.suffix.lower() not in CONTENT_TYPES)
        hint = "; a URL starts with http:// or https://" if looks_remote else ""
        raise PageError("file", f"cannot read the file: {getattr(error, 'strerror', error)}{hint}") from None
    if max(size, len(body)) > max_bytes:
        raise PageError("too_large", f"the file is larger than the limit of {max_bytes:,} bytes (--max-bytes)")
    return Page(body, url or name, CONTENT_TYPES.get(path.suffix.lower()))
