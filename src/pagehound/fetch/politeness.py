"""Which request may start now: a queue with limits for each host. The caller supplies the time."""

import math
from collections import deque
from heapq import heappop, heappush
from itertools import count


class _Host[T]:
    __slots__ = ("active", "delay", "paused", "started", "turn", "waiting")

    def __init__(self) -> None:
        self.waiting: deque[tuple[T, int, float]] = deque()
        self.active = 0
        self.started = -math.inf
        self.delay = 0.0
        self.paused = 0.0
        self.turn: int | None = None
        """The number of its one valid entry in the heap of turns."""

    def free_at(self) -> float:
        delay = max(self.delay, self.waiting[0][2]) if self.waiting else self.delay
        return max(self.paused, self.started + delay)


class Politeness[T]:
    """Hosts take turns, and a host's items start in the order in which they were added."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host[T]] = {}
        self._turns: list[tuple[float, int, str]] = []
        self._sleeping: list[tuple[float, int, str, tuple[T, int, float]]] = []
        self._idle: list[tuple[float, str]] = []
        self._closed: dict[str, float] = {}
        self._numbers = count()
        self._now = 0.0
        self._size = 0

    def __len__(self) -> int:
        """The items that have not been taken."""
        return self._size

    def add(
        self, host: str, item: T, *, limit: int, delay: float, not_before: float = 0.0, urgent: bool = False
    ) -> None:
        """Queue an item to start with fewer than `limit` others, and `delay` seconds apart from them.

        An urgent item goes ahead of the host's others, as does one that had to wait for `not_before`.
        """
        self._size += 1
        if not_before > self._now:
            heappush(self._sleeping, (not_before, next(self._numbers), host, (item, limit, delay)))
        else:
            self._enqueue(host, (item, limit, delay), urgent)

    def take(self, now: float) -> T | None:
        """An item that may start, if there is one. Call `done` with its host when it has ended."""
        self._advance(now)
        turn = self._first_turn()
        if turn is None or turn > now:
            return None
        name = heappop(self._turns)[2]
        host = self._hosts[name]
        item, _, host.delay = host.waiting.popleft()
        host.active += 1
        host.started = now
        self._size -= 1
        self._schedule(name, host)
        return item

    def done(self, host: str) -> None:
        state = self._hosts[host]
        state.active -= 1
        if state.turn is None:
            self._schedule(host, state)

    def pause(self, host: str, until: float) -> None:
        state = self._host(host)
        state.paused = max(state.paused, until)
        self._schedule(host, state)

    def close_host(self, host: str, until: float) -> None:
        """Note a pause that may be too long to wait for. Items are still given out, for the caller to decide on."""
        self._closed[host] = until

    def closed_for(self, host: str, now: float) -> float:
        if (wait := self._closed.get(host, now) - now) <= 0:
            self._closed.pop(host, None)
        return wait

    def paused_until(self, host: str) -> float:
        state = self._hosts.get(host)
        return state.paused if state else 0.0

    def next_time(self) -> float | None:
        """When `take` may next give an item, perhaps in the past; None if only `add` or `done` can help."""
        turn = self._first_turn()
        if not self._sleeping:
            return turn
        return self._sleeping[0][0] if turn is None else min(turn, self._sleeping[0][0])

    def _host(self, name: str) -> _Host[T]:
        if name not in self._hosts:
            self._hosts[name] = _Host()
        return self._hosts[name]

    def _enqueue(self, name: str, entry: tuple[T, int, float], urgent: bool) -> None:
        host = self._host(name)
        if urgent:
            host.waiting.appendleft(entry)
        else:
            host.waiting.append(entry)
        if host.waiting[0] is entry:
            self._schedule(name, host)

    def _schedule(self, name: str, host: _Host[T]) -> None:
        host.turn = None
        if host.waiting and host.active < host.waiting[0][1]:
            host.turn = next(self._numbers)
            heappush(self._turns, (max(host.free_at(), self._now), host.turn, name))
        elif not host.waiting and not host.active:
            heappush(self._idle, (host.free_at(), name))

    def _first_turn(self) -> float | None:
        while self._turns:
            time, number, name = self._turns[0]
            if (host := self._hosts.get(name)) and host.turn == number:
                return time
            heappop(self._turns)
        return None

    def _advance(self, now: float) -> None:
        self._now = now
        while self._sleeping and self._sleeping[0][0] <= now:
            _, _, name, entry = heappop(self._sleeping)
            self._enqueue(name, entry, urgent=True)
        while self._idle and self._idle[0][0] <= now:
            name = heappop(self._idle)[1]
            host = self._hosts.get(name)
            if host and not host.waiting and not host.active and host.free_at() <= now:
                del self._hosts[name]
