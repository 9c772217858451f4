"""Files that are written whole and then renamed."""

import errno
import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from pagehound.errors import OutputError
from pagehound.export.output import Output, check_output
from pagehound.export.writing import write, write_appended
from pagehound.record import Layout, Record

_FIXES = {
    errno.ENOENT: "its folder does not exist",
    **dict.fromkeys((errno.EEXIST, errno.ENOTDIR), "a file stands in place of one of its folders"),
    errno.EISDIR: "it is a folder, so add a file name",
    errno.EACCES: "permission denied. Check its permissions and its folder's, and close it in other programs",
}


def write_file(records: Iterable[Record], layout: Layout, output: Output, path: str | Path) -> None:
    """Replace the file only once all is written. A pipe or device is written to as a stream."""
    check_output(output, layout)
    path = Path(path)
    with _reported(path):
        old = _status(path)
        device = _device(path, old) if old else None
    if device:
        with io.BufferedWriter(device) as stream:
            write(records, layout, output, stream)
    else:
        with _replacing(path, old) as stream:
            write_appended(None, records, layout, output, stream)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {cause_of(error)}") from error


def cause_of(error: OSError) -> str:
    return _FIXES.get(error.errno or 0, error.strerror or str(error))


class _File(io.FileIO):
    """Reports its own failures, so that an OSError from the records' source is never blamed on it."""

    def __init__(self, file: Path | int, mode: str, shown: Path) -> None:
        super().__init__(file, mode)
        self._shown = shown

    def write(self, data: Any) -> int:
        with _reported(self._shown):
            return super().write(data)


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _device(path: Path, status: os.stat_result) -> _File | None:
    """The open file, if renaming over it would be wrong. /dev/stdout may be a regular file, as after >>."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return _File(os.dup(descriptor), "w", path)
    return None if stat.S_ISREG(status.st_mode) else _File(path, "w", path)


@contextmanager
def _replacing(path: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    with _reported(path):
        target = path.resolve()
        if old and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, None)
        staging = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
        file = _File(staging, "x", path)
    try:
        with io.BufferedWriter(file, 1 << 16) as stream:
            if old:
                _inherit(staging, old)
            yield stream
            stream.flush()
            with _reported(path):
                os.fsync(file.fileno())
        with _reported(path):
            staging.replace(target)
    finally:
        staging.unlink(missing_ok=True)


def _inherit(staging: Path, old: os.stat_result) -> None:
    """Keep the owner and permissions, as far as this user and file system can."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(staging, old.st_uid, old.st_gid)
    with suppress(OSError):
        staging.chmod(stat.S_IMODE(old.st_mode))
