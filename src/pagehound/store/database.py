"""Opening the store, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from pagehound.errors import StoreError, UsageError
from pagehound.store.presence import Presence
from pagehound.store.tables import metadata

REVISION = "0001"
APPLICATION_ID = 0x50474844
LOCK_WAIT_SECONDS = 30

_CAUSES = {
    "SQLITE_BUSY": "another program keeps it locked; close that program and try again",
    "SQLITE_FULL": "the disk is full; free some space and try again",
    "SQLITE_NOTADB": "it is not a Pagehound store; name another file with --store",
    "SQLITE_CORRUPT": "it is damaged; restore it from a backup",
    "SQLITE_READONLY": "it is read-only; check the permissions of the file and of its folder",
    "SQLITE_CANTOPEN": "it cannot be opened; check the path and its permissions",
    "SQLITE_IOERR": "the disk failed to read or write, or is full",
}


def default_location() -> str:
    if given := os.environ.get("PAGEHOUND_STORE"):
        return given
    import platformdirs

    return str(platformdirs.user_data_path("pagehound", appauthor=False) / "pagehound.db")


class Database:
    """One store. Any thread may open a transaction on it."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        name = os.fspath(location or default_location()).removeprefix("sqlite:///")
        if "://" in name:
            raise UsageError(f"a store is a SQLite file; {name.partition('://')[0]} URLs are not supported")
        self.path = Path(name).expanduser().resolve()
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        self._writing = threading.Lock()  # fairer and quicker among threads than SQLite's polling
        self.presence = Presence(self.path.with_name(f"{self.path.name}-locks"))
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.presence.close()
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent view."""
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk, whole, when the block ends, or else not at all."""
        with self._writing, self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def claimant(self, table: Table) -> Iterator[int]:
        """A number to put in the table's `claimed_by`. Its claims end with the block, or with the process."""
        claimant = self.presence.enter()
        try:
            yield claimant
        finally:
            self.presence.leave(claimant)
            with suppress(StoreError), self.write() as connection:  # or else the next claimant frees them
                self.presence.free_abandoned(connection, table)

    def verify(self) -> None:
        """Read the whole store, and raise StoreError if it is damaged."""
        with self.read() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise StoreError(f"the store {self.path}: {_CAUSES['SQLITE_CORRUPT']}")

    def backup(self, path: Path) -> None:
        """Write a whole copy, while others go on using the store."""
        if path.exists():
            raise UsageError(f"{path} already exists; a backup never overwrites a file")
        partial = path.with_name(f".{path.name}.part")
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            with self._connect() as connection:
                connection.execute(text("VACUUM INTO :path"), {"path": str(partial)})
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        except StoreError:
            partial.unlink(missing_ok=True)
            raise

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise  # a bug of ours
        except DBAPIError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            raise StoreError(f"the store {self.path}: {_CAUSES.get(code, error.orig)}") from None

    def _prepare(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # it may hold cookies and passwords
        except OSError as error:
            raise StoreError(f"the store {self.path} cannot be created: {error.strerror}") from None
        with self.read() as connection:
            revision = self._revision(connection)
        with self._connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if revision is None:
            self._create()
        elif revision != REVISION:
            from pagehound.store.migrations import upgrade

            upgrade(self, revision)

    def _revision(self, connection: Connection) -> str | None:
        if connection.exec_driver_sql("PRAGMA application_id").scalar() == APPLICATION_ID:
            revision: str = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
            if revision > REVISION:
                raise StoreError(f"the store {self.path} was written by a newer Pagehound; upgrade to open it")
            return revision
        if inspect(connection).get_table_names():
            raise StoreError(f"the store {self.path}: {_CAUSES['SQLITE_NOTADB']}")
        return None

    def _create(self) -> None:
        """What the migrations would build, without the time that it takes to load them."""
        with self.write() as connection:
            if self._revision(connection) is None:
                metadata.create_all(connection, checkfirst=False)
                connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
                connection.execute(text("INSERT INTO alembic_version VALUES (:number)"), {"number": REVISION})
                connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
