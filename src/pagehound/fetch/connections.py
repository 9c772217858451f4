"""The HTTP clients that keep connections open. Each is pinned to addresses that passed the address rule."""

import os
from collections import OrderedDict
from datetime import timedelta
from functools import cached_property
from pathlib import Path

import wreq

from pagehound.fetch.addresses import Route

MAX_CLIENTS = 256
MAX_HEADER_BYTES = 2**17
"""Also what each connection may keep as its buffer."""
IDLE_TIME = timedelta(seconds=30)
SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


class Connections:
    def __init__(self) -> None:
        self._clients: OrderedDict[tuple[str, Route, bool], wreq.Client] = OrderedDict()

    def client(self, hostname: str, route: Route, verify_tls: bool) -> wreq.Client:
        key = "" if route.proxy else hostname, route, verify_tls
        if client := self._clients.get(key):
            self._clients.move_to_end(key)
            return client
        if len(self._clients) >= MAX_CLIENTS:
            self._clients.popitem(last=False)  # not closed: that would cancel its requests in flight
        client = self._clients[key] = self._open(*key)
        return client

    def close(self) -> None:
        self._clients.clear()

    def _open(self, hostname: str, route: Route, verify_tls: bool) -> wreq.Client:
        dns = wreq.DnsOptions(system_dns=True)
        if route.addresses:
            dns.add_resolve(hostname, route.addresses)
        return wreq.Client(
            runtime=self._runtime,
            dns_options=dns,
            no_proxy=route.proxy is None,
            proxies=[wreq.Proxy.all(route.proxy.url)] if route.proxy else [],
            tls_verify=verify_tls and self._authorities,
            redirect=wreq.redirect.Policy.none(),
            deflate=False,  # wreq fails on raw deflate, so body.py reads both kinds
            pool_idle_timeout=IDLE_TIME,
            http1_options=wreq.Http1Options(
                max_headers=1000,
                max_buf_size=MAX_HEADER_BYTES,
                allow_spaces_after_header_name_in_responses=True,
                ignore_invalid_headers_in_responses=True,
                allow_obsolete_multiline_headers_in_responses=True,
            ),
        )

    @cached_property
    def _runtime(self) -> wreq.Runtime:
        """One thread is enough, since there is a fetching process for each core."""
        return wreq.Runtime(workers=1)

    @cached_property
    def _authorities(self) -> wreq.CertStore | bool:
        """The environment's, else the system's bundle, else the Mozilla list built into wreq."""
        if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
            return wreq.CertStore(default_paths=True)
        bundle = next((path for path in map(Path, SYSTEM_BUNDLES) if path.is_file()), None)
        return wreq.CertStore.from_pem_stack(bundle.read_bytes()) if bundle else True
