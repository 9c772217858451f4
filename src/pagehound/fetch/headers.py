"""What a request says. The user's credentials, cookies and headers go only to the origin they are for."""

from base64 import b64encode
from urllib.parse import unquote_to_bytes

from msgspec import Struct

from pagehound.fetch.messages import Request
from pagehound.fetch.session import Session
from pagehound.fetch.target import Target, parse_target

USER_AGENT = "Mozilla/5.0 (compatible; Pagehound/0.1)"
DEFAULTS = {
    "user-agent": USER_AGENT,
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
}


class Credentials(Struct, frozen=True):
    home: Target
    headers: dict[str, str]
    cookies: dict[str, str]

    @staticmethod
    def of(request: Request, target: Target) -> Credentials:
        options = request.options
        home = target if request.origin is None else parse_target(request.origin)
        if home is None:
            return Credentials(target, {}, {})
        headers = {name.lower(): value.strip() for name, value in options.headers.items()}
        if options.auth is not None or home.userinfo:
            login = options.auth.encode() if options.auth else unquote_to_bytes(home.userinfo)
            headers.setdefault("authorization", basic(login))
        pairs = (pair.strip().partition("=") for pair in headers.pop("cookie", "").split(";"))
        return Credentials(home, headers, {name: value for name, _, value in pairs if name} | options.cookies)


def basic(login: bytes) -> str:
    return "Basic " + b64encode(login if b":" in login else login + b":").decode()


def request_headers(request: Request, target: Target, given: Credentials, session: Session) -> dict[str, str]:
    trusted = given.home.trusts(target)
    headers = DEFAULTS | given.headers if trusted else dict(DEFAULTS)
    if target.userinfo:
        headers.setdefault("authorization", basic(unquote_to_bytes(target.userinfo)))
    if session.cookies or given.cookies:
        cookies = [(cookie.name, cookie.value) for cookie in session.sent_to(target)]
        renewed = dict(cookies)
        cookies += [pair for pair in given.cookies.items() if trusted and pair[0] not in renewed]
        if cookies:
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies)
    if request.as_get:
        headers.pop("content-type", None)
    elif request.options.body is not None:
        headers.setdefault("content-type", _body_type(request.options.body))
    if is_conditional(request):
        validators = {"if-none-match": request.etag, "if-modified-since": request.last_modified}
        headers |= {name: value for name, value in validators.items() if value}
    return headers


def is_conditional(request: Request) -> bool:
    """Whether an unchanged answer to this request would prove the page unchanged.

    It would not behind a redirect, which may now lead to another page, nor when scripts fetch the content.
    """
    return not (request.redirects or request.options.render) and request.method in ("GET", "HEAD")


def _body_type(body: str) -> str:
    start = body.lstrip()[:1]
    if start in ("{", "["):
        return "application/json"
    return "application/xml" if start == "<" else "application/x-www-form-urlencoded"
