"""One Chromium and its Playwright driver. They are joined by pipes, so both end when this process does."""

import asyncio
import os
import signal
from collections.abc import Awaitable
from contextlib import suppress
from typing import Self

import playwright.async_api as pw

from pagehound.errors import PageError
from pagehound.fetch.addresses import Router
from pagehound.fetch.browser_setup import installed_chromium
from pagehound.fetch.render.gate import Gate

MAX_PAGES = 1000
"""A browser grows as it is used, so it is replaced after this many pages."""
ANSWER_SECONDS = 20

_FEATURES_OFF = [
    # These are also in Playwright's list, which ours replaces.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    # A toolbar that nobody sees, and new frames and processes for each page, would be half of the work.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]
_FLAGS = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--disable-quic",
    "--disable-domain-reliability",
    "--autoplay-policy=user-gesture-required",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--enable-features=EnablePortBoundCookies",  # or the user's cookies would go to every port of the host
]


class Browser:
    def __init__(self, playwright: pw.Playwright, chromium: pw.Browser, pid: int, gate: Gate) -> None:
        self.chromium = chromium
        self.pages = 0
        self.tabs = 0
        self._playwright = playwright
        self._pid = pid
        self._gate = gate
        self._killed = False

    @classmethod
    async def launch(cls, router: Router) -> Self:
        playwright = await pw.async_playwright().start()
        gate = Gate(router)  # never opened: it stops what Chromium would fetch for itself
        try:
            chromium = await playwright.chromium.launch(
                executable_path=installed_chromium(),
                chromium_sandbox=wants_sandbox(),
                args=_FLAGS,
                proxy=through(await gate.start()),
                handle_sigint=False,
            )
            session = await chromium.new_browser_cdp_session()
            processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except pw.Error as error:
            await gate.close()
            await playwright.stop()
            raise PageError("render", _launch_failure(error)) from None
        return cls(playwright, chromium, next(each["id"] for each in processes if each["type"] == "browser"), gate)

    @property
    def alive(self) -> bool:
        return self.chromium.is_connected() and not self._killed

    @property
    def worn(self) -> bool:
        return self.pages >= MAX_PAGES or not self.alive

    async def insist(self, closing: Awaitable[None]) -> None:
        """Wait for something to close. A browser that cannot even do that is frozen, and is killed."""
        try:
            with suppress(pw.Error):
                await asyncio.wait_for(closing, ANSWER_SECONDS)
        except TimeoutError:
            self.kill()

    def kill(self) -> None:
        if self.alive:
            self._killed = True
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    async def close(self) -> None:
        await self.insist(self.chromium.close())
        await self._gate.close()
        await self.insist(self._playwright.stop())


def through(gate: str) -> pw.ProxySettings:
    return {"server": gate, "bypass": "<-loopback>"}


def wants_sandbox() -> bool:
    """Chromium refuses to run its sandbox as root."""
    return not hasattr(os, "geteuid") or os.geteuid() != 0


def _launch_failure(error: pw.Error) -> str:
    if wants_sandbox() and "sandbox" in error.message.lower():
        return (
            "Chromium cannot start its sandbox; install your system's Chromium with its sandbox "
            "(`chromium-sandbox` on Debian), or allow unprivileged user namespaces"
        )
    return f"Chromium did not start ({error.message.splitlines()[0]}); try running it by itself"
