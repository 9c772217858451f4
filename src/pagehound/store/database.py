"""Opening the store, and its transactions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, Table, text

from pagehound.errors import StoreError, UsageError
from pagehound.store.backend import Backend, data_folder
from pagehound.store.sqlite import Sqlite
from pagehound.store.tables import metadata
lazy from pagehound.store.migrations import upgrade

REVISION = "0002"
LEASE_SECONDS = 30.0


def default_location() -> str:
    return os.environ.get("PAGEHOUND_STORE") or str(data_folder() / "pagehound.db")


class Database:
    """One store. Any thread may open a transaction on it.

    On PostgreSQL, a process that is silent for `lease` seconds loses its claims.
    """

    def __init__(self, location: str | os.PathLike[str] | None = None, lease: float = LEASE_SECONDS) -> None:
        self.backend = _backend(os.fspath(location or default_location()), lease)
        self.presence = self.backend.presence
        self.lease = lease
        self.old_copy: Path | None = None
        """If opening has upgraded the store: its backup from before."""
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        return self.backend.name

    @property
    def location(self) -> str:
        """What opens this store again. Unlike `str`, it may hold a password."""
        return self.backend.location

    @property
    def is_shared(self) -> bool:
        """Whether other machines may be using it."""
        return not isinstance(self.backend, Sqlite)

    def close(self) -> None:
        self.backend.close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A consistent view."""
        with self.backend.read() as connection:
            yield connection

    @contextmanager
    def write(self, part: str | None = None) -> Iterator[Connection]:
        """A transaction that is on disk, whole, when the block ends, or else not at all.

        It is the only writer. If it names the `part` of the work that it does, those of other parts may run beside it.
        """
        with self.backend.write(part) as connection:
            yield connection

    @contextmanager
    def claimant(self, table: Table) -> Iterator[int]:
        """A number to put in the table's `claimed_by`. Its claims end with the block, or with the process."""
        claimant = self.presence.enter()
        try:
            yield claimant
        finally:
            try:
                with suppress(StoreError), self.write(str(claimant)) as connection:  # or else the next one frees them
                    connection.execute(table.update().where(table.c.claimed_by == claimant).values(claimed_by=None))
            finally:
                self.presence.leave(claimant)

    def verify(self) -> None:
        """Raise StoreError if the store is damaged."""
        self.backend.verify()

    def backup(self, path: Path) -> None:
        """Write a whole copy as a SQLite file, while others go on using the store."""
        if path.exists():
            raise UsageError(f"{path} already exists; a backup never overwrites a file")
        partial = path.with_name(f".{path.name}.part")
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            self.backend.write_file(partial)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from None
        except StoreError:
            partial.unlink(missing_ok=True)
            raise

    def _prepare(self) -> None:
        revision = self.backend.open()
        if revision is None:
            self._create()
        elif revision > REVISION:
            raise StoreError(f"the store {self} was written by a newer Pagehound; upgrade to open it")
        elif revision != REVISION:
            self.old_copy = upgrade(self, revision)

    def _create(self) -> None:
        """What the migrations would build, without the time that it takes to load them."""
        with self.write() as connection:
            if self.backend.revision(connection) is None:
                metadata.create_all(connection, checkfirst=False)
                connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
                connection.execute(text("INSERT INTO alembic_version VALUES (:number)"), {"number": REVISION})
                self.backend.mark(connection)


def _backend(location: str, lease: float) -> Backend:
    scheme, is_url, rest = location.removeprefix("sqlite:///").partition("://")
    if not is_url:
        return Sqlite(Path(scheme).expanduser().resolve())
    if scheme.partition("+")[0] not in ("postgresql", "postgres"):
        raise UsageError(f"a store is a SQLite file or a postgresql:// URL; {scheme} URLs are not supported")
    try:
        from pagehound.store.postgres import Postgres
    except ImportError:
        raise UsageError("PostgreSQL needs its driver; install it with: pip install 'pagehound[postgres]'") from None
    return Postgres(f"postgresql://{rest}", lease)
