"""Presence on PostgreSQL: advisory locks, on a session that the server ends when its process falls silent."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg

from pagehound.errors import StoreError
from pagehound.store.presence import Presence, new_claimant

_RENEWALS = 5
"""In the time of one lease."""
_IS_ALIVE = """
SELECT now() < pg_postmaster_start_time() + make_interval(secs => %s) OR NOT pg_try_advisory_xact_lock_shared(%s)
"""
"""After the server has restarted, everybody has one lease's time to come back."""
_END_ORPHANS = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND xact_start < now() - interval '1 second'
  AND starts_with(application_name, 'pagehound under lease ')
  AND replace(application_name, ' under ', ' ') NOT IN (SELECT application_name FROM pg_stat_activity)
"""
"""A process that froze in the middle of a write would otherwise keep its locks."""


class Lease(Presence):
    """A process that has lost its lease takes it up again, with the same claimants, as soon as it can."""

    def __init__(
        self, dial: Callable[[], psycopg.Connection[Any]], seconds: float, explain: Callable[[Exception], StoreError]
    ) -> None:
        self._dial = dial
        self._seconds = seconds
        self._explain = explain
        self._token = secrets.token_hex(8)
        self._held: set[int] = set()
        self._session: psycopg.Connection[Any] | None = None
        self._mutex = threading.RLock()
        self._closed = threading.Event()
        self._renewing: threading.Thread | None = None

    @property
    def label(self) -> str:
        """The `application_name` of a write, by which it is ended if the lease runs out."""
        return f"pagehound under lease {self._token}" if self._held else "pagehound"

    def enter(self) -> int:
        claimant = new_claimant()
        with self._mutex:
            self._ask("SELECT pg_advisory_lock(%s)", claimant)
            self._held.add(claimant)
            if self._renewing is None:
                self._renewing = threading.Thread(target=self._renew, name="pagehound-lease", daemon=True)
                self._renewing.start()
        return claimant

    def leave(self, claimant: int) -> None:
        with self._mutex, suppress(StoreError):  # the lock has gone with the session
            self._held.discard(claimant)
            self._ask("SELECT pg_advisory_unlock(%s)", claimant)

    def close(self) -> None:
        self._closed.set()
        if self._renewing:
            self._renewing.join()
        with self._mutex:
            self._held.clear()
            self._hang_up()

    def is_alive(self, claimant: int) -> bool:
        with self._mutex:
            return claimant in self._held or bool(self._ask(_IS_ALIVE, self._seconds, claimant)[0][0])

    def _renew(self) -> None:
        while not self._closed.wait(self._seconds / _RENEWALS):
            with self._mutex, suppress(StoreError):  # whoever uses the store next is told
                self._ask(_END_ORPHANS)

    def _ask(self, query: str, *values: object) -> list[Any]:
        if self._session:
            try:
                return self._session.execute(query, values).fetchall()
            except psycopg.OperationalError:
                self._hang_up()
        try:
            self._session = self._dial()
            self._session.execute(
                "SELECT set_config('application_name', %s, false), set_config('idle_session_timeout', %s, false)",
                (f"pagehound lease {self._token}", str(round(self._seconds * 1000))),
            )
            self._session.execute("SELECT pg_advisory_lock(unnest(%s::bigint[]))", (list(self._held),))
            return self._session.execute(query, values).fetchall()
        except psycopg.OperationalError as error:
            self._hang_up()
            raise self._explain(error) from None

    def _hang_up(self) -> None:
        if self._session:
            self.lapses += 1
            self._session.close()
            self._session = None
