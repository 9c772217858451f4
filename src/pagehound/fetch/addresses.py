"""The address rule: a public page never leads to a private address.

A name is resolved and checked here, and the connection is then made to those very addresses, so a name
server cannot give one answer to the check and another to the connection.
"""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch.dns import Address, Lookup, Resolver, literal
from pagehound.fetch.options import FetchOptions
from pagehound.fetch.proxies import Proxies, Proxy
from pagehound.fetch.retry import Setback
from pagehound.fetch.target import Target

LOOKUP_SECONDS_WITH_PROXY = 2

_ENDS_IN_IPV4 = (IPv6Network("::/96"), IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _ENDS_IN_IPV4):
            address = IPv4Address(address.packed[-4:])
        elif address.is_site_local or address.is_reserved:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


class Route(Struct, frozen=True):
    """How a host is reached: at these addresses, or through a proxy."""

    addresses: tuple[Address, ...]
    proxy: Proxy | None
    public: bool


class Router:
    def __init__(self, lookup: Lookup, is_public: Callable[[Address], bool]) -> None:
        self._resolver = Resolver(lookup)
        self._is_public = lru_cache(10_000)(is_public)
        self._proxies = Proxies()

    async def route(self, target: Target, options: FetchOptions, from_public: bool) -> Route:
        proxy = self._proxies.choose(target, options.proxy)
        if proxy:
            addresses = await self._behind(proxy, target.hostname)
        else:
            addresses = await self._resolver.resolve(target.hostname)
        public = tuple(filter(self._is_public, addresses))
        if from_public and not options.allow_private and len(public) < len(addresses):
            if proxy or not public:
                raise refusal(target)
            addresses = public
        return Route(() if proxy else addresses, proxy, bool(public) or not addresses)

    def close(self) -> None:
        self._resolver.close()

    async def _behind(self, proxy: Proxy, name: str) -> tuple[Address, ...]:
        """What can be known of a name that the proxy will resolve. An unknown one counts as public."""
        if name.rstrip(".").rpartition(".")[2] == "localhost":
            return (IPv4Address("127.0.0.1"),)
        if proxy.scheme == "socks5h" and not literal(name):
            return ()  # this scheme is chosen to keep names from the local name server
        try:
            return await asyncio.wait_for(self._resolver.resolve(name), LOOKUP_SECONDS_WITH_PROXY)
        except PageError, Setback, TimeoutError:
            return ()


def refusal(target: Target) -> PageError:
    return PageError(
        "address",
        f"a public page leads to {target.host}, which is a private address; "
        "if you trust the site, set `allow_private: true`",
    )
