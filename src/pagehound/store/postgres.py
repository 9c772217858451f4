"""A store in a PostgreSQL database."""

import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine, inspect
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from pagehound.errors import UsageError
from pagehound.store import backend
from pagehound.store.lease import Lease
from pagehound.store.sqlite import APPLICATION_ID, Sqlite
from pagehound.store.tables import PARTIAL_INDEXES
lazy from pagehound.store.copying import copy_rows
lazy from pagehound.store.migrations import migrate

for _index in PARTIAL_INDEXES:
    _index.dialect_kwargs["postgresql_where"] = _index.dialect_kwargs["sqlite_where"]

_MARK = "Pagehound store"
_OLDEST_SERVER = 14
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 60_000}
"""So that a server that has vanished is an error and not a hang."""
_CAUSES = {
    "55P03": backend.LOCKED,
    "53100": backend.FULL,
    "42501": "the user lacks a privilege; make that user the owner of the database",
    "25006": "it is read-only; name the primary server",
}


class Postgres(backend.Backend):
    def __init__(self, url: str, lease: float) -> None:
        self.location = url
        self._parameters = _parameters(url)
        user, host, port, name = (self._parameters.get(key, "") for key in ("user", "host", "port", "dbname"))
        self.name = f"postgresql://{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}/{name}"
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=self._dial,
            hide_parameters=True,
            max_overflow=-1,
            pool_size=3,
            pool_pre_ping=True,
            use_native_hstore=False,
        )
        self.presence = self._lease = Lease(self._dial, lease, lambda error: self.error(_in_one_line(error)))

    @property
    def stem(self) -> Path:
        return backend.data_folder() / quote(self.name.removeprefix("postgresql://"), safe="@")

    def cause(self, error: DBAPIError) -> str | None:
        if known := _CAUSES.get(getattr(error.orig, "sqlstate", None) or ""):
            return known
        return None if isinstance(error, IntegrityError | ProgrammingError) else _in_one_line(error.orig)

    def open(self) -> str | None:
        with self.read() as connection:
            if (connection.dialect.server_version_info or ()) < (_OLDEST_SERVER,):
                raise self.error(f"Pagehound needs PostgreSQL {_OLDEST_SERVER} or newer")
            if connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
                raise self.error("it cannot hold every script; make a database with `createdb -E UTF8 -T template0`")
            return self.revision(connection)

    def revision(self, connection: Connection) -> str | None:
        if not (names := inspect(connection).get_table_names()):
            return None
        mark = "SELECT obj_description('alembic_version'::regclass, 'pg_class')"
        if "alembic_version" not in names or connection.exec_driver_sql(mark).scalar() != _MARK:
            raise self.error("it is not a Pagehound store; name an empty database with --store")
        return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())

    def mark(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"COMMENT ON TABLE alembic_version IS '{_MARK}'")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.connect() as connection:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, part: str | None) -> Iterator[Connection]:
        """Advisory locks give what SQLite's single writer does: what a transaction has read stays true."""
        locks = f"pg_advisory_xact_lock({APPLICATION_ID}, 0)"
        if part is not None:
            own = f"pg_advisory_xact_lock({APPLICATION_ID}, {zlib.crc32(part.encode()) // 2 or 1})"
            locks = f"pg_advisory_xact_lock_shared({APPLICATION_ID}, 0), {own}"
        with self.connect() as connection:
            begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
            connection.exec_driver_sql(f"{begin}; SET LOCAL application_name = '{self._lease.label}'; SELECT {locks}")
            yield connection
            connection.commit()

    def verify(self) -> None:
        """The server looks after its own files."""
        self.open()

    def write_file(self, path: Path) -> None:
        with closing(Sqlite(path)) as file, self.read() as source, file.write(None) as target:
            migrate(target, self.revision(source) or "base")
            file.mark(target)
            copy_rows(source, target)

    def _dial(self) -> psycopg.Connection[Any]:
        # Only batches are prepared: a plan made for any LIMIT may read the whole of a large table.
        connection = psycopg.connect(**self._parameters, autocommit=True, prepare_threshold=2**62)
        connection.adapters.register_dumper(str, _TextWithoutNul)
        connection.execute(f"SET lock_timeout = {round(backend.LOCK_WAIT_SECONDS * 1000)}; SET jit = off")
        return connection


class _TextWithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. Pages and records are kept as bytes or JSON, and so keep theirs."""

    def dump(self, obj: str) -> Buffer:
        return obj.replace("\0", "\ufffd").encode()


def _parameters(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # its message quotes the URL
        given = None
    if given is None or any("@" in str(given.get(key, "")) for key in ("host", "port", "dbname")):
        raise UsageError(
            "the store's URL cannot be read; write postgresql://USER:PASSWORD@HOST/DATABASE, "
            "with any @, / or % of the password as %40, %2F or %25"
        )
    return {**_DEFAULTS, "application_name": "pagehound", **given, "client_encoding": "UTF8"}


def _in_one_line(error: BaseException | None) -> str:
    return str(error).strip().partition("\n")[0]
