"""A real HTTP server on loopback whose pages a test sets."""

import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str = "text/html; charset=utf-8"


@dataclass
class Seen:
    """A request as the server got it. `wire` is its handler, for a page that writes its own bytes."""

    method: str
    path: str
    headers: Message
    body: bytes
    wire: BaseHTTPRequestHandler


class Site:
    """`site["/a"] = page`, where a page is HTML, a Reply, or a function of the request that gives either.

    A function that returns None has answered through `wire` itself, and the connection is closed.
    """

    def __init__(self, host="127.0.0.1", tls=None):
        self.pages = {}
        self.seen = []
        self.stopping = threading.Event()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path="/"):
        return self.origin + path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Seen(self.command, self.path, self.headers, body, self)
        site.seen.append(request)
        page = site.pages.get(self.path, Reply("Not found", 404))
        if callable(page):
            page = page(request)
        if page is None:
            self.close_connection = True
            return
        reply = page if isinstance(page, Reply) else Reply(page)
        payload = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass
