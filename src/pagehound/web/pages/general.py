"""Signing in and out, the settings page, and the API's description."""

import re
from typing import Any
from urllib.parse import parse_qs

from msgspec import Struct
from starlette.responses import RedirectResponse, Response

from pagehound import __version__
from pagehound.fetch.browser_setup import browser_problem
from pagehound.web import api
from pagehound.web.api.paging import PREFIX
from pagehound.web.keys import same
from pagehound.web.openapi import describe
from pagehound.web.pages.rendering import render
from pagehound.web.routing import Call, Routes, read_body

route = Routes()

_SESSION_SECONDS = 30 * 86_400
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class Login(Struct, frozen=True):
    token: str | None = None
    next: str = "/"


@route("GET", "/login")
def login_page(call: Call, query: Login) -> Response:
    return _sign_in(call, query.token, query.next)


@route("POST", "/login")
async def login(call: Call, query: Login) -> Response:
    form = parse_qs((await read_body(call.request, 10_000)).decode("latin-1"))
    return _sign_in(call, form.get("token", [""])[0].strip(), query.next)


@route("POST", "/logout")
def logout(call: Call) -> Response:
    response = Response(status_code=204)
    response.delete_cookie(call.service.keys.cookie)
    return response


@route("GET", "/settings")
def settings_page(call: Call) -> Response:
    service = call.service
    return render(
        call,
        "settings.html",
        load=service.hound.load(),
        has_workers=service.database.is_shared,
        browser_problem=browser_problem(),
        waiting=service.hound.waiting(),
        operations=api.OPERATIONS,
        limits=service.remote.limits,
        version=__version__,
    )


@route("GET", "/import")
def import_page(call: Call) -> Response:
    return render(call, "import.html")


@route("POST", "/settings/renew-feeds")
def renew_feeds(call: Call) -> None:
    call.service.keys.renew_feeds()


@route("GET", "/openapi.json")
@route("GET", f"{PREFIX}/openapi.json")
def openapi(call: Call) -> dict[str, Any]:
    return describe(api.OPERATIONS)


def _sign_in(call: Call, token: str | None, path: str) -> Response:
    keys, path = call.service.keys, path if _OWN_PATH.fullmatch(path) else "/"
    if not same(token, keys.token):
        return render(call, "login.html", 200 if token is None else 401, refused=token is not None, next=path)
    response = RedirectResponse(path, 303)
    secure = call.request.url.scheme == "https"
    response.set_cookie(keys.cookie, keys.session, _SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response
