"""Alerts as one message that fits a service, and in which a page's text is only text."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from apprise import NotifyBase, NotifyFormat, OverflowMode
from apprise.conversion import convert_between
from apprise.utils.format import text_size
from msgspec import Struct

from pagehound.deliver.alert import Alert
from pagehound.page.text import collapse

# These render Markdown in what Apprise sends them as plain text.
_ALWAYS_MARKDOWN = frozenset(("Discord", "Guilded", "Mattermost", "Zulip", "Revolt"))
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Mentions, tags such as <!channel>, and links with a label. Mail addresses and URLs stay whole.
_ACTIVE = re.compile(
    r"@(?=everyone|here|(?:all|channel|room)\b(?!\.\w))|(?<![^\W_])(?<!/)@(?=\S)|<(?=[^\s\d=])|\](?=[(:\[])",
    re.I,
)
_MARKDOWN = re.compile(r"(https?://[^\s<>\[\]*`|~]+)|[\\*_~`|\[]|^[#>]", re.MULTILINE)
_BETWEEN_TAGS = re.compile(r"(?:^|(?<=>))[^<]+")
_LONGEST_TITLE = 200
_LEAST_SHARE = 40
_JOINT = 16  # what Apprise puts around a title that it moves into the body


class Message(Struct, frozen=True):
    title: str
    body: str
    format: NotifyFormat


def compose(service: NotifyBase, alerts: Sequence[Alert]) -> Message:
    digest = len(alerts) > 1
    title = _title(service, f"Pagehound: {len(alerts)} alerts" if digest else alerts[0].title)
    if any(alert.html for alert in alerts) and service.resolve_format("html") != NotifyFormat.TEXT:
        markup = "<hr>".join(_markup(alert, digest) for alert in alerts)
        body = _BETWEEN_TAGS.sub(lambda run: html.escape(_inert(service, html.unescape(run[0]))), markup)
        if _fits(service, message := Message(title, body, NotifyFormat.HTML)):
            return message

    def plain(text: str) -> Message:
        return Message(title, _escaped(service, _inert(service, text)) or title, NotifyFormat.TEXT)

    def sections(share: int) -> str:
        return "\n\n".join(_section(alert, share, digest) for alert in alerts)

    longest = max(len(alert.text) for alert in alerts)
    if _fits(service, message := plain(sections(longest))):
        return message
    share = _most(min(longest, service.body_maxlen), lambda size: _fits(service, plain(sections(size))))
    if share >= _LEAST_SHARE:
        return plain(sections(share))
    bare = "\n".join(["[details cut]", *(alert.title for alert in alerts)]) if digest else alerts[0].text
    size = _most(min(len(bare), service.body_maxlen), lambda size: _fits(service, plain(_cut(bare, size))))
    return plain(_cut(bare, size))


def _title(service: NotifyBase, text: str) -> str:
    text = _inert(service, collapse(text))
    room = min(_LONGEST_TITLE, service.title_maxlen or _LONGEST_TITLE, service.body_maxlen // 4 or _LONGEST_TITLE)
    size = _most(min(len(text), room), lambda size: _size(service, text[:size] + "…") <= room)
    return _escaped(service, text if _size(service, text) <= room else text[:size] + "…")


def _section(alert: Alert, share: int, titled: bool) -> str:
    text = _cut(alert.text, share)
    lines = collapse(alert.title) if titled else "", text, "" if alert.url in text else alert.url
    return "\n".join(filter(None, lines))


def _markup(alert: Alert, titled: bool) -> str:
    heading = f"<b>{html.escape(alert.title)}</b><br>" if titled else ""
    body = alert.html or html.escape(alert.text).replace("\n", "<br>")
    url = html.escape(alert.url)
    return heading + body + ("" if url in body else f"<br>{url}")


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[:size]}… [{len(text) - size:,} more characters cut]"


def _inert(service: NotifyBase, text: str) -> str:
    """A zero-width space breaks up whatever a chat service would act on."""
    text = _CONTROLS.sub("", text)
    return text if str(service.service_name) == "E-Mail" else _ACTIVE.sub("\\g<0>\u200b", text)


def _escaped(service: NotifyBase, text: str) -> str:
    if str(service.service_name) in _ALWAYS_MARKDOWN and service.resolve_format("text") == NotifyFormat.TEXT:
        return _MARKDOWN.sub(lambda found: found[1] or f"\\{found[0]}", text)
    return text


def _fits(service: NotifyBase, message: Message) -> bool:
    """Measured as the service will get it. In the modes `split` and `attach`, Apprise loses nothing."""
    if service.body_maxlen <= 0 or service.overflow_mode in (OverflowMode.SPLIT, OverflowMode.ATTACH):
        return True
    shares_room = service.title_maxlen <= 0 or service.overflow_amalgamate_title
    text = f"{message.title}{'.' * _JOINT}{message.body}" if shares_room else message.body
    if 0 < service.body_max_line_count <= text.count("\n") + shares_room:
        return False
    wanted = service.resolve_format(message.format)
    converted = convert_between(message.format, wanted, text)  # type: ignore[no-untyped-call]
    return _size(service, service.dialect_convert(converted, wanted)) <= service.body_maxlen


def _size(service: NotifyBase, text: str) -> int:
    return text_size(text, service.maxlen_in_bytes)


def _most(limit: int, fits: Callable[[int], bool]) -> int:
    """The largest size up to `limit` that fits, or 0."""
    return limit if fits(limit) else bisect_left(range(1, limit), True, key=lambda size: not fits(size))
