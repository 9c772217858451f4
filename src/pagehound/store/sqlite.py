"""A store in a SQLite file."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from pagehound.errors import StoreError
from pagehound.store import backend
from pagehound.store.presence import FilePresence

APPLICATION_ID = 0x50474844
_PAGE_BYTES = 16_384
"""Web pages take a quarter of the system calls, and a crawl's long cells seldom spill out of their tree."""

_CAUSES = {
    "SQLITE_BUSY": backend.LOCKED,
    "SQLITE_FULL": backend.FULL,
    "SQLITE_NOTADB": "it is not a Pagehound store; name another file with --store",
    "SQLITE_CORRUPT": "it is damaged; restore it from a backup",
    "SQLITE_READONLY": "it is read-only; check the permissions of the file and of its folder",
    "SQLITE_CANTOPEN": "it cannot be opened; check the path and its permissions",
    "SQLITE_IOERR": "the disk failed to read or write, or is full",
}


class Sqlite(backend.Backend):
    def __init__(self, path: Path) -> None:
        self._path = path
        self.location = self.name = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": backend.LOCK_WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)
        self._writing = threading.Lock()  # fairer and quicker among threads than SQLite's polling
        self.presence = FilePresence(path.with_name(f"{path.name}-locks"))

    @property
    def stem(self) -> Path:
        return self._path

    def cause(self, error: DBAPIError) -> str | None:
        if isinstance(error, IntegrityError | ProgrammingError):
            return None
        return _CAUSES.get("_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2]), str(error.orig))

    def open(self) -> str | None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # it may hold cookies and passwords
        except OSError as error:
            raise StoreError(f"the store {self.name} cannot be created: {error.strerror}") from None
        with self.read() as connection:
            revision = self.revision(connection)
        with self.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA page_size = {_PAGE_BYTES}")  # only a new file takes it
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        return revision

    def revision(self, connection: Connection) -> str | None:
        if connection.exec_driver_sql("PRAGMA application_id").scalar() == APPLICATION_ID:
            return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())
        if inspect(connection).get_table_names():
            raise self.error(_CAUSES["SQLITE_NOTADB"])
        return None

    def mark(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self, part: str | None) -> Iterator[Connection]:
        with self._writing, self.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def verify(self) -> None:
        with self.read() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise self.error(_CAUSES["SQLITE_CORRUPT"])

    def write_file(self, path: Path) -> None:
        with self.connect() as connection:
            connection.execute(text("VACUUM INTO :path"), {"path": str(path)})


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
