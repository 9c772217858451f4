"""A page in a browser context of its own. Opening one is slow, so it is wiped and used again."""

from contextlib import suppress
from importlib.resources import files
from typing import Any, Self

import msgspec
import playwright.async_api as pw

from pagehound.fetch.headers import USER_AGENT
from pagehound.fetch.options import FetchOptions
from pagehound.fetch.render.browser import Browser, through
from pagehound.fetch.render.gate import Gate
from pagehound.fetch.session import Cookie

MAX_PAGES = 100

_FORGET = "addEventListener('pagehide', () => { sessionStorage.clear(); window.name = '' })"


class Tab:
    page: pw.Page
    cdp: pw.CDPSession
    frame: str

    def __init__(self, browser: Browser, gate: Gate, options: FetchOptions) -> None:
        self.browser = browser
        self.gate = gate
        self.options = options
        self._pages = 0
        self._context: pw.BrowserContext | None = None
        browser.tabs += 1

    @property
    def worn(self) -> bool:
        return self._pages >= MAX_PAGES or self.browser.worn

    async def open(self) -> Self:
        self._context = await self.browser.chromium.new_context(
            proxy=through(await self.gate.start()),
            user_agent=USER_AGENT,
            ignore_https_errors=not self.options.verify_tls,
            service_workers="block",
            accept_downloads=False,
        )
        self._context.set_default_timeout(0)
        await self._context.add_init_script(files(__package__).joinpath("settle.js").read_text("utf-8"))
        self.page = await self._context.new_page()
        self.page.on("popup", _close_popup)
        self.cdp = await self._context.new_cdp_session(self.page)
        self.frame = (await self.cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await self.cdp.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        # A cached script or answer would hide a change.
        await self.cdp.send("Network.setCacheDisabled", {"cacheDisabled": True})
        return self

    async def evaluate(self, script: str) -> Any:
        """Faster than Playwright's own, which first loads its helpers into every document."""
        answer = await self.cdp.send(
            "Runtime.evaluate", {"expression": script, "awaitPromise": True, "returnByValue": True}
        )
        return answer["result"].get("value")

    async def cookies(self) -> tuple[Cookie, ...]:
        return msgspec.convert((await self.cdp.send("Network.getAllCookies"))["cookies"], tuple[Cookie, ...])

    async def wipe(self, origin: str) -> None:
        """Leave the page, so that its scripts stop, and then drop all that it stored."""
        self._pages += 1
        self.gate.shut()
        await self.evaluate(_FORGET)
        await self.page.goto("about:blank", wait_until="commit")
        await self.cdp.send("Network.clearBrowserCookies")
        await self.cdp.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})

    async def close(self) -> None:
        await self.gate.close()
        if self._context:
            await self.browser.insist(self._context.close())
        self.browser.tabs -= 1


async def _close_popup(popup: pw.Page) -> None:
    with suppress(pw.Error):
        await popup.close()
