"""Works through the outbox, a lane to a thread, so that a target that hangs delays no other."""

import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self

from pagehound.store import outbox, tables, workers
from pagehound.store.database import Database
lazy from pagehound.deliver.alerting import send_alerts
lazy from pagehound.deliver.saving import write_saves

_THREADS = 16
_WAIT_FOR_OTHERS_SECONDS = 60


class Courier:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="pagehound-courier")
        self._running: dict[str, Future[bool]] = {}
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Finish the deliveries that are under way, and leave the rest waiting."""
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)

    def start_due(self) -> None:
        """Start each lane whose time has come, without waiting. Raises what an earlier lane raised."""
        for lane in [lane for lane, future in self._running.items() if future.done()]:
            self._running.pop(lane).result()
        for lane in self._lanes(early=False):
            if lane not in self._running:
                self._running[lane] = self._threads.submit(self._deliver, lane)

    def deliver_all(self) -> None:
        """Try everything that is waiting once, whatever its back-off."""
        tried, deadline = set[str](), time.monotonic() + _WAIT_FOR_OTHERS_SECONDS
        while lanes := [lane for lane in self._lanes(early=True) if lane not in tried]:
            futures = {lane: self._threads.submit(self._deliver, lane) for lane in lanes}
            wait(futures.values())
            tried |= {lane for lane, future in futures.items() if future.result()}
            if tried.issuperset(lanes) or time.monotonic() > deadline:
                return
            time.sleep(0.2)  # another process is at the other lanes

    def _lanes(self, *, early: bool) -> list[str]:
        with self._database.read() as connection:
            lanes = outbox.ready_lanes(connection, time.time(), early=early)
        return [lane for lane in lanes if lane != outbox.SAVES or self._saves_land_here()]

    def _saves_land_here(self) -> bool:
        """The first machine to write a shared store's saves writes all of them, so that no file is split."""
        if not self._database.is_shared:
            return True
        with self._database.write(outbox.SAVES) as connection:
            if (home := workers.machine(connection, outbox.SAVES)) is None:
                workers.appoint(connection, outbox.SAVES, home := socket.gethostname())
        return home == socket.gethostname()

    def _deliver(self, lane: str) -> bool:
        """Whether the lane was free to try."""
        with self._database.claimant(tables.outbox) as claimant:
            with self._database.write(lane) as connection:
                self._database.presence.free_abandoned(connection, tables.outbox)
                items = outbox.claim(connection, claimant, lane)
            if items and items[0].kind == "save":
                write_saves(self._database, items)
            elif items:
                send_alerts(self._database, items, self._stop)
        return bool(items)
