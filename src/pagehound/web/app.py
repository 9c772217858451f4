"""The routes, behind the gate."""

from collections.abc import Collection
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from pagehound.errors import PagehoundError
from pagehound.web import api, feeds, monitoring, pages
from pagehound.web.gate import OPEN, Gate
from pagehound.web.pages.rendering import render
from pagehound.web.problems import Refusal, as_json, explained
from pagehound.web.routing import Call, starlette_routes
from pagehound.web.service import Service

OPERATIONS = [*api.OPERATIONS, *pages.OPERATIONS, *feeds.route.operations, *monitoring.route.operations]


def application(service: Service, hosts: Collection[str]) -> ASGIApp:
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    handlers = {PagehoundError: _refused, HTTPException: _refused}
    app = Starlette(routes=[*starlette_routes(OPERATIONS), static], exception_handlers=handlers)
    app.router.redirect_slashes = False
    app.state.service = service
    return Gate(app, service.keys, hosts)


def _refused(request: Request, raised: Exception) -> Response:
    error = raised if isinstance(raised, PagehoundError) else _no_route(request, raised)
    path = request.scope["path"]
    # The pages' frame holds the CSRF token, so it is only for those who have signed in.
    signed_in = path not in OPEN and not path.startswith(("/api/", "/feeds/", "/snapshots/"))
    if signed_in and "text/html" in request.headers.get("accept", ""):
        status, fault = explained(error)
        return render(Call(request.app.state.service, request), "error.html", status, status=status, fault=fault)
    response = as_json(error)
    response.headers.update(getattr(raised, "headers", None) or {})
    return response


def _no_route(request: Request, error: Exception) -> Refusal:
    assert isinstance(error, HTTPException)
    if error.status_code == 404:
        hint = "; /api/v1/openapi.json lists every route" * request.scope["path"].startswith("/api")
        return Refusal(404, "not_found", f"there is nothing at this address{hint}")
    if allowed := (error.headers or {}).get("Allow"):
        return Refusal(405, "request", f"this address takes {allowed}, not {request.method}")
    return Refusal(error.status_code, "request", error.detail.lower())
