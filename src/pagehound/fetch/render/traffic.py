"""What a tab asks of the network while it shows one page."""

import asyncio
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import playwright.async_api as pw

from pagehound.errors import PageError
from pagehound.fetch.exchange import Exchange
from pagehound.fetch.render.tab import Tab
from pagehound.fetch.retry import Setback
from pagehound.fetch.target import Target, parse_target
from pagehound.page.kinds import charset_of

Event = dict[str, Any]

_AWAITED = ("Document", "Script", "Stylesheet", "XHR", "Fetch")
_HTML = ("text/html", "application/xhtml+xml")


class Traffic:
    """Hands the browser the fetched document, adds the user's headers, and follows what the page does."""

    def __init__(self, tab: Tab, answer: Exchange, has_steps: bool) -> None:
        self._tab = tab
        self._answer = answer
        self._has_steps = has_steps
        self._loading: dict[str, Event] = {}
        self._served = False
        self._documents = 0
        self.requests = 0
        self.idle = asyncio.Event()
        self.status = answer.response.status
        self.origins: set[str] = set()
        self.ending: asyncio.Future[str | PageError | Setback] = asyncio.get_running_loop().create_future()
        """Set when the browser's part ends early: a URL for the HTTP client to go on with, or a failure."""

    @property
    def patterns(self) -> list[dict[str, str]]:
        """The requests to stop and look at. Each costs a round trip, so they are as few as can be."""
        given = self._answer.credentials
        return [{"resourceType": "Document"}] + [{"urlPattern": f"*://{given.home.host}/*"}] * bool(given.headers)

    @contextmanager
    def followed(self) -> Iterator[None]:
        page, cdp = self._tab.page, self._tab.cdp
        listeners: list[tuple[Any, str, Callable[..., object]]] = [
            (cdp, "Fetch.requestPaused", self._paused),
            (cdp, "Network.requestWillBeSent", self._started),
            (cdp, "Network.responseReceived", self._answered),
            (cdp, "Network.loadingFinished", self._finished),
            (cdp, "Network.loadingFailed", self._failed),
            (page, "crash", self._crashed),
            (page, "close", self._crashed),
        ]
        for source, name, listener in listeners:
            source.on(name, listener)
        try:
            yield
        finally:
            for source, name, listener in listeners:
                source.remove_listener(name, listener)

    def give_up_waiting(self) -> None:
        """Take what is still loading for a long poll, unless it is the page itself."""
        self._keep(lambda started: started["type"] == "Document")

    def _keep(self, wanted: Callable[[Event], bool]) -> None:
        self._loading = {key: started for key, started in self._loading.items() if wanted(started)}
        if not self._loading:
            self.idle.set()

    def _end(self, ending: str | PageError | Setback) -> None:
        if not self.ending.done():
            self.ending.set_result(ending)

    def _crashed(self, _: pw.Page) -> None:
        self._end(Setback("render", "the browser crashed on this page; it may need more memory than there is"))

    def _started(self, event: Event) -> None:
        if event.get("frameId") == self._tab.frame and event["loaderId"] and event.get("type") in _AWAITED:
            self._loading[event["requestId"]] = event
            self.requests += 1
            self.idle.clear()

    def _answered(self, event: Event) -> None:
        started = self._loading.get(event["requestId"])
        if started is None or started["type"] != "Document":
            return
        self._keep(lambda each: each is started)  # the last document's requests end without a word
        self._documents += 1
        if self._documents == 1:
            return
        self.status, kind = event["response"]["status"], event["response"]["mimeType"]
        if kind in _HTML or self.status == 204 or self.status >= 400:
            return
        if started["request"]["method"] == "GET":
            self._end(started["request"]["url"])
        else:
            self._end(PageError("render", f"a form answered with {kind}; fetch it with `method` and `body`"))

    def _finished(self, event: Event) -> None:
        if self._loading.pop(event["requestId"], None) and not self._loading:
            self.idle.set()

    def _failed(self, event: Event) -> None:
        started, reason = self._loading.get(event["requestId"]), event["errorText"]
        self._finished(event)
        target = parse_target(started["request"]["url"]) if started else None
        if not (started and target) or event.get("canceled"):
            return
        if "ERR_CERT_" in reason and target.origin in self.origins:
            advice = "add its authority to the browser's store, or set `verify_tls: false`"
            self._end(PageError("tls", f"Chromium does not trust the certificate of {target.host}; {advice}"))
        elif started["type"] == "Document" and "HTTP_RESPONSE_CODE" not in reason:
            self._end(Setback("connect", f"the browser could not load {target.shown} ({reason})"))

    async def _paused(self, event: Event) -> None:
        command, details = await self._decide(event)
        with suppress(pw.Error):  # the page may have dropped the request, or be gone
            await self._tab.cdp.send(f"Fetch.{command}", {"requestId": event["requestId"], **details})

    async def _decide(self, event: Event) -> tuple[str, dict[str, Any]]:
        request, given = event["request"], self._answer.credentials
        target, is_main = parse_target(request["url"]), event["frameId"] == self._tab.frame
        if target and event["resourceType"] == "Document":
            if is_main and not self._served:
                self._served = True
                self.origins.add(target.origin)
                return "fulfillRequest", self._document()
            if not await (self._may_navigate(request, target) if is_main else self._may_embed(target)):
                return "failRequest", {"errorReason": "Aborted"}
        if not (target and given.headers and given.home.trusts(target)):
            return "continueRequest", {}
        own = {name.lower(): value for name, value in request["headers"].items()}
        added = {name: value for name, value in given.headers.items() if name not in ("content-type", "host")}
        return "continueRequest", {"headers": _entries(own | added)}

    def _document(self) -> dict[str, Any]:
        """Always as a 200, since Chromium replaces some error pages with its own."""
        response, policy = self._answer.response, self._answer.headers.get("content-security-policy")
        charset = charset_of(response.content_type)
        headers = {"content-type": f"text/html; charset={charset}" if charset else "text/html"}
        if policy:
            headers["content-security-policy"] = policy
        return {
            "responseCode": 200,
            "responseHeaders": _entries(headers),
            "body": b64encode(response.body).decode(),
        }

    async def _may_navigate(self, request: Event, target: Target) -> bool:
        elsewhere = target.url != self._answer.response.url.partition("#")[0]
        if elsewhere and request["method"] == "GET" and not self._has_steps:
            self._end(target.href + request.get("urlFragment", ""))
            return False
        gate = self._tab.gate
        try:
            route = await gate.route(target)
        except (PageError, Setback) as error:
            self._end(error)
            return False
        gate.open(self._tab.options, gate.from_public or route.public)
        self.origins.add(target.origin)
        return True

    async def _may_embed(self, target: Target) -> bool:
        """A public frame in a private page would share its way to private addresses."""
        try:
            route = await self._tab.gate.route(target)
        except PageError, Setback:
            return False
        return self._tab.gate.from_public or self._tab.options.allow_private or not route.public


def _entries(headers: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers.items()]
