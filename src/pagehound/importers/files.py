"""The files of a data folder or an archive. No name leads outside, and nothing is unpacked to disk."""

import zipfile
import zlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import BinaryIO

lazy import brotli

from pagehound.importers.draft import Unfit

MAX_FILE_BYTES = 50_000_000
ALLOWANCE = 100_000_000
EXPANSION = 100
"""In all, an import unpacks ALLOWANCE bytes and this many times its own size."""
_LEAST_COST = 4096
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, OverflowError)


class Files(ABC):
    def __init__(self, names: list[str], size: int) -> None:
        self.names = dict.fromkeys(names)
        """With `/` between folders. Only these can be read."""
        self._allowance = ALLOWANCE + EXPANSION * size

    def read(self, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if name not in self.names:
            raise Unfit("the file is not there")
        return self._counted(self._read(name, self._room(limit) + 1), limit)

    def read_brotli(self, name: str, limit: int) -> bytes:
        packed, decompressor = self.read(name, limit), brotli.Decompressor()
        try:
            content = self._counted(decompressor.process(packed, output_buffer_limit=self._room(limit) + 1), limit)
        except brotli.error:
            raise Unfit("the file is damaged") from None
        if not decompressor.is_finished():
            raise Unfit("the file is cut off")
        return content

    def _room(self, limit: int) -> int:
        if self._allowance < 0:
            raise Unfit(f"the import unpacks to more than {EXPANSION} times its size, which is the limit")
        return limit

    def _counted(self, content: bytes, limit: int) -> bytes:
        self._allowance -= max(len(content), _LEAST_COST)
        if len(content) > limit:
            raise Unfit(too_large(limit))
        return content

    @abstractmethod
    def _read(self, name: str, most: int) -> bytes: ...


class Folder(Files):
    """A folder's own files and those one level down, without symbolic links."""

    def __init__(self, root: Path) -> None:
        self._root = root
        found = _entries(root)
        found += [path for folder in found if folder.is_dir() for path in _entries(folder)]
        files = [path for path in found if path.is_file()]
        super().__init__([path.relative_to(root).as_posix() for path in files], sum(p.stat().st_size for p in files))

    def _read(self, name: str, most: int) -> bytes:
        try:
            with (self._root / name).open("rb") as file:
                return file.read(most)
        except OSError as error:
            raise Unfit(f"the file cannot be read: {error.strerror}") from None


class Archive(Files):
    def __init__(self, file: BinaryIO) -> None:
        size = file.seek(0, 2)
        try:
            self._zip = zipfile.ZipFile(file)
        except _ZIP_ERRORS as error:
            raise Unfit(f"the archive is damaged ({error}); download it again") from None
        self._members = {member.filename.replace("\\", "/"): member for member in self._zip.infolist()}
        super().__init__([name for name in self._members if not name.endswith("/")], size)

    def _read(self, name: str, most: int) -> bytes:
        member = self._members[name]
        # zipfile bounds the memory of no other method.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unfit("the file is encrypted or packed in an unusual way; unpack the archive and import the folder")
        try:
            with self._zip.open(member) as file:
                return file.read(most)
        except _ZIP_ERRORS:
            raise Unfit("the file is damaged") from None


class Lone(Files):
    """An upload, which has no files beside it."""

    def __init__(self, name: str, content: bytes) -> None:
        self._content = content
        super().__init__([name], len(content))

    def _read(self, name: str, most: int) -> bytes:
        return self._content[:most]


def too_large(limit: int) -> str:
    return f"the file is larger than the limit of {limit // 1_000_000} MB"


def _entries(folder: Path) -> list[Path]:
    """A data folder that is a volume of its own has a `lost+found`, which only root may list."""
    return sorted(path for path in folder.iterdir() if not path.is_symlink() and path.name != "lost+found")
