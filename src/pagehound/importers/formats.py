"""Telling the kind of a file from its content."""

import re
from pathlib import Path
from typing import BinaryIO

from pagehound.config.urllist import decode
from pagehound.importers import links, tables, urlwatch
from pagehound.importers.changedetection.store import SETTINGS_FILES, read_store, settings_file
from pagehound.importers.distill import read_distill
from pagehound.importers.draft import Source, Unfit, parse_json
from pagehound.importers.files import MAX_FILE_BYTES, Archive, Files, Folder, Lone, too_large


def read_folder(folder: Path) -> Source:
    return _read_files(Folder(folder))


def read_file(file: BinaryIO, path: Path | None) -> Source:
    """`path` is where the file lies, if a store's snapshots may lie beside it."""
    start = file.read(4)
    if start in (b"PK\x03\x04", b"PK\x05\x06"):
        return _read_files(Archive(file))
    if start == b"\xd0\xcf\x11\xe0":
        raise Unfit("it is an old or encrypted Office file; save it as .xlsx or CSV")
    if len(content := start + file.read(MAX_FILE_BYTES)) > MAX_FILE_BYTES:
        raise Unfit(too_large(MAX_FILE_BYTES))
    text = decode(content)
    head = text[:10_000].lstrip().lower()
    if head.startswith("<"):
        return _read_markup(text, head)
    if head.startswith("{") and re.search(r'"(watching|settings|data)"\s*:', text) and not _is_job(head):
        return _read_json(text, path)
    if re.search(r"^watches:", text, re.MULTILINE):
        raise Unfit("it is a file of Pagehound's own watches; use `pagehound apply`")
    if len(text.splitlines()) > tables.MAX_ROWS:
        raise Unfit(f"it has more than the limit of {tables.MAX_ROWS:,} lines; split it")
    return urlwatch.read_jobs(text) if urlwatch.is_job_file(text) or _is_job(head) else tables.read_list(text)


def _is_job(head: str) -> bool:
    """A job may be written as one line of JSON."""
    return bool(re.match(r'\{[^{\[\n]*"(url|navigate|command)"\s*:', head))


def _read_files(files: Files) -> Source:
    if name := settings_file(files):
        return read_store(files, name)
    if "[Content_Types].xml" in files.names:
        return tables.read_workbook(files)
    raise Unfit("it holds no changedetection.json or url-watches.json, and is no .xlsx workbook")


def _read_markup(text: str, head: str) -> Source:
    if "<opml" in head:
        return links.read_opml(text)
    if "netscape-bookmark" in head or "<dt>" in head:
        return links.read_bookmarks(text)
    raise Unfit("it is HTML or XML, but neither exported bookmarks nor OPML")


def _read_json(text: str, path: Path | None) -> Source:
    data = parse_json(text)
    if isinstance(data.get("data"), list):
        return read_distill(data["data"])
    if path and path.is_file() and not path.is_symlink() and path.name in SETTINGS_FILES:
        return read_store(Folder(path.parent), path.name)
    return read_store(Lone("the file", text.encode()), "the file")
