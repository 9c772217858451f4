"""Whose turn it is at a host, among all workers. Nothing here does any I/O."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from pagehound.store.hosts import Host, Seat

ASK_AGAIN_SECONDS = 1.0
"""A worker that waits asks at least this often, or else loses its place."""
_PATIENCE_SECONDS = 0.3
"""Seats are not passed on sooner, since a seat stands empty while it changes hands."""


class Ask(Struct):
    claimant: int
    running: int
    waiting: int
    limit: int
    delay: float
    pause: float = 0
    """The seconds for which the host has just asked to be left alone."""
    closed: float = 0
    """Likewise, for a pause that is too long to wait for."""


class Answer(Struct):
    host: Host
    seat: Seat
    allowed: int
    """A request may start while the asker has fewer running. With a delay, just one may."""
    wait: float
    """Before then there is no point in asking again."""


def answer(ask: Ask, host: Host, seats: Sequence[Seat], now: float) -> Answer:
    if ask.pause:
        host = replace(host, free_at=max(host.free_at, now + ask.pause))
    if ask.closed:
        host = replace(host, closed_until=max(host.closed_until, now + ask.closed))
    since = next((seat.waiting_since for seat in seats if seat.claimant == ask.claimant), None) or now
    rivals = [seat for seat in seats if seat.claimant != ask.claimant]
    ahead = sum(_is_ahead(seat, since if ask.delay else min(since, now - _PATIENCE_SECONDS), now) for seat in rivals)
    room = ask.limit - sum(seat.held for seat in rivals) - ahead
    wait = max(host.free_at, host.started_at + ask.delay) - now
    allowed = max(min(ask.running + ask.waiting, room), 0) if ask.waiting and wait <= 0 else 0
    if ask.delay:
        allowed = ask.running + 1 if allowed > ask.running and not ahead else 0
        host = replace(host, started_at=now, free_at=now + ask.delay) if allowed else host
    starved = ask.waiting and not allowed and (ask.delay or not ask.running)
    seat = Seat(host.name, ask.claimant, max(ask.running, allowed), now, since if starved else None)
    return Answer(host, seat, allowed, wait)


def _is_ahead(seat: Seat, since: float, now: float) -> bool:
    return seat.waiting_since is not None and seat.waiting_since < since and now - seat.asked_at < 2 * ASK_AGAIN_SECONDS
