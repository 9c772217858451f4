"""Inserting many rows. They go straight to the driver, which is several times quicker than through SQLAlchemy."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, insert
from sqlalchemy.exc import DBAPIError


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Each row is in the order of the table's columns."""
    if rows and connection.dialect.name == "postgresql":
        _copy_in(connection, table, rows)
    elif rows:
        connection.exec_driver_sql(str(insert(table).compile(dialect=connection.dialect)), list(rows))


def _copy_in(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    quote, failure = connection.dialect.identifier_preparer.quote, connection.dialect.loaded_dbapi.Error
    statement = f"COPY {quote(table.name)} ({', '.join(quote(column.name) for column in table.columns)}) FROM STDIN"
    try:
        with connection.connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except failure as error:
        raise DBAPIError.instance(statement, None, error, failure) from error
