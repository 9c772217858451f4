"""When and how a watch's page is fetched."""

import re
from typing import Any

from pagehound.importers.changedetection.model import BrowserStep, Day, Timing, Watched
from pagehound.importers.draft import NEVER_RUN, Draft, Unfit, interval, shaped

JINJA = re.compile(r"\{[{%]")
_DEFAULT_SECONDS = 3 * 3600
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MINUTES_A_DAY = 24 * 60
_OWN_HEADERS = ("accept-encoding", "content-length")
_NO_ACTION = ("Choose one", "Goto site", "Wait for seconds")


def fill(draft: Draft, watched: Watched, header_files: dict[str, str]) -> None:
    entry, requests = watched.entry, watched.settings.requests
    if JINJA.search(draft.url) or JINJA.search(entry.body):
        raise Unfit("its URL or body is a Jinja template, which Pagehound does not fill in")
    draft.set(method=entry.method.upper() != "GET" and entry.method, timeout=requests.timeout)
    draft.set(body=entry.method.upper() != "GET" and entry.body)
    _schedule(draft, watched)
    _browser(draft, watched)
    _headers(draft, watched, header_files)
    _proxy(draft, watched)
    if entry.ignore_status_codes:
        draft.omit("ignore_status_codes", "an HTTP error counts as a failed check")


def _schedule(draft: Draft, watched: Watched) -> None:
    entry, requests, application = watched.entry, watched.settings.requests, watched.settings.application
    own = not entry.time_between_check_use_default and bool(entry.seconds or entry.time_schedule_limit)
    timing: Timing = watched.decider("time_between_check", own) or requests
    draft.set(every=interval(timing.seconds or requests.seconds or _DEFAULT_SECONDS))
    draft.set(jitter=interval(requests.jitter_seconds))
    limit = timing.time_schedule_limit
    if limit.get("enabled"):
        try:
            windows = [_window(name, shaped(limit.get(name, {}), Day)) for name in _DAYS]
        except Unfit as reason:
            draft.omit("time_schedule_limit", f"{reason}; the watch runs at all hours")
            return
        zone = limit.get("timezone") or application.scheduler_timezone_default or application.timezone or "UTC"
        draft.set(active="; ".join(filter(None, windows)), timezone=zone)


def _window(name: str, day: Day) -> str | None:
    if not day.enabled or not day.duration.total >= 60:
        return None
    if not (clock := re.match(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", day.start_time)):
        raise Unfit(f"{day.start_time!r} is not a time of day")
    start, length = int(clock[1]) * 60 + int(clock[2]), int(min(day.duration.total / 60, _MINUTES_A_DAY))
    if not start and length == _MINUTES_A_DAY:
        return name[:3]
    end = (start + min(length, _MINUTES_A_DAY - 1)) % _MINUTES_A_DAY
    return f"{name[:3]} {start // 60:02}:{start % 60:02}-{end // 60:02}:{end % 60:02}"


def _headers(draft: Draft, watched: Watched, from_files: dict[str, str]) -> None:
    settings = watched.settings
    agent = settings.requests.default_ua.get("html_webdriver" if "render" in draft.settings else "html_requests")
    layers = {"User-Agent": agent} if agent else {}, settings.headers, watched.entry.headers, from_files
    merged = {name.lower(): (name, str(value)) for layer in layers for name, value in layer.items()}
    headers = {}
    for lower, (name, value) in merged.items():
        if JINJA.search(value):
            draft.hold(f"header {name}", "it is a Jinja template, which Pagehound does not fill in")
        elif lower not in _OWN_HEADERS:
            headers[name] = value
    draft.set(headers=headers)


def _proxy(draft: Draft, watched: Watched) -> None:
    """A proxy from the settings page has the key `ui-`, its position and its name."""
    requests = watched.settings.requests
    key = (watched.decider("proxy", bool(watched.entry.proxy)) or requests).proxy
    known = [proxy for proxy in requests.extra_proxies if proxy.proxy_url]
    named = next((proxy for proxy in known if re.fullmatch(rf"ui-\d+{re.escape(proxy.proxy_name)}", key)), None)
    if key == "no-proxy":
        draft.set(proxy="none")
    elif proxy := named if key else next(iter(known), None):
        draft.set(proxy=proxy.proxy_url)
    elif key:
        draft.hold(f"proxy {key}", "its address is not in the settings")


def _browser(draft: Draft, watched: Watched) -> None:
    entry = watched.entry
    backend = (watched.decider("fetch_backend", entry.fetch_backend != "system") or entry).fetch_backend
    if (watched.settings.application.fetch_backend if backend == "system" else backend) == "html_requests":
        return
    render: dict[str, Any] = {"steps": []}
    for step in entry.browser_steps:
        if step.operation == "Scroll down":
            render["scroll"] = render.get("scroll", 0) + 1
        elif action := _action(step):
            render["steps"].append(action)
        elif step.operation not in _NO_ACTION:
            why = NEVER_RUN if step.operation == "Execute JS" else "Pagehound has no such step"
            draft.hold(f"browser step {step.operation}", why)
    if entry.webdriver_js_execute_code.strip():
        draft.hold("webdriver_js_execute_code", NEVER_RUN)
    draft.set(render=render if any(render.values()) else True)


def _action(step: BrowserStep) -> dict[str, Any] | None:
    selector, value = step.selector, step.optional_value
    actions: dict[str, dict[str, Any]] = {
        "Click element": {"click": selector},
        "Click element if exists": {"click": selector, "optional": True},
        "Click element containing text": {"click": f"text={value}"},
        "Click element containing text if exists": {"click": f"text={value}", "optional": True},
        "Enter text in field": {"type": selector, "text": value},
        "Select by label": {"select": selector, "text": value},
        "<select> by option text": {"select": selector, "text": value},
        "Press Enter": {"press": "Enter"},
        "Goto URL": {"open": value},
        "Wait for text": {"wait_for": f"text={value}"},
    }
    return None if JINJA.search(selector + value) else actions.get(step.operation)
