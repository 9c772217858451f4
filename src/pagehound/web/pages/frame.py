"""A snapshot as the selection assistant's frame shows it, with its styles and images."""

import asyncio

from msgspec import Struct
from starlette.responses import HTMLResponse, Response

from pagehound.pipeline.job import Job
from pagehound.web import mirror
from pagehound.web.routing import Call, Routes

route = Routes("/snapshots/{id}")

# It shares the origin only so that the assistant can see clicks in it. No script can run there.
_FRAME_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_ASSET_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "Cache-Control": "private, max-age=3600",
}


class Showing(Struct, frozen=True):
    noscript: bool = False


class Asset(Struct, frozen=True):
    url: str


@route("GET", "/page")
def page(call: Call, id: str, query: Showing) -> Response:
    html = call.service.workers.run(Job(mirror.mirror, (call.service.snapshots[id].page, query.noscript)))
    return HTMLResponse(html, headers={"Content-Security-Policy": _FRAME_POLICY})


@route("GET", "/asset")
async def asset(call: Call, id: str, query: Asset) -> Response:
    """It takes up no thread while it waits, as a page may have hundreds."""
    request = call.service.snapshots[id].asset_request(query.url, private=call.service.remote.limits.private)
    kind, body = await asyncio.wrap_future(call.service.workers.start(Job(mirror.asset, request=request)))
    return Response(body, media_type=kind, headers=_ASSET_HEADERS)
