"""The cookies that sites set (RFC 6265), in a form that both the HTTP client and the browser take."""

import re
import time
from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

from pagehound.fetch.dns import literal
from pagehound.fetch.retry import http_date
from pagehound.fetch.target import Target

MAX_COOKIES = 300
MAX_COOKIE_SIZE = 4096
MAX_COOKIE_SECONDS = 400 * 86_400


class Cookie(Struct, frozen=True, rename="camel"):
    """Named as the browser's protocol names it. A domain that starts with a dot covers its subdomains."""

    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    secure: bool = False
    http_only: bool = False

    @property
    def expired(self) -> bool:
        return 0 <= self.expires <= time.time()

    def goes_to(self, target: Target) -> bool:
        host, path = target.hostname, target.path
        return (
            (f".{host}".endswith(self.domain) if self.domain[0] == "." else host == self.domain.strip("[]"))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (target.scheme == "https" or not self.secure or host in ("localhost", "127.0.0.1", "::1"))
            and not self.expired
        )


class Session(Struct, frozen=True):
    cookies: tuple[Cookie, ...] = ()
    passed: str | None = None
    """A digest of the browser steps that led to these cookies, such as a login."""

    @staticmethod
    def load(data: bytes | None) -> Session:
        try:
            return msgspec.json.decode(data, type=Session) if data else Session()
        except msgspec.DecodeError:
            return Session()  # it only saves logging in again

    def dump(self) -> bytes | None:
        return msgspec.json.encode(self) if self.cookies else None

    def sent_to(self, target: Target) -> list[Cookie]:
        return sorted((each for each in self.cookies if each.goes_to(target)), key=lambda each: -len(each.path))

    def without(self, names: Collection[str]) -> Session:
        return Session(tuple(each for each in self.cookies if each.name not in names), self.passed)

    def updated(self, received: Iterable[str], target: Target) -> Session:
        new = [cookie for each in received if (cookie := _accept(each, target))]
        latest = {(each.name, each.domain, each.path): each for each in (*self.cookies, *new)}
        return Session(tuple(each for each in latest.values() if not each.expired)[-MAX_COOKIES:], self.passed)


def _accept(line: str, target: Target) -> Cookie | None:
    """wreq's own parser aborts the process on some expiry times, so Set-Cookie is read here."""
    pairs = [part.partition("=") for part in line.split(";")]
    name, equals, value = (text.strip() for text in pairs[0])
    if not (name and equals) or len(name) + len(value) > MAX_COOKIE_SIZE or not (name + value).isprintable():
        return None
    attributes = {key.strip().lower(): text.strip() for key, _, text in pairs[1:]}
    host, domain = target.hostname, attributes.get("domain", "").lower().removeprefix(".")
    if "." in domain and not literal(host) and f".{host}".endswith(f".{domain}"):
        host = f".{domain}"
    elif domain not in ("", host):
        return None
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = target.path.rpartition("/")[0] or "/"
    return Cookie(name, value, host, path, _expiry(attributes), "secure" in attributes, "httponly" in attributes)


def _expiry(attributes: dict[str, str]) -> float:
    now, age = time.time(), attributes.get("max-age", "")
    end = now + float(age) if re.fullmatch("-?[0-9]+", age) else http_date(attributes.get("expires", ""))
    return -1 if end is None else min(max(end, 0), now + MAX_COOKIE_SECONDS)
