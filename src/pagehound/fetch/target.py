"""An http or https URL, taken apart once."""

import ada_url
from msgspec import Struct


class Target(Struct, frozen=True):
    href: str
    """The whole URL as a browser writes it."""
    url: str
    """The same without a user name and password."""
    scheme: str
    host: str
    """The name or address, and the port unless it is the scheme's own."""
    userinfo: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def hostname(self) -> str:
        """The name or address, without port or brackets."""
        return self.host[1:].partition("]")[0] if self.host[0] == "[" else self.host.partition(":")[0]

    @property
    def port(self) -> int:
        return int(self.host.rpartition("]")[2].partition(":")[2] or (443 if self.scheme == "https" else 80))

    @property
    def path(self) -> str:
        return self.shown[len(self.origin) :]

    @property
    def shown(self) -> str:
        """The URL for a message: without credentials, query or fragment, which may hold secrets."""
        return self.url.partition("#")[0].partition("?")[0]

    def trusts(self, other: Target) -> bool:
        """Whether what was given for this URL may go to `other`: the same origin, or its https upgrade."""
        upgraded = other.scheme == "https" and self.port == 80
        return self.host == other.host and (self.scheme == other.scheme or upgraded)


def parse_target(url: str) -> Target | None:
    try:
        href = ada_url.normalize_url(url)
    except ValueError:
        return None
    if not href.startswith(("http://", "https://")):
        return None
    scheme, _, authority, rest = href.split("/", 3)
    userinfo, _, host = authority.rpartition("@")
    return Target(href, f"{scheme}//{host}/{rest}" if userinfo else href, scheme[:-1], host, userinfo)
