"""Clicking, typing and choosing, to get past a login or a cookie wall."""

import hashlib
from collections.abc import Awaitable, Callable

import playwright.async_api as pw

from pagehound.errors import PageError
from pagehound.fetch.options import Step
from pagehound.fetch.target import Target, parse_target
from pagehound.page.urls import resolve

START = "start"
"""As the target of `open`: the URL that was asked for."""


def digest(steps: tuple[Step, ...]) -> str:
    """Names a list of steps, leaving out what they type."""
    return hashlib.sha256(repr([(step.action, step.target) for step in steps]).encode()).hexdigest()[:16]


def describe(number: int, step: Step) -> str:
    return f"step {number} ({step.action}{'' if step.open else ' ' + step.target})"


class Steps:
    """With `passed`, the cookies come from these same steps, so what is no longer asked for is skipped."""

    def __init__(
        self, page: pw.Page, start: str, home: Target, passed: bool, settle: Callable[[], Awaitable[None]]
    ) -> None:
        self._page = page
        self._start = start
        self._homes = [home]
        self._passed = passed
        self._settle = settle
        self._skipping = False

    async def take(self, step: Step) -> None:
        self._skipping = await self._is_needless(step)
        if self._skipping:
            return
        if step.open:
            await self._open(step.open)
        elif step.press:
            await self._page.keyboard.press(step.press)
        elif step.wait_for:
            await self._page.locator(step.wait_for).first.wait_for(state="attached")
        elif step.click:
            await self._shown(step.click).click()
        elif step.select:
            await self._shown(step.select).select_option(step.text)
        else:
            await self._type(step)
        await self._settle()

    def _shown(self, selector: str) -> pw.Locator:
        return self._page.locator(selector).filter(visible=True).first

    async def _is_needless(self, step: Step) -> bool:
        if step.open:
            return step.open == START and self._skipping and self._page.url == self._start
        if step.press or (step.wait_for and not step.optional):
            return self._skipping
        return (step.optional or self._passed) and not await self._shown(step.target).count()

    async def _open(self, link: str) -> None:
        target = parse_target(self._start if link == START else resolve(link, self._start) or "")
        if target is None:
            raise PageError("render", "an `open` step does not lead to an http or https URL")
        if "://" in link:
            self._homes.append(target)
        await self._page.goto(target.url, wait_until="commit")

    async def _type(self, step: Step) -> None:
        """The text may be a password. The element is held on to, so it cannot be another page's by then."""
        field = await self._shown(step.target).element_handle()
        here = parse_target(self._page.url)
        homes = [*self._homes, parse_target(step.origin or "")]
        if here is None or not any(home and home.trusts(here) for home in homes):
            origin = here.origin if here else "another site"
            raise PageError(
                "render",
                f"{step.target} is on {origin}; to type there, name that site as the step's `origin`",
            )
        await field.fill(step.text or "")
