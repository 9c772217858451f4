"""Where a crawl's cells are: each column has a run of numbers, with one for each page.

A single whole number as the key makes SQLite's joins several times quicker than a key of names does.
"""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, delete, insert, select

from pagehound.store.tables import crawl_cells, crawl_columns

RUN = 2**32

Starts = dict[tuple[int, str], int]
"""By part and name, the number of each column's cell for page 0."""


def starts(connection: Connection, crawl: int, making: Iterable[tuple[int, str]] = ()) -> Starts:
    """Of the crawl's columns, after `making` those that are not there yet."""
    c = crawl_columns.c
    query = select(c.part, c.name, c.id).where(c.crawl_id == crawl)
    found = {(part, name): number * RUN for part, name, number in connection.execute(query)}
    if new := sorted(set(making) - found.keys()):
        rows = [{"crawl_id": crawl, "part": part, "name": name} for part, name in new]
        connection.execute(insert(crawl_columns), rows)
        return starts(connection, crawl)
    return found


def remove(connection: Connection, crawl: int, parts: Collection[int] | None = None) -> None:
    """The columns of some parts, or of all."""
    for (part, _), start in starts(connection, crawl).items():
        if parts is None or part in parts:
            connection.execute(delete(crawl_cells).where(crawl_cells.c.number.between(start, start + RUN - 1)))
            connection.execute(delete(crawl_columns).where(crawl_columns.c.id == start // RUN))


def remove_page(connection: Connection, crawl: int, part: int, page: int) -> None:
    numbers = [start + page for (its_part, _), start in starts(connection, crawl).items() if its_part == part]
    connection.execute(delete(crawl_cells).where(crawl_cells.c.number.in_(numbers)))
