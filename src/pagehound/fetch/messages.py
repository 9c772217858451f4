"""What passes between the process that keeps order and the process that fetches."""

lazy from http import HTTPStatus

from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch.options import FetchOptions
from pagehound.fetch.target import parse_target


class Request(Struct):
    """One attempt at one hop of a page, with all the progress made so far."""

    url: str
    options: FetchOptions
    etag: str | None = None
    last_modified: str | None = None
    follow: bool = True
    """If false, a redirect is a Response with a `location`."""
    pages_only: bool = False
    """If true, a file that is no page is a `skipped` Response, and is not downloaded."""
    origin: str | None = None
    """A URL of the site that credentials, cookies and headers were given for; by default the first URL."""
    from_public: bool = False
    """A public page led here, so private addresses are refused."""
    session: bytes | None = None
    """The cookies that sites have set: those of an earlier Response, and those of this page's redirects."""
    redirects: tuple[str, ...] = ()
    attempts: int = 0
    """The page's failed attempts."""
    spent: float = 0
    """The seconds of the page's time limit that are used up."""
    as_get: bool = False
    """A redirect turned the request into a GET without a body."""

    @property
    def host(self) -> str:
        """What politeness counts by."""
        target = parse_target(self.url)
        return target.host if target else ""

    @property
    def method(self) -> str:
        return "GET" if self.as_get else self.options.verb


class Response(Struct):
    """A page's final answer, whatever its status."""

    url: str
    status: int
    content_type: str | None = None
    body: bytes = b""
    headers: dict[str, str] = {}
    """The few that Pagehound uses, in lower case. Validators only where a later 304 can be trusted."""
    location: str | None = None
    redirects: tuple[str, ...] = ()
    """The URLs that redirected, from the first on."""
    elapsed: float = 0
    public: bool = False
    skipped: bool = False
    session: bytes | None = None
    """Cookies for the next Request, after a rendered page or a redirect that was not followed."""
    pause: float = 0
    """How long the host asked to be left alone."""


class Again(Struct):
    """Send `request` after `wait` seconds. With `pause_host`, the host's other pages wait too."""

    request: Request
    wait: float = 0
    pause_host: bool = False


_ADVICE = {
    400: "the site rejects the request; check the URL, method, headers and body",
    401: "the site wants a login; set or correct `auth`, `cookies` or an Authorization header",
    403: "the site refuses access; it may want a login (`cookies`) or a browser (--render), or bar robots",
    404: "the site has no such page; check the URL",
    405: "the page does not take this method; check `method`",
    407: "the proxy wants a login; put user:password@ in its URL",
    408: "the site gave up waiting for the request; try again later",
    410: "the site has removed this page for good",
    429: "the site asks for fewer requests; raise --delay or lower --per-host",
    451: "the site withholds this page for legal reasons, perhaps only in your country",
    503: "the site is overloaded or down for maintenance; try again later",
}


def status_error(response: Response) -> PageError:
    """The failure that a status of 400 or more stands for."""
    status, headers = response.status, response.headers
    if headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in headers:
        advice = "the site's bot protection sent a challenge in place of the page; ask its owner for access"
    elif status >= 500:
        advice = _ADVICE.get(status, "the fault is the site's; try again later")
    else:
        advice = _ADVICE.get(status, _ADVICE[400])
    if response.pause >= 1:
        advice += f" (it asks for a pause of {response.pause:.0f} s)"
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    return PageError("http", f"HTTP {status}{phrase}: {advice}", status)
