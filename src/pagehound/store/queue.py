"""PgQueuer's queue, used inside the store's own transactions, so that a job and its effect are committed together."""

import re
import uuid
from collections.abc import Collection, Coroutine, Sequence
from datetime import timedelta
from typing import Any, cast

from pgqueuer import Job, Queries
from pgqueuer.db import Driver
from pgqueuer.queries import EntrypointExecutionParameter
from pgqueuer.types import QueueEntrypoint, QueueManagerId
from sqlalchemy import Connection, column, delete, func, select, table, text

__all__ = ["Job", "Queue"]


_PARAMETER = re.compile(r"\$(\d+)")
_jobs = table("pgqueuer", column("id"), column("entrypoint"), column("dedupe_key"))
_log = table("pgqueuer_log", column("job_id"), column("status"))
_PICKED = text("'picked'")  # a bound value would be cast to VARCHAR, which an enum does not compare with


class _Driver:
    """The two calls that PgQueuer's queries make. Neither ever waits for an event loop."""

    connection: Connection

    async def fetch(self, query: str, *values: object) -> list[dict[str, object]]:
        return [row._asdict() for row in self._run(query, values)]

    async def execute(self, query: str, *values: object) -> str:
        self._run(query, values)
        return ""

    def _run(self, query: str, values: Sequence[object]) -> Any:
        named = {str(number): value for number, value in enumerate(values, 1)}
        return self.connection.exec_driver_sql(_PARAMETER.sub(r"%(\1)s", query.replace("%", "%%")), named)


class Queue:
    """For one thread. A job whose taker has sent no heartbeat for `lease` seconds is given to another."""

    def __init__(self, lease: float) -> None:
        self._lease = timedelta(seconds=lease)
        self._id = QueueManagerId(uuid.uuid4())
        self._driver = _Driver()
        self._queries = Queries(cast(Driver, self._driver))

    def install(self, connection: Connection) -> None:
        queries = self._on(connection)
        _now(queries.upgrade() if _now(queries.schema_is_installed()) else queries.install())

    def put(self, connection: Connection, jobs: Sequence[tuple[str, bytes]]) -> None:
        """Each is a kind and a payload."""
        if jobs:
            _now(self._on(connection).enqueue([job[0] for job in jobs], [job[1] for job in jobs], [0] * len(jobs)))

    def put_once(self, connection: Connection, kind: str, payload: bytes, key: str) -> None:
        _now(self._on(connection).enqueue(kind, payload, dedupe_key=key, on_conflict="skip"))

    def withdraw(self, connection: Connection, key: str) -> bool:
        """Whether there was such a job."""
        return bool(connection.execute(delete(_jobs).where(_jobs.c.dedupe_key == key)).rowcount)

    def take(self, connection: Connection, kinds: Collection[str], limit: int) -> list[Job]:
        unlimited = {QueueEntrypoint(kind): EntrypointExecutionParameter(concurrency_limit=0) for kind in kinds}
        return _now(self._on(connection).dequeue(limit, unlimited, self._id, None, self._lease))

    def heartbeat(self, connection: Connection, jobs: Collection[Job]) -> None:
        if jobs:
            _now(self._on(connection).update_heartbeat([job.id for job in jobs]))

    def finish(self, connection: Connection, jobs: Collection[Job]) -> None:
        if jobs:
            _now(self._on(connection).log_jobs([(job, "successful", None) for job in jobs]))

    def give_back(self, connection: Connection, job: Job, wait: float = 0) -> None:
        _now(self._on(connection).retry_job(job, timedelta(seconds=wait), None))

    def deaths(self, connection: Connection, job: Job) -> int:
        """How many took this job before, and neither finished it nor gave it back."""
        taken = select(func.count()).where(_log.c.job_id == job.id, _log.c.status == _PICKED)
        return (connection.scalar(taken) or 1) - 1 - job.attempts

    def kinds(self, connection: Connection) -> Sequence[str]:
        """Of the jobs that wait or are under way."""
        return connection.scalars(select(_jobs.c.entrypoint).distinct()).all()

    def drop(self, connection: Connection, kind: str) -> None:
        connection.execute(delete(_jobs).where(_jobs.c.entrypoint == kind))

    def prune(self, connection: Connection) -> None:
        """PgQueuer would keep its log for ever."""
        connection.execute(delete(_log).where(~select(1).where(_jobs.c.id == _log.c.job_id).exists()))

    def _on(self, connection: Connection) -> Queries:
        self._driver.connection = connection
        return self._queries


def _now[T](call: Coroutine[Any, Any, T]) -> T:
    try:
        call.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("PgQueuer waited for something other than its driver")
