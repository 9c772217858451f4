"""Whether the checks keep up."""

import time

from msgspec import Struct

from pagehound.store import workers
from pagehound.store.database import Database
from pagehound.store.workers import StoredWorker


class Load(Struct):
    workers: list[StoredWorker]
    backlog: int
    """The watches that are due and have no result yet."""
    lateness: float
    """For how many seconds the first of them has been due."""


def load(database: Database) -> Load:
    """Its cost grows with the backlog, not with the store. A SQLite store has no workers."""
    now = time.time()
    with database.read() as connection:
        listed, (backlog, first) = workers.listed(connection), workers.backlog(connection, now)
    living = [worker for worker in listed if database.presence.is_alive(worker.claimant)]
    return Load(living, backlog, 0 if first is None else now - first)
