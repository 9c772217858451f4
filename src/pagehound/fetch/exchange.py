"""One HTTP request and its answer."""

from urllib.parse import quote

import wreq
from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch import redirects
from pagehound.fetch.addresses import Route
from pagehound.fetch.body import is_page, read_body
from pagehound.fetch.headers import Credentials, is_conditional, request_headers
from pagehound.fetch.messages import Request, Response
from pagehound.fetch.retry import asked_pause
from pagehound.fetch.session import Session
from pagehound.fetch.target import Target

_KEPT = frozenset({"cf-mitigated", "content-language", "content-length", "link", "x-amzn-waf-action", "x-robots-tag"})
_LISTS = frozenset({"content-encoding", "content-security-policy", "link", "x-robots-tag"})
_ASCII = bytes(range(0x20, 0x7F))


class Exchange(Struct):
    """A Response, and what a browser needs to take over from it."""

    request: Request
    response: Response
    headers: dict[str, str]
    credentials: Credentials
    session: Session


async def exchange(client: wreq.Client, request: Request, target: Target, route: Route) -> Exchange:
    credentials, session = Credentials.of(request, target), Session.load(request.session)
    if credentials.cookies and not request.redirects:
        session = session.without(credentials.cookies)
    method, url = getattr(wreq.Method, request.method), target.url.partition("#")[0]
    sent = request_headers(request, target, credentials, session)
    if request.options.body is None or request.as_get:
        reply = await client.request(method, url, headers=sent)
    else:
        reply = await client.request(method, url, headers=sent, body=request.options.body.encode())
    headers = _read_headers(reply.headers)
    response = _response(request, target, reply.status.as_int(), headers, route.public)
    if response.status == 304 and not ("if-none-match" in sent or "if-modified-since" in sent):
        raise PageError("protocol", "the site answered `not modified` unasked; the fault is the site's")
    if "set-cookie" in headers and (response.location or request.options.render or response.status >= 400):
        lines = (str(line, "utf-8", "replace") for line in reply.headers.get_all("set-cookie"))
        session = session.updated(lines, target)
    if response.location is None and not response.skipped and request.method != "HEAD":
        response.body = await read_body(reply, headers.get("content-encoding", ""), request.options.max_bytes)
    return Exchange(request, response, headers, credentials, session)


def _read_headers(received: wreq.HeaderMap) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in received:
        name, value = str(raw_name, "latin-1"), str(raw_value, "latin-1")
        headers[name] = f"{headers[name]}, {value}" if name in _LISTS and name in headers else value
    return headers


def _response(request: Request, target: Target, status: int, headers: dict[str, str], public: bool) -> Response:
    kept = {name: headers[name] for name in _KEPT.intersection(headers)}
    if is_conditional(request):
        kept |= _validators(headers)
    response = Response(
        target.url,
        status,
        headers.get("content-type"),
        headers=kept,
        redirects=request.redirects,
        public=public,
    )
    if status in redirects.STATUSES:
        if not headers.get("location"):
            raise PageError("redirect", f"HTTP {status} without a URL to go to; the fault is the site's")
        response.location = redirects.destination(target.url, quote(headers["location"].encode("latin-1"), _ASCII))
    elif request.pages_only and status != 304:
        response.skipped = not is_page(response.content_type)
    if status >= 400 and "retry-after" in headers:
        response.pause = asked_pause(headers["retry-after"], headers.get("date"))
    return response


def _validators(headers: dict[str, str]) -> dict[str, str]:
    """A page that was modified in the second it was sent may change again under the same date."""
    names = ("etag",) if headers.get("last-modified") == headers.get("date") else ("etag", "last-modified")
    return {name: headers[name] for name in names if name in headers and headers[name].isascii()}
