"""The HTTP server, on a thread of its own."""

import mimetypes
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Self

import uvicorn
from msgspec import Struct

from pagehound.errors import UsageError
from pagehound.hound import Hound
from pagehound.watch.destinations import Limits
from pagehound.watch.remote import Remote
from pagehound.watch.result import CheckResult
from pagehound.web.app import application
from pagehound.web.keys import Keys
from pagehound.web.routing import link
from pagehound.web.service import Service
from pagehound.web.workers import Workers

_SHUTDOWN_SECONDS = 3


class Listening(Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: int = 8642
    allow_hosts: tuple[str, ...] = ()
    allow_private: bool = False
    output: Path | None = None


class Server:
    """It answers from when it is entered until it is left."""

    def __init__(
        self, hound: Hound, listening: Listening, on_result: Callable[[CheckResult], None], fetching: Mapping[str, Any]
    ) -> None:
        keys = Keys(hound.database)
        self._socket = _listen(listening.host, listening.port)
        address, port = self._socket.getsockname()[:2]
        # A further name means a proxy in front, and so visitors from elsewhere.
        self.is_local = ip_address(address).is_loopback and not listening.allow_hosts
        host = "127.0.0.1" if address == "0.0.0.0" else "::1" if address == "::" else listening.host
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        output = (listening.output or hound.database.backend.stem.with_name("output")).expanduser().absolute()
        remote = Remote(hound.database, Limits(output, self.is_local or listening.allow_private))
        self.service = Service(hound, remote, keys, Workers(), on_result, fetching)
        own_names = [] if ip_address(address).is_loopback else [socket.gethostname()]
        config = uvicorn.Config(
            application(self.service, [host, *own_names, *listening.allow_hosts]),
            http="h11",
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # it would hold tokens
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), name="server", daemon=True)
        self._stack = ExitStack()

    @property
    def link(self) -> str:
        """It signs the browser in. A token from the environment is kept out of logs."""
        keys = self.service.keys
        return self.url + ("/" if keys.from_environment else link("/login", token=keys.token))

    def __enter__(self) -> Self:
        mimetypes.add_type("text/javascript", ".js")  # Windows may have another type in its registry
        self._stack.enter_context(self._socket)
        self._stack.enter_context(self.service.workers)
        self._stack.callback(self.service.runs.close)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            self._server.should_exit = True
            self.service.workers.stop()
            self._thread.join(2 * _SHUTDOWN_SECONDS)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise UsageError(f"cannot listen on {host}:{port}: {cause}; choose another --port or --host") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
