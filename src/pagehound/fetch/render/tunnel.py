"""A connection for the browser along a checked route: straight to its addresses, or through a proxy."""

import asyncio
import ssl
from asyncio import StreamReader, StreamWriter

from pagehound.fetch.addresses import Route
from pagehound.fetch.headers import basic
from pagehound.fetch.proxies import Proxy
from pagehound.fetch.target import Target

NEXT_ADDRESS_SECONDS = 3

Streams = tuple[StreamReader, StreamWriter]


async def connect(route: Route, target: Target) -> Streams:
    """Connect to the first address that answers, or to the proxy."""
    if proxy := route.proxy:
        tls = ssl.create_default_context() if proxy.scheme == "https" else None
        return await asyncio.open_connection(proxy.server.hostname, proxy.server.port, ssl=tls)
    *others, last = route.addresses
    for address in others:
        try:
            async with asyncio.timeout(NEXT_ADDRESS_SECONDS):
                return await asyncio.open_connection(str(address), target.port)
        except OSError:
            continue
    return await asyncio.open_connection(str(last), target.port)


async def introduce(proxy: Proxy, streams: Streams, target: Target, opening: bytes) -> bytes:
    """Ask the proxy for the target. Gives what to send in place of `opening`, the browser's first bytes."""
    reader, writer = streams
    if proxy.scheme.startswith("socks"):
        await _socks(proxy, reader, writer, target)
        return opening
    login = f"Proxy-Authorization: {basic(':'.join(proxy.login).encode())}\r\n" if proxy.server.userinfo else ""
    if opening[:1].isalpha() and b"\r\nupgrade: websocket\r\n" not in opening.lower():
        return _forwarded(opening, target, login)
    host = f"{target.host}:80" if target.port == 80 else target.host
    writer.write(f"CONNECT {host} HTTP/1.1\r\nHost: {host}\r\n{login}\r\n".encode())
    if (await reader.readuntil(b"\r\n\r\n"))[9:10] != b"2":
        raise ConnectionRefusedError
    return opening


async def read_socks_address(reader: StreamReader) -> tuple[bytes, int]:
    """The host and port of a SOCKS5 request or reply (RFC 1928), after its first three bytes."""
    kind = (await reader.readexactly(1))[0]
    size = {1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0]
    return await reader.readexactly(size), int.from_bytes(await reader.readexactly(2))


def _forwarded(opening: bytes, target: Target, login: str) -> bytes:
    """Proxies seldom tunnel to port 80, so plain HTTP is handed over, one request to a connection."""
    line, _, rest = opening.partition(b"\r\n")
    rest = rest.replace(b"Connection: keep-alive\r\n", b"", 1)
    line = line.replace(b" /", f" {target.origin}/".encode(), 1)
    return line + f"\r\n{login}Connection: close\r\n".encode() + rest


async def _socks(proxy: Proxy, reader: StreamReader, writer: StreamWriter, target: Target) -> None:
    writer.write(b"\x05\x02\x00\x02" if proxy.server.userinfo else b"\x05\x01\x00")
    if await reader.readexactly(2) == b"\x05\x02":
        writer.write(b"\x01" + b"".join(map(_counted, proxy.login)))
        if (await reader.readexactly(2))[1]:
            raise ConnectionRefusedError
    writer.write(b"\x05\x01\x00\x03" + _counted(target.hostname) + target.port.to_bytes(2))
    if (await reader.readexactly(3))[1]:
        raise ConnectionRefusedError
    await read_socks_address(reader)


def _counted(text: str) -> bytes:
    data = text.encode()[:255]
    return bytes([len(data)]) + data
