"""An HTTP and SOCKS5 proxy on loopback. Whatever host is asked for, it connects to that port of 127.0.0.1."""

import base64
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class ProxyServer(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, login="ann:p@ss"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.login = login
        self.asked = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, scheme="http", login="ann:p%40ss"):
        return f"{scheme}://{login}@127.0.0.1:{self.server_address[1]}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""


class _Handler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        if first == b"\x05":
            self.socks()
        else:
            self.http(first)

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def socks(self):
        self.counted()
        self.wfile.write(b"\x05\x02")
        self.rfile.read(1)
        if (self.counted() + b":" + self.counted()).decode() != self.server.login:
            self.wfile.write(b"\x01\x01")
            return
        self.wfile.write(b"\x01\x00")
        named = self.rfile.read(4)[3] == 3
        host = self.counted().decode() if named else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self.relay(host, port, b"")

    def http(self, first):
        method, url, version = (first + self.rfile.readline()).decode().split()
        lines = list(iter(lambda: self.rfile.readline().strip(), b""))
        if not any(line.endswith(base64.b64encode(self.server.login.encode())) for line in lines):
            self.wfile.write(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            host, port = url.split(":")
            self.relay(host, int(port), b"")
        else:
            parts = urlsplit(url)
            kept = [line for line in lines if not line.lower().startswith((b"proxy-", b"connection"))]
            head = [
                f"{method} /{url.split('/', 3)[3]} {version}".encode(),
                *kept,
                b"Connection: close",
                b"",
                b"",
            ]
            self.relay(parts.hostname, parts.port, b"\r\n".join(head))

    def relay(self, host, port, head):
        self.server.asked.append(host)
        with socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(head)
            ends = {server: self.connection, self.connection: server}
            while True:
                source = select.select(list(ends), [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                ends[source].sendall(data)
