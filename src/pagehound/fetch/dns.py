"""Host names to addresses, remembered for a short while."""

import asyncio
import socket
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address

from pagehound.errors import PageError
from pagehound.fetch.retry import Setback

Address = IPv4Address | IPv6Address
Lookup = Callable[[str], Sequence[str]]
"""Gives a name's addresses or raises OSError. It may block."""

KEEP_SECONDS = 60
MAX_NAMES = 10_000
MAX_LOOKUPS = 128


def system_lookup(name: str) -> list[str]:
    if name.rstrip(".").endswith(".localhost"):
        name = "localhost"
    return [str(entry[4][0]) for entry in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


def literal(hostname: str) -> Address | None:
    """A WHATWG parser has already rewritten every other spelling of an address, such as 0x7f.1."""
    try:
        return ip_address(hostname)
    except ValueError:
        return None


class Resolver:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._known: OrderedDict[str, tuple[float, tuple[Address, ...]]] = OrderedDict()
        self._pending: dict[str, asyncio.Task[tuple[Address, ...] | OSError]] = {}
        self._threads = asyncio.Semaphore(MAX_LOOKUPS)

    async def resolve(self, name: str) -> tuple[Address, ...]:
        known = self._known.get(name)
        if known and known[0] > time.monotonic():
            return known[1]
        if address := literal(name):
            return self._remember(name, (address,))
        if name not in self._pending:
            self._pending[name] = asyncio.create_task(self._ask(name))
        answer = await asyncio.shield(self._pending[name])
        if not isinstance(answer, OSError):
            return answer
        if answer.errno == socket.EAI_AGAIN:
            raise Setback("dns", f"no name server answered for {name}; check your connection", sent=False)
        raise PageError("dns", f"the host {name} was not found; check its spelling and your connection")

    def close(self) -> None:
        for task in self._pending.values():
            task.cancel()

    async def _ask(self, name: str) -> tuple[Address, ...] | OSError:
        """A lookup cannot be interrupted, so it gets a thread of its own that does not hold up the exit."""
        future: Future[Sequence[str]] = Future()
        future.set_running_or_notify_cancel()
        try:
            async with self._threads:
                threading.Thread(target=self._run, args=(name, future), daemon=True).start()
                found = await asyncio.wrap_future(future)
        except OSError as error:
            return error
        finally:
            del self._pending[name]
        return self._remember(name, tuple(ip_address(text) for text in dict.fromkeys(found)))

    def _run(self, name: str, future: Future[Sequence[str]]) -> None:
        try:
            future.set_result(self._lookup(name))
        except OSError as error:
            future.set_exception(error)
        except UnicodeError:
            future.set_exception(OSError("a label of the name is empty or too long"))

    def _remember(self, name: str, addresses: tuple[Address, ...]) -> tuple[Address, ...]:
        self._known[name] = time.monotonic() + KEEP_SECONDS, addresses
        self._known.move_to_end(name)
        if len(self._known) > MAX_NAMES:
            self._known.popitem(last=False)
        return addresses
