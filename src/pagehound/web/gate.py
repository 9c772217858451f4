"""What every request passes first: the Host check, the token and CSRF protection. And every answer's headers."""

from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagehound.fetch.dns import literal
from pagehound.web.keys import Keys, same
from pagehound.web.problems import Refusal, as_json

OPEN = frozenset({"/healthz", "/login", "/static/base.css", "/static/icon.svg"})
"""Every other path needs the token, whether or not a route has it."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, keys: Keys, hosts: Collection[str]) -> None:
        self._app = app
        self._keys = keys
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # Routes see the path as it was sent, so that a name in it may hold a slash.
        path = scope["raw_path"].decode("latin-1")
        scope = {**scope, "path": path.removesuffix("/") if path.startswith("/api/") else path}
        answer = self._refusal(Request(scope)) or self._app
        await answer(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        path, headers = request.scope["path"], request.headers
        if not self._is_ours(headers.get("host", "")):
            return as_json(Refusal(421, "host", "this is not one of the server's names; add it with --allow-host"))
        reading = request.method in ("GET", "HEAD")
        if path in OPEN or self._has_token(request):
            return None
        is_feed = reading and path.startswith("/feeds/")
        if is_feed and same(request.query_params.get("token"), self._keys.feed(unquote(path))):
            return None
        if same(request.cookies.get(self._keys.cookie), self._keys.session):
            if reading or same(headers.get("x-csrf-token"), self._keys.csrf):
                return None
            return as_json(Refusal(403, "csrf", "this request did not come from Pagehound's own page; reload it"))
        if reading and "text/html" in headers.get("accept", "") and not path.startswith(("/api/", "/feeds/")):
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"/login?next={quote(path + '?' * bool(query) + query, safe='')}", 303)
        refusal = as_json(Refusal(401, "token", "send the server's token as `Authorization: Bearer TOKEN`"))
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _has_token(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and same(token.strip(), self._keys.token)

    def _is_ours(self, host: str) -> bool:
        """Against DNS rebinding. An address is always safe, as no other site's page can have it for its origin."""
        try:
            parts = urlsplit(f"//{host}")
            name, _ = parts.hostname or "", parts.port
        except ValueError:
            return False
        return parts.netloc == host and "@" not in host and (name in self._hosts or literal(name) is not None)
