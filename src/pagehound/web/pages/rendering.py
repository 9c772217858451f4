"""Jinja templates, and their filters."""

import re
from datetime import UTC, datetime
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from pagehound.config.yamlfile import to_yaml
from pagehound.watch.masks import shown_url
from pagehound.web.feeds import feed_link
from pagehound.web.pages.wording import amount, differing, marked, sentence, written
from pagehound.web.routing import Call, link

_UNITS = (("year", 31_536_000), ("month", 2_592_000), ("day", 86_400), ("hour", 3600), ("minute", 60))


def render(call: Call, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    keys = call.service.keys
    shared = {
        "here": call.link,
        "path": call.request.scope["path"],
        "csrf": keys.csrf,
        "feed": partial(feed_link, keys),
    }
    return HTMLResponse(_environment().get_template(template).render(shared | values), status)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pagehound.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["link"] = link
    environment.policies["json.dumps_kwargs"] = {}  # the order of rules is the order of columns
    environment.filters |= {
        "ago": _ago,
        "count": _count,
        "differing": differing,
        "marked": marked,
        "moment": _moment,
        "number": amount,
        "sentence": sentence,
        "short_url": _short_url,
        "shown_url": shown_url,
        "span": _span,
        "value": written,
        "yaml": to_yaml,
    }
    environment.tests["list"] = lambda value: isinstance(value, list)
    environment.tests["web_address"] = lambda text: isinstance(text, str) and bool(re.match(r"https?://\S+$", text))
    return environment


def _time(moment: datetime | float) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.fromtimestamp(int(moment), UTC)


def _ago(given: datetime | float) -> Markup:
    moment = _time(given)
    seconds = (datetime.now(UTC) - moment).total_seconds()
    span = _span(abs(seconds)) if abs(seconds) >= 60 else None
    words = (f"{span} ago" if span else "just now") if seconds >= 0 else f"in {span or 'a moment'}"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(moment.isoformat(), _moment(moment), words)


def _span(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= size), ("second", 1))
    return _count(int(seconds // size), unit)


def _moment(given: datetime | float) -> str:
    """In the server's zone, as the command line writes times."""
    moment = _time(given).astimezone()
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _short_url(url: str) -> str:
    return re.sub(r"^https?://(www\.)?", "", shown_url(url)).removesuffix("/")
