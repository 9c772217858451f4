"""nginx on loopback, for benchmarks."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_CONFIG = """
daemon off;
master_process off;
pid {home}/nginx.pid;
error_log {home}/error.log;
events {{ worker_connections 16384; }}
http {{
    access_log off;
    log_format timed '$msec $request_uri';
    sendfile on;
    keepalive_requests 1000000;
    {temporary}
    types {{ text/html html; text/plain txt py; text/css css; application/xml xml; image/png png; }}
    default_type application/octet-stream;
    server {{
        {listen}
        root "{root}";
        {directives}
    }}
}}
"""


def loopback_addresses(count):
    """Distinct hosts on this machine. Linux answers on all of 127/8; other systems need aliases for them."""
    return [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(count)]


@contextmanager
def nginx(root, hosts=1, directives="charset utf-8;", tls=None):
    """Serve a folder, and give the origin of each host. `directives` go in the `server` block.

    `tls` is a PEM file with a key and its certificate.
    """
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        raise SystemExit("this benchmark needs nginx")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    addresses = loopback_addresses(hosts)
    with tempfile.TemporaryDirectory() as home:
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        config = _CONFIG.format(
            home=home,
            root=Path(root).resolve(),
            temporary=" ".join(f"{kind}_temp_path {home};" for kind in kinds),
            listen=" ".join(f"listen {address}:{port}{' ssl' * bool(tls)} backlog=4096;" for address in addresses),
            directives=directives + (f"ssl_certificate {tls}; ssl_certificate_key {tls};" if tls else ""),
        )
        Path(home, "nginx.conf").write_text(config)
        with subprocess.Popen([program, "-e", f"{home}/error.log", "-c", f"{home}/nginx.conf"]) as server:
            try:
                _wait_for(server, addresses[-1], port)
                yield [f"{'https' if tls else 'http'}://{address}:{port}" for address in addresses]
            finally:
                server.terminate()


def _wait_for(server, address, port):
    while server.poll() is None:
        try:
            socket.create_connection((address, port)).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.02)
    raise SystemExit("nginx did not start")
