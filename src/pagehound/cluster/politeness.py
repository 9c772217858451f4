"""Politeness that holds for all workers together.

A request that this worker's own limits let through still needs one of the host's seats, which are counted in the
store. They are asked for in batches, and a seat passes from one request to the next without asking.
"""

import time
from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from pagehound.cluster.turns import ASK_AGAIN_SECONDS, Answer, Ask, answer
from pagehound.fetch.politeness import Politeness
from pagehound.store import hosts
from pagehound.store.database import Database

PART = "hosts"
_ANSWER_SECONDS = 0.1
"""How long an answer holds, and so how long another worker's Retry-After may go unseen."""
_GATHER_SECONDS = 0.02
_HOSTS_AT_ONCE = 2000

_Terms = tuple[str, int, float]
"""An item's host, limit and delay."""


@dataclass(slots=True)
class _Share:
    ready: deque[int] = field(default_factory=deque)
    running: int = 0
    allowed: int = 0
    paced: bool = False
    """What is allowed is one request with a delay."""
    answered_at: float = 0
    ask_at: float = 0
    paused_until: float = 0
    closed_until: float = 0
    """This and the pause are news that the store has yet to be told."""


class SharedPoliteness(Politeness[int]):
    """Close it once its requests have ended."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._claimant = database.presence.enter()
        self._terms: dict[int, _Terms] = {}
        self._shares: dict[str, _Share] = {}
        self._stirred: dict[str, None] = {}
        """The hosts at which something may be able to start."""
        self._unsettled: dict[str, None] = {}
        """Those that have something to ask or to tell."""
        self._settle_at = 0.0

    def close(self) -> None:
        """Any seats that are left fall free with the claimant."""
        self._database.presence.leave(self._claimant)

    def add(
        self, host: str, item: int, *, limit: int, delay: float, not_before: float = 0.0, urgent: bool = False
    ) -> None:
        self._terms[item] = host, limit, delay
        super().add(host, item, limit=limit, delay=delay, not_before=not_before, urgent=urgent)

    def take(self, now: float) -> int | None:
        while (item := super().take(now)) is not None:
            host = self._terms[item][0]
            self._share(host).ready.append(item)
            self._stirred[host] = None
        if (item := self._start()) is None and self._unsettled and time.monotonic() >= self._settle_at:
            self._settle()
            return self._start()
        return item

    def done(self, host: str) -> None:
        super().done(host)
        self._share(host).running -= 1
        self._stirred[host] = None

    def pause(self, host: str, until: float) -> None:
        super().pause(host, until)
        share = self._share(host)
        share.paused_until = max(share.paused_until, until)
        share.allowed = share.ask_at = self._settle_at = 0

    def close_host(self, host: str, until: float) -> None:
        super().close_host(host, until)
        share = self._share(host)
        share.closed_until = until
        share.ask_at = self._settle_at = 0

    def next_time(self) -> float | None:
        own = super().next_time()
        if not self._unsettled:
            return own
        return self._settle_at if own is None else min(own, self._settle_at)

    def _share(self, host: str) -> _Share:
        self._unsettled[host] = None
        return self._shares.get(host) or self._shares.setdefault(host, _Share())

    def _start(self) -> int | None:
        while self._stirred:
            host = self._stirred.popitem()[0]
            share = self._shares[host]
            if (
                share.ready
                and share.running < share.allowed
                and share.paced == bool(self._terms[share.ready[0]][2])
                and time.monotonic() < share.answered_at + _ANSWER_SECONDS
            ):
                share.running += 1
                share.allowed *= not share.paced
                self._stirred[host] = None
                del self._terms[item := share.ready.popleft()]
                return item
        return None

    def _settle(self) -> None:
        began = time.monotonic()
        names = list(islice((name for name in self._unsettled if self._shares[name].ask_at <= began), _HOSTS_AT_ONCE))
        if names:
            answers, now = self._ask(names)
            in_time = time.monotonic() - began < self._database.lease / 2  # or else this process was frozen
            for name, given in zip(names, answers, strict=True):
                self._accept(name, given, now, in_time)
        self._settle_at = time.monotonic() + _GATHER_SECONDS

    def _ask(self, names: list[str]) -> tuple[list[Answer], float]:
        with self._database.write(PART) as connection:
            known, seats = hosts.by_names(connection, names), hosts.seats_at(connection, names)
            now, before = hosts.begin(connection), [known.get(name) or hosts.Host(name) for name in names]
            answers = [answer(self._question(host.name), host, seats[host.name], now) for host in before]
            hosts.put_hosts(connection, [new.host for old, new in zip(before, answers, strict=True) if new.host != old])
            changed = [new.seat for new in answers if not _is_among(new.seat, seats[new.seat.host])]
            hosts.put_seats(connection, self._claimant, changed)
        return answers, now

    def _question(self, name: str) -> Ask:
        share, now = self._shares[name], time.monotonic()
        _, limit, delay = self._terms[share.ready[0]] if share.ready else (name, 0, 0)
        pause, closed = max(share.paused_until - now, 0), max(share.closed_until - now, 0)
        return Ask(self._claimant, share.running, len(share.ready), limit, delay, pause, closed)

    def _accept(self, name: str, given: Answer, store_time: float, in_time: bool) -> None:
        share, now = self._shares[name], time.monotonic()
        if given.host.closed_until > store_time:
            super().close_host(name, now + given.host.closed_until - store_time)
        share.allowed, share.paced = given.allowed * in_time, bool(share.ready and self._terms[share.ready[0]][2])
        share.answered_at, share.paused_until, share.closed_until = now, 0, 0
        del self._unsettled[name]
        if share.ready:
            shortest = 0 if share.paced else _ANSWER_SECONDS / 2
            share.ask_at = now + min(max(given.wait, shortest), ASK_AGAIN_SECONDS)
            self._stirred[name] = self._unsettled[name] = None
        elif not share.running:
            del self._shares[name]


def _is_among(seat: hosts.Seat, stored: list[hosts.Seat]) -> bool:
    """Whether writing it would tell nothing new."""
    held = next((old.held if old.waiting_since is None else -1 for old in stored if old.claimant == seat.claimant), 0)
    return seat.waiting_since is None and seat.held == held
