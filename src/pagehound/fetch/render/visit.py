"""One page in a tab: load it, take the steps, let it settle, and read it."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import msgspec
import playwright.async_api as pw
from msgspec.structs import replace

from pagehound.errors import PageError
from pagehound.fetch.body import too_large
from pagehound.fetch.deadline import Clock, Deadline
from pagehound.fetch.exchange import Exchange
from pagehound.fetch.messages import Response
from pagehound.fetch.options import Render
from pagehound.fetch.render.steps import Steps, describe, digest
from pagehound.fetch.render.tab import Tab
from pagehound.fetch.render.traffic import Traffic
from pagehound.fetch.retry import Setback
from pagehound.fetch.session import Session
from pagehound.fetch.target import parse_target

SCRIPT_SECONDS = 3
"""How long timers and changes to the page are waited for, while nothing is loading."""
NETWORK_SECONDS = 10
"""How long a page that never stops loading is waited for."""

_READ = """((html) => html.length > %d ? null : html.toWellFormed())(
    (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '')
    + (document.documentElement?.outerHTML ?? ''))"""
_MOVED_ON = re.compile("navigated|execution context", re.IGNORECASE)
_ANY_PORT = {"sourcePort": -1}
_HEIGHT = "document.documentElement.scrollHeight"


class Visit:
    def __init__(self, tab: Tab, answer: Exchange, clock: Clock) -> None:
        options = answer.request.options
        self._tab = tab
        self._answer = answer
        self._clock = clock
        self._render = options.render if isinstance(options.render, Render) else Render()
        self._traffic = Traffic(tab, answer, bool(self._render.steps))
        self._deadline = Deadline(clock, options.timeout - answer.response.elapsed)
        self._passed = answer.session.passed
        self._doing = "loading the page"

    @property
    def origin(self) -> str | None:
        """The one site that the tab has shown, or None if there were more, and wiping it is not enough."""
        origins = self._traffic.origins
        return next(iter(origins)) if len(origins) == 1 else None

    async def run(self) -> Response:
        timeout = self._answer.request.options.timeout
        try:
            async with self._deadline:
                with self._traffic.followed():
                    response = await self._until_ended()
                kept = Session(await self._tab.cookies(), self._passed)
        except TimeoutError:
            advice = "check the selector, or raise --timeout" if "(" in self._doing else "raise --timeout"
            raise PageError("timeout", f"after {timeout:g} s the browser was still {self._doing}; {advice}") from None
        except pw.Error as error:
            raise self._failure(error) from None
        response.session = kept.without(self._answer.credentials.cookies).dump()
        response.public = response.public or (self._tab.gate.from_public and self.origin is None)
        response.elapsed = timeout - self._deadline.left()
        return response

    def _failure(self, error: pw.Error) -> PageError | Setback:
        if not self._tab.browser.alive or any(word in error.message for word in ("crashed", "closed")):
            return Setback("render", f"the browser crashed while {self._doing}; it may be short of memory")
        reason = error.message.splitlines()[0].split(": ", 1)[-1].partition(" at http")[0]
        return PageError("render", f"the browser failed while {self._doing}: {reason}")

    async def _until_ended(self) -> Response:
        work, ending = asyncio.create_task(self._work()), self._traffic.ending
        either: list[asyncio.Future[Any]] = [work, ending]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
        if not ending.done():
            return work.result()
        if not isinstance(outcome := ending.result(), str):
            raise outcome
        return replace(self._answer.response, status=302, body=b"", location=outcome)

    async def _work(self) -> Response:
        page, render = self._tab.page, self._render
        await self._prepare()
        await page.goto(self._answer.response.url, wait_until="commit")
        if render.steps:
            await self._settle()
            await self._take_steps()
        if render.wait_for:
            self._doing = f"waiting for its element (wait_for {render.wait_for})"
            await page.locator(render.wait_for).first.wait_for(state="attached")
        self._doing = "running the page's scripts"
        await self._settle()
        await self._scroll()
        return await self._read()

    async def _prepare(self) -> None:
        tab, answer = self._tab, self._answer
        tab.gate.open(tab.options, answer.request.from_public or answer.response.public)
        await tab.cdp.send("Fetch.enable", {"patterns": self._traffic.patterns})
        here, home = parse_target(answer.response.url), answer.credentials.home
        site = here if here and home.trusts(here) else home
        scope = {"url": f"{site.origin}/", "sourcePort": site.port, "secure": site.scheme == "https"}
        given = [{"name": name, "value": value, **scope} for name, value in answer.credentials.cookies.items()]
        kept = [msgspec.to_builtins(cookie) | _ANY_PORT for cookie in answer.session.cookies]
        for cookie in given + kept:
            with suppress(pw.Error):  # one that Chromium would not have taken from the site either
                await tab.cdp.send("Network.setCookie", cookie)

    async def _take_steps(self) -> None:
        request, home, wanted = self._answer.request, self._answer.credentials.home, self._render.steps
        start = request.redirects[0] if request.redirects else self._answer.response.url
        steps = Steps(self._tab.page, start, home, self._passed == digest(wanted), self._settle)
        self._passed = digest(wanted)
        for number, step in enumerate(wanted, 1):
            self._doing = f"at {describe(number, step)}"
            await steps.take(step)

    async def _settle(self) -> None:
        """Wait until nothing is loading and no script is about to run."""
        traffic = self._traffic
        end = self._clock() + min(NETWORK_SECONDS, self._deadline.left() / 2)
        while (left := end - self._clock()) > 0:
            with suppress(TimeoutError):
                async with Deadline(self._clock, left):
                    await traffic.idle.wait()
            before = traffic.requests
            if await self._rest(min(SCRIPT_SECONDS, end - self._clock())) and traffic.requests == before:
                break
        traffic.give_up_waiting()
        await traffic.idle.wait()
        await self._tab.page.wait_for_load_state("domcontentloaded")  # half a document is never a result

    async def _rest(self, seconds: float) -> bool:
        """False if the page went on to another meanwhile."""
        try:
            with suppress(TimeoutError):  # no timer fires in a page whose policy forbids all scripts
                async with Deadline(self._clock, seconds + 0.5):
                    await self._tab.evaluate(f"__pagehoundSettle({seconds * 1000})")
        except pw.Error as error:
            if not _MOVED_ON.search(error.message):
                raise
            return False
        return True

    async def _scroll(self) -> None:
        for _ in range(self._render.scroll):
            self._doing = "scrolling"
            height = await self._tab.evaluate(f"scrollTo({{top: {_HEIGHT}, behavior: 'instant'}}), {_HEIGHT}")
            await self._rest(SCRIPT_SECONDS)  # a frame passes, in which the page learns of the scrolling
            await self._settle()
            if await self._tab.evaluate(_HEIGHT) == height:
                break

    async def _read(self) -> Response:
        fetched, limit = self._answer.response, self._tab.options.max_bytes
        html = await self._tab.evaluate(_READ % limit)
        if not isinstance(html, str) or len(body := html.encode()) > limit:
            raise too_large(limit)
        shown = parse_target(self._tab.page.url)
        return replace(
            fetched,
            url=shown.url if shown else fetched.url,
            status=self._traffic.status,
            content_type="text/html; charset=utf-8",
            body=body,
        )
