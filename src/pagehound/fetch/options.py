"""How a page is fetched, as the user sets it. Errors here never repeat a value that may be a secret."""

import re
from typing import Any

from msgspec import Struct

from pagehound.errors import ConfigError, under
from pagehound.fetch.target import Target, parse_target

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
NO_PROXY = "none"
MAX_SECONDS = 86_400

_VARIABLE = re.compile(r"\$\{\w+\}")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_NOT_TEXT = re.compile(r"[\ud800-\udfff]")
_COOKIE_NAME = re.compile(r"[^\s;=]+")
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d)", re.IGNORECASE)
_FRAMING = ("content-length", "transfer-encoding")
_ACTIONS = ("click", "type", "select", "press", "wait_for", "open")


class Step(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One thing to do in the browser. `click`, `type`, `select` and `wait_for` hold a selector."""

    click: str | None = None
    type: str | None = None
    select: str | None = None
    press: str | None = None
    wait_for: str | None = None
    open: str | None = None
    text: str | None = None
    """What `type` enters, or the value or label that `select` picks."""
    origin: str | None = None
    """Another site on which `type` may enter its text, such as a single sign-on page."""
    optional: bool = False

    def __post_init__(self) -> None:
        if sum(getattr(self, action) is not None for action in _ACTIONS) != 1:
            raise ConfigError(f"a step does exactly one of {', '.join(_ACTIONS)}")
        if not self.target.strip():
            raise ConfigError("is empty", self.action)
        if (self.action in ("type", "select")) != (self.text is not None):
            raise ConfigError("`text` goes with `type` and `select`, as in {type: '#user', text: ann}")
        if self.open and _SCHEME.match(self.open):
            with under("open"):
                check_url(self.open)
        if self.origin is not None:
            with under("origin"):
                check_url(self.origin)

    @property
    def action(self) -> str:
        return next(action for action in _ACTIONS if getattr(self, action) is not None)

    @property
    def target(self) -> str:
        return str(getattr(self, self.action))


class Render(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the browser does before the page is read: the steps, then the wait, then the scrolling."""

    steps: tuple[Step, ...] = ()
    wait_for: str | None = None
    scroll: int = 0
    """How often to scroll to the end of the page, at most."""

    @staticmethod
    def shorthand(value: object) -> dict[str, Any]:
        if isinstance(value, list):
            return {"steps": value}
        raise ConfigError("expected true, false, or settings such as {wait_for: .price}")

    def __post_init__(self) -> None:
        _check_range("scroll", self.scroll, 0, 1000)
        if self.wait_for is not None and not self.wait_for.strip():
            raise ConfigError("is empty; give the selector of an element to wait for", "wait_for")


class FetchOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    method: str | None = None
    body: str | None = None
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    auth: str | None = None
    proxy: str | None = None
    timeout: float = 30
    retries: int = 2
    max_redirects: int = 10
    max_bytes: int = 50_000_000
    verify_tls: bool = True
    per_host: int = 4
    delay: float = 0
    allow_private: bool = False
    render: bool | Render = False

    def __post_init__(self) -> None:
        _check_range("timeout", self.timeout, 0.001, MAX_SECONDS)
        _check_range("retries", self.retries, 0, 100)
        _check_range("max_redirects", self.max_redirects, 0, 100)
        _check_range("max_bytes", self.max_bytes, 1, 10**12)
        _check_range("per_host", self.per_host, 1, 10_000)
        _check_range("delay", self.delay, 0, MAX_SECONDS)
        if self.verb not in METHODS and not _VARIABLE.search(self.verb):
            raise ConfigError(f"{self.method!r} is not known; choose from {', '.join(METHODS)}", "method")
        for name, value in self.headers.items():
            _check_header(name, value)
        for name, value in self.cookies.items():
            _check_cookie(name, value)
        for key, text in (("body", self.body), ("auth", self.auth)):
            if text and _NOT_TEXT.search(text):
                raise ConfigError("is not valid UTF-8", key)
        if self.auth is not None and ":" not in self.auth and not _VARIABLE.search(self.auth):
            raise ConfigError("expected user:password", "auth")
        if self.proxy not in (None, NO_PROXY) and not _VARIABLE.search(self.proxy or ""):
            with under("proxy"):
                check_proxy(self.proxy or "")

    @property
    def verb(self) -> str:
        """The method that is sent."""
        return self.method.upper() if self.method else "GET" if self.body is None else "POST"


def check_url(url: str) -> str:
    """The URL as a browser writes it. One that holds a `${NAME}` is left as it is."""
    url = url.strip()
    if _VARIABLE.match(url):
        return url
    if target := parse_target(_VARIABLE.sub("1", url)):
        return url if _VARIABLE.search(url) else target.href
    scheme = _SCHEME.match(url)
    if scheme and scheme[1].lower() in ("http", "https"):
        if _VARIABLE.search(url):
            return url
        raise ConfigError("the URL has no valid host or port; look for a space or a typing mistake there")
    if scheme:
        raise ConfigError(f"only http and https URLs can be fetched, not {scheme[1]}:")
    if guess := parse_target(f"https://{url.removeprefix('//')}") if url[:1] not in "./" else None:
        raise ConfigError(f"a URL starts with http:// or https://; did you mean {guess.shown}?")
    raise ConfigError("expected a URL that starts with http:// or https://")


def check_proxy(proxy: str) -> tuple[str, Target]:
    """A proxy's scheme, and its host, port and credentials. With no scheme it is an HTTP proxy."""
    scheme, _, rest = proxy.strip().rpartition("://")
    scheme = scheme.lower() or "http"
    target = parse_target(f"{'https' if scheme == 'https' else 'http'}://{rest}")
    if scheme not in PROXY_SCHEMES or target is None:
        raise ConfigError(
            f"expected a URL such as http://user:password@host:3128 ({', '.join(PROXY_SCHEMES)}), "
            "with any / # or ? in the password percent-encoded"
        )
    if scheme.startswith("socks") and not re.search(r":\d+/?$", rest):
        target = parse_target(f"http://{rest.rstrip('/')}:1080") or target
    return scheme, target


def _check_range(key: str, value: float, low: float, high: int) -> None:
    if not low <= value <= high:
        raise ConfigError(f"must be between {low} and {high:,}, not {value}", key)


def _check_header(name: str, value: str) -> None:
    if not _TOKEN.fullmatch(_VARIABLE.sub("x", name)):
        raise ConfigError("a header's name has no spaces, colons or accents; write `Name: value`", "headers")
    if name.lower() in _FRAMING:
        raise ConfigError("is worked out from the body; remove it", "headers", name)
    if _CONTROL.search(value):
        raise ConfigError("holds a line break or a control character; remove it", "headers", name)


def _check_cookie(name: str, value: str) -> None:
    if not _COOKIE_NAME.fullmatch(name) or _CONTROL.search(name):
        raise ConfigError("a cookie's name has no spaces, `=` or `;`; write `name: value`", "cookies")
    if ";" in value or _CONTROL.search(value):
        raise ConfigError("holds a `;` or a line break; give each cookie on its own", "cookies", name)
