"""Atom feeds of changes. Each new row is an entry of its own, so any list page becomes a feed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import msgspec
import xxhash
from starlette.responses import Response

from pagehound.compare.describe import brief, shown
from pagehound.record import Row, is_empty
from pagehound.store.browsing import Window
from pagehound.watch import browsing
from pagehound.watch.browsing import Logged
from pagehound.web.keys import Keys
from pagehound.web.routing import Call, Routes, link

route = Routes("/feeds")

_CHECKS = Window(100)
_MAX_ENTRIES = 1000
"""Whole checks are left out beyond it. The newest is always there, however many rows it brought."""
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_WEB_ADDRESS = re.compile(r"https?://\S+")


class Entry(NamedTuple):
    part: str
    """Tells it from the other entries of its check."""
    title: str
    url: str
    html: str


def feed_link(keys: Keys, *, watch: str | None = None, tag: str | None = None) -> str:
    kind, name = ("watches", watch) if watch is not None else ("tags", tag)
    if name is None:
        return link("/feeds/changes.atom", token=keys.feed("/feeds/changes.atom"))
    return link(f"/feeds/{kind}/{{}}.atom", name, token=keys.feed(f"/feeds/{kind}/{name}.atom"))


@route("GET", "/changes.atom")
def all_changes(call: Call) -> Response:
    return _feed(call, "Pagehound", browsing.log(call.service.database, _CHECKS))


@route("GET", "/tags/{tag}.atom")
def tag_changes(call: Call, tag: str) -> Response:
    return _feed(call, f"{tag} (Pagehound)", browsing.log(call.service.database, _CHECKS, tag=tag))


@route("GET", "/watches/{name}.atom")
def watch_changes(call: Call, name: str) -> Response:
    """It starts with the rows of the baseline."""
    call.service.need_watch(name, removed=True)
    log = browsing.log(call.service.database, _CHECKS, watch=name, firsts=True)
    return _feed(call, name, [browsing.with_first_rows(call.service.database, logged) for logged in log])


def _feed(call: Call, title: str, log: list[Logged]) -> Response:
    home = str(call.request.base_url).rstrip("/")
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = log[0].time if log else datetime.fromtimestamp(0, UTC)
    _add(feed, id=_urn(call.service.keys.cookie, call.request.scope["path"]), title=title, updated=updated.isoformat())
    _add(SubElement(feed, "author"), name="Pagehound")
    SubElement(feed, "link", rel="self", href=home + call.link())
    SubElement(feed, "link", href=home + "/changes")
    for logged in log:
        entries = list(_entries(logged))
        if logged is not log[0] and len(feed) + len(entries) > _MAX_ENTRIES:
            break
        for entry in entries:
            element, time = SubElement(feed, "entry"), logged.time.isoformat()
            _add(element, id=_urn(logged.id, time, entry.part), title=entry.title, updated=time)
            SubElement(element, "category", term=_text(logged.watch))
            address = entry.url or home + link("/watches/{}", logged.watch, new=logged.version)
            SubElement(element, "link", href=_text(address))
            SubElement(element, "content", type="html").text = _text(entry.html)
    body = tostring(feed, "utf-8", xml_declaration=True)
    etag = f'"{xxhash.xxh3_64_hexdigest(body)}"'
    if call.request.headers.get("if-none-match") == etag:
        return Response(status_code=304, headers={"ETag": etag})
    return Response(body, media_type="application/atom+xml", headers={"ETag": etag})


def _entries(logged: Logged) -> Iterator[Entry]:
    rows = [change for change in logged.changes if change.kind == "added" and change.group and not change.field]
    for number, change in enumerate(rows):
        yield _row_entry(str(number), change.new, change.url or logged.url)
    if not rows or len(rows) < len(logged.changes):
        lines = (logged.message or logged.outcome).splitlines() or [""]
        told = next((line for line in lines if ": + " not in line), lines[0])
        title = f"{logged.watch} is failing" if logged.error else f"{logged.watch}: {brief(told)}"
        yield Entry("", title, "", "<br>".join(map(escape, lines)))


def _row_entry(part: str, row: Row, page: str) -> Entry:
    cells = {name: shown(value) for name, value in row.items() if not is_empty(value)}
    links = {name: text for name, text in cells.items() if _WEB_ADDRESS.fullmatch(text)}
    words = {name: text for name, text in cells.items() if name not in links}
    titles = [words[name] for name in ("title", "name", "subject", "headline", "text") if name in words]
    title = next(iter(titles), None) or max(words.values() or links.values(), key=len, default="New row")
    url = links.get("link") or links.get("url") or next(iter(links.values()), page)
    html = "".join(f"<p><b>{escape(name)}:</b> {escape(text)}</p>" for name, text in cells.items())
    return Entry(part, brief(title), url, html)


def _add(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = _text(text)


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _urn(*parts: object) -> str:
    return f"urn:pagehound:{xxhash.xxh3_128_hexdigest(msgspec.json.encode(parts))}"
