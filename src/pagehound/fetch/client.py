"""Fetching, one attempt of one hop at a time."""

import time
from collections.abc import Callable

from pagehound.errors import ConfigError, PageError
from pagehound.fetch import addresses, redirects, retry
from pagehound.fetch.connections import Connections
from pagehound.fetch.deadline import Clock, Deadline
from pagehound.fetch.dns import Address, Lookup, system_lookup
from pagehound.fetch.exchange import Exchange, exchange
from pagehound.fetch.failures import WREQ_ERRORS, explain
from pagehound.fetch.messages import Again, Request, Response
from pagehound.fetch.options import METHODS, Render, check_url
from pagehound.fetch.retry import Setback
from pagehound.fetch.target import Target, parse_target
from pagehound.page.kinds import kind_of
lazy from pagehound.fetch.browser_setup import browser_problem
lazy from pagehound.fetch.render.renderer import Renderer


class Fetcher:
    """Holds the connections, and the browser if one is needed, of one event loop.

    Time limits and `elapsed` are measured on `clock`.
    """

    def __init__(
        self,
        clock: Clock = time.monotonic,
        lookup: Lookup = system_lookup,
        is_public: Callable[[Address], bool] = addresses.is_public,
    ) -> None:
        self._clock = clock
        self._router = addresses.Router(lookup, is_public)
        self._connections = Connections()
        self._renderer: Renderer | None = None

    async def step(self, request: Request) -> Response | Again:
        """Send the request once. A redirect or a retry comes back as Again; a failure raises PageError."""
        target, began = _target(request), self._clock() - request.spent
        try:
            answer = await self._exchange(request, target)
            response = answer.response
            response.elapsed = self._clock() - began
            if again := retry.after_status(request, response.status, response.pause, response.elapsed):
                again.request.session = answer.session.dump()
                return again
            if response.location is not None:
                response.session = answer.session.dump()
            elif request.options.render:
                response = await self._render(answer)
        except Setback as setback:
            if again := retry.after_setback(request, setback, self._clock() - began):
                return again
            raise PageError(setback.kind, setback.message) from None
        if response.location is not None and request.follow:
            return redirects.follow(request, response, response.location)
        return response

    async def close(self) -> None:
        self._router.close()
        self._connections.close()
        if self._renderer:
            await self._renderer.close()

    async def _exchange(self, request: Request, target: Target) -> Exchange:
        options, route = request.options, None
        try:
            async with Deadline(self._clock, options.timeout - request.spent):
                route = await self._router.route(target, options, request.from_public)
                client = self._connections.client(target.hostname, route, options.verify_tls)
                return await exchange(client, request, target, route)
        except WREQ_ERRORS as error:
            raise explain(error, target, route.proxy if route else None) from None
        except TimeoutError:
            late = f"{target.host} did not send the whole page" if route else f"no address for {target.host}"
            raise PageError(
                "timeout", f"{late} within {options.timeout:g} s; try again later, or raise --timeout"
            ) from None

    async def _render(self, answer: Exchange) -> Response:
        response = answer.response
        if not _needs_browser(answer):
            response.session = answer.session.dump()
            return response
        if self._renderer is None:
            if problem := browser_problem():
                raise PageError("render", problem)
            self._renderer = Renderer(self._clock, self._router)
        return await self._renderer.render(answer)


def _target(request: Request) -> Target:
    if request.method not in METHODS:
        raise PageError("url", f"the method is not known; choose from {', '.join(METHODS)}")
    if target := parse_target(request.url):
        return target
    try:
        check_url(request.url)
    except ConfigError as error:
        raise PageError("url", error.message) from None
    raise PageError("url", "the URL holds a ${NAME} that has no value")


def _needs_browser(answer: Exchange) -> bool:
    response, render = answer.response, answer.request.options.render
    if response.status in (401, 403) and isinstance(render, Render) and render.steps:
        return True
    declared = "html" in (response.content_type or "html").lower()
    return declared and bool(response.body) and kind_of(response.body, response.content_type) == "html"
