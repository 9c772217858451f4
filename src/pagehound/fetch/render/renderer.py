"""A bounded set of tabs in one browser, which is replaced when it is worn or dead."""

import asyncio
from contextlib import suppress

import playwright.async_api as pw

from pagehound.fetch.addresses import Router
from pagehound.fetch.deadline import Clock, Deadline
from pagehound.fetch.exchange import Exchange
from pagehound.fetch.messages import Response
from pagehound.fetch.options import FetchOptions
from pagehound.fetch.render import browser
from pagehound.fetch.render.browser import Browser
from pagehound.fetch.render.gate import Gate
from pagehound.fetch.render.tab import Tab
from pagehound.fetch.render.visit import Visit
from pagehound.fetch.retry import Setback

MAX_TABS = 4
WIPE_SECONDS = 5


class Renderer:
    def __init__(self, clock: Clock, router: Router) -> None:
        self._clock = clock
        self._router = router
        self._places = asyncio.Semaphore(MAX_TABS)
        self._launching = asyncio.Lock()
        self._browsers: list[Browser] = []
        self._tabs: set[Tab] = set()
        self._idle: list[Tab] = []

    async def render(self, answer: Exchange) -> Response:
        """The page's time runs only once it has a tab."""
        async with self._places:
            tab = await self._take(answer.request.options)
            try:
                visit = Visit(tab, answer, self._clock)
                response = await visit.run()
                if visit.origin and not tab.worn:
                    await self._keep(tab, visit.origin)
                return response
            finally:
                if tab not in self._idle:
                    await self._discard(tab)

    async def close(self) -> None:
        for tab in list(self._tabs):
            await tab.gate.close()
        while self._browsers:
            await self._browsers.pop().close()

    async def _take(self, options: FetchOptions) -> Tab:
        """A tab serves only pages with the same options, so that no wipe has to keep two logins apart."""
        for tab in self._idle:
            if tab.options == options and not tab.worn:
                self._idle.remove(tab)
                break
        else:
            while self._idle and (len(self._tabs) >= MAX_TABS or self._idle[0].worn):
                await self._discard(self._idle.pop(0))
            tab = await self._open(options)
        tab.browser.pages += 1
        return tab

    async def _open(self, options: FetchOptions) -> Tab:
        tab = Tab(await self._browser(), Gate(self._router), options)
        self._tabs.add(tab)
        try:
            async with Deadline(self._clock, browser.ANSWER_SECONDS):
                return await tab.open()
        except pw.Error, TimeoutError:
            tab.browser.kill()
            await self._discard(tab)
            raise Setback("render", "the browser crashed or froze; it may be short of memory", sent=False) from None

    async def _browser(self) -> Browser:
        async with self._launching:
            if not self._browsers or self._browsers[-1].worn:
                self._browsers.append(await Browser.launch(self._router))
            return self._browsers[-1]

    async def _keep(self, tab: Tab, origin: str) -> None:
        with suppress(pw.Error, TimeoutError):
            async with Deadline(self._clock, WIPE_SECONDS):
                await tab.wipe(origin)
            self._idle.append(tab)

    async def _discard(self, tab: Tab) -> None:
        self._tabs.discard(tab)
        await tab.close()
        if tab.browser.worn and not tab.browser.tabs and tab.browser in self._browsers:
            self._browsers.remove(tab.browser)
            await tab.browser.close()
