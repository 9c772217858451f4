"""Which proxy a request goes through: the one that was set, else the environment's."""

import os
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import unquote

from msgspec import Struct

from pagehound.errors import ConfigError, PageError
from pagehound.fetch.dns import literal
from pagehound.fetch.options import NO_PROXY, check_proxy
from pagehound.fetch.target import Target


class Proxy(Struct, frozen=True):
    scheme: str
    server: Target

    @property
    def shown(self) -> str:
        return f"{self.scheme}://{self.server.host}"

    @property
    def url(self) -> str:
        name, userinfo = self.server.hostname, self.server.userinfo
        host = f"[{name}]" if ":" in name else name
        return f"{self.scheme}://{userinfo}{'@' if userinfo else ''}{host}:{self.server.port}"

    @property
    def login(self) -> tuple[str, str]:
        user, _, password = self.server.userinfo.partition(":")
        return unquote(user), unquote(password)


class Proxies:
    def __init__(self) -> None:
        self._by_scheme = {scheme: _variable(scheme) or _variable("all") for scheme in ("http", "https")}
        entries = _variable("no").lower().replace(",", " ").split()
        self._names = {entry if entry == "*" else entry.lstrip("*.") for entry in entries}
        self._networks = [network for entry in entries if (network := _network(entry))]

    def choose(self, target: Target, setting: str | None) -> Proxy | None:
        text = setting or self._by_scheme[target.scheme]
        if not text or text == NO_PROXY or (not setting and self._exempt(target)):
            return None
        try:
            return Proxy(*check_proxy(text))
        except ConfigError as error:
            source = "`proxy`" if setting else f"${target.scheme.upper()}_PROXY or $ALL_PROXY"
            raise PageError("proxy", f"the proxy in {source} is not valid: {error}") from None

    def _exempt(self, target: Target) -> bool:
        labels = target.hostname.rstrip(".").split(".")
        domains = [".".join(labels[start:]) for start in range(len(labels))]
        if self._names & {"*", *domains, *(f"{domain}:{target.port}" for domain in domains)}:
            return True
        address = literal(target.hostname)
        return address is not None and any(address in network for network in self._networks)


def _variable(prefix: str) -> str:
    return os.environ.get(f"{prefix}_proxy", os.environ.get(f"{prefix.upper()}_PROXY", "")).strip()


def _network(entry: str) -> IPv4Network | IPv6Network | None:
    try:
        return ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return None
