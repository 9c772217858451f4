"""Who is using the store right now. Work that a dead process had claimed is free again at once."""

import secrets
import sqlite3
import threading
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, Table, select, update

from pagehound.errors import StoreError


def new_claimant() -> int:
    return secrets.randbits(62) + 1


class Presence(ABC):
    lapses = 0
    """How often this process has seemed dead to others, as far as it knows."""

    @abstractmethod
    def enter(self) -> int:
        """A new claimant's number, alive until `leave` or the end of the process."""

    @abstractmethod
    def leave(self, claimant: int) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def is_alive(self, claimant: int) -> bool: ...

    def free_abandoned(self, connection: Connection, table: Table) -> None:
        """Clear `claimed_by` in the rows whose claimant is gone."""
        claimants = connection.scalars(select(table.c.claimed_by).where(table.c.claimed_by.is_not(None)).distinct())
        if gone := [claimant for claimant in claimants.all() if not self.is_alive(claimant)]:
            connection.execute(update(table).where(table.c.claimed_by.in_(gone)).values(claimed_by=None))


class FilePresence(Presence):
    """Each claimant locks a small SQLite file of its own: a lock that every system drops when its holder dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[int, sqlite3.Connection] = {}
        self._mutex = threading.Lock()

    def enter(self) -> int:
        claimant = new_claimant()
        try:
            self._folder.mkdir(exist_ok=True)
            lock = self._lock(claimant, "rwc")
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot make a lock file in {self._folder}: {error}") from None
        with self._mutex:
            self._held[claimant] = lock
        return claimant

    def leave(self, claimant: int) -> None:
        with self._mutex:
            lock = self._held.pop(claimant, None)
        if lock:
            lock.close()
            self._discard(claimant)

    def close(self) -> None:
        for claimant in list(self._held):
            self.leave(claimant)

    def is_alive(self, claimant: int) -> bool:
        if claimant in self._held:
            return True
        try:
            with closing(self._lock(claimant, "rw")):
                pass
        except sqlite3.OperationalError as error:
            return error.sqlite_errorname == "SQLITE_BUSY"
        self._discard(claimant)
        return False

    def _lock(self, claimant: int, mode: str) -> sqlite3.Connection:
        path = quote(bytes(self._folder / str(claimant)), safe="")  # `as_uri` would import an HTTP client
        uri = f"file:{path}?mode={mode}"
        lock = sqlite3.connect(uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            lock.close()
            raise
        return lock

    def _discard(self, claimant: int) -> None:
        with suppress(OSError):
            (self._folder / str(claimant)).unlink()
