"""What differs between the kinds of database. The tables and the queries do not."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError
lazy import platformdirs

from pagehound.errors import StoreError
from pagehound.store.presence import Presence

LOCK_WAIT_SECONDS = 30
LOCKED = "another program keeps it locked; close that program and try again"
FULL = "the disk is full; free some space and try again"


def data_folder() -> Path:
    return platformdirs.user_data_path("pagehound", appauthor=False)


class Backend(ABC):
    location: str
    name: str
    """The location with no password."""
    engine: Engine
    presence: Presence

    def close(self) -> None:
        self.presence.close()
        self.engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            if (cause := self.cause(error)) is None:
                raise
            raise self.error(cause) from None

    def error(self, cause: str) -> StoreError:
        return StoreError(f"the store {self.name}: {cause}")

    @property
    @abstractmethod
    def stem(self) -> Path:
        """A path on this machine. Files that belong to the store go beside it."""

    @abstractmethod
    def cause(self, error: DBAPIError) -> str | None:
        """For the user; None if it is a bug of ours."""

    @abstractmethod
    def open(self) -> str | None:
        """Make ready for use, and give the `revision`."""

    @abstractmethod
    def revision(self, connection: Connection) -> str | None:
        """None if the database is empty. One that is somebody else's is refused."""

    @abstractmethod
    def mark(self, connection: Connection) -> None:
        """Mark the database as a Pagehound store."""

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def write(self, part: str | None) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def verify(self) -> None: ...

    @abstractmethod
    def write_file(self, path: Path) -> None:
        """Fill an empty file with a SQLite store of the same revision and content."""
