"""Copying a whole store into an empty one, of either kind."""

from sqlalchemy import Connection, MetaData, Table, func, null, select

from pagehound.errors import UsageError
from pagehound.store.bulk import insert_rows
from pagehound.store.database import Database
from pagehound.store.tables import OF_THE_MOMENT

_ROWS_AT_ONCE = 200
_NOT_CONTENT = ("alembic_version", "pgqueuer", *(table.name for table in OF_THE_MOMENT))


def copy(source: Database, target: Database) -> None:
    """The source may be in use: the copy is of one moment. The target gets all of it, or nothing."""
    with source.read() as reading, target.write() as writing:
        if not _is_empty(writing):
            raise UsageError(f"the store {target} is not empty; a copy never overwrites or merges")
        copy_rows(reading, writing)


def copy_rows(source: Connection, target: Connection) -> None:
    """The tables are read from the target, so this serves any revision that the two share."""
    for table in _content(target):
        columns = (null().label(each.name) if each.name == "claimed_by" else each for each in table.columns)
        with source.execute(select(*columns), execution_options={"yield_per": _ROWS_AT_ONCE}) as result:
            for rows in result.partitions():
                insert_rows(target, table, [tuple(row) for row in rows])
        if target.dialect.name == "postgresql":
            if "id" in table.c:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                target.execute(select(func.setval(sequence, func.max(table.c.id))))
            target.exec_driver_sql(f"ANALYZE {target.dialect.identifier_preparer.format_table(table)}")


def need_content(database: Database) -> None:
    """A mistyped name opens a new store, whose copy would pass for the real one."""
    with database.read() as connection:
        if _is_empty(connection):
            raise UsageError(f"the store {database} is empty, so there is nothing to copy; is --store right?")


def _is_empty(connection: Connection) -> bool:
    return not any(connection.execute(select(1).select_from(table).limit(1)).first() for table in _content(connection))


def _content(connection: Connection) -> list[Table]:
    found = MetaData()
    found.reflect(connection, only=lambda name, _: not name.startswith(_NOT_CONTENT))
    return found.sorted_tables
