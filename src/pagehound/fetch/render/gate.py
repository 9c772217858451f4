"""The browser's only way out: a SOCKS5 server on loopback that applies the address rule to each connection.

Requests from frames, workers and WebSockets all pass here, which no request hook of the browser can promise.
"""

import asyncio
from asyncio import StreamReader, StreamWriter
from contextlib import closing, suppress

from pagehound.errors import PageError
from pagehound.fetch.addresses import Route, Router
from pagehound.fetch.options import FetchOptions
from pagehound.fetch.render.tunnel import connect, introduce, read_socks_address
from pagehound.fetch.retry import Setback
from pagehound.fetch.target import Target, parse_target

_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_CHUNK = 256 * 1024


class Gate:
    """Refuses everything until it is opened for a page."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._options: FetchOptions | None = None
        self._tunnels: set[asyncio.Task[None]] = set()
        self.from_public = True

    async def start(self) -> str:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def open(self, options: FetchOptions, from_public: bool) -> None:
        if from_public and not self.from_public:
            self._cut()  # the browser would use its kept connections to private addresses
        self._options, self.from_public = options, from_public

    def shut(self) -> None:
        self._options = None

    async def close(self) -> None:
        self.shut()
        self._server.close()
        self._cut()
        if self._tunnels:
            await asyncio.wait(self._tunnels)

    async def route(self, target: Target) -> Route:
        if self._options is None:
            raise PageError("render", "no page is open")
        return await self._router.route(target, self._options, self.from_public)

    def _cut(self) -> None:
        for tunnel in self._tunnels:
            tunnel.cancel()

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        """A connection that is refused or fails is closed, and the browser tells the page."""
        with suppress(OSError, EOFError, asyncio.LimitOverrunError, PageError, Setback):
            if (target := await _asked_for(reader, writer)) is None:
                return
            route = await self.route(target)
            far_reader, far_writer = await connect(route, target)
            with closing(far_writer):
                writer.write(_GRANTED)
                if route.proxy and (opening := await reader.read(_CHUNK)):
                    far_writer.write(await introduce(route.proxy, (far_reader, far_writer), target, opening))
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _asked_for(reader: StreamReader, writer: StreamWriter) -> Target | None:
    """Chromium always sends the host as text."""
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(b"\x05\x00")
    await reader.readexactly(3)
    name, port = await read_socks_address(reader)
    host = name.decode("latin-1").strip("[]")
    return parse_target(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    with closing(sink), suppress(OSError):
        while data := await source.read(_CHUNK):
            sink.write(data)
            await sink.drain()
