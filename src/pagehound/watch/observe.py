"""The part of a check that runs in a worker: from a response to a record, or to the news that nothing differs."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
import xxhash
from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch.messages import Response
from pagehound.page import Page
from pagehound.page.structured import json_ld_sources
from pagehound.pipeline.job import page_of
from pagehound.record import Record, is_empty
from pagehound.rules.join import join, next_url
from pagehound.rules.scope import Progress
from pagehound.rules.template import Past, Template
from pagehound.watch.challenge import challenge_in
from pagehound.watch.state import KeptPage


class Probe(Struct):
    """What the worker needs to know. An empty digest rules out the shortcut that it stands for."""

    template: Template
    save_templates: Sequence[Template]
    zone: datetime
    """Any time in the watch's zone."""
    past: Past
    has_text: bool
    body: str = ""
    record: str = ""
    content: str = ""
    next: str | None = None


class Detail(Struct):
    pages: list[KeptPage]
    record: Record
    save_records: list[Record]
    fetched: datetime


class Observation(Struct):
    status: int
    headers: dict[str, str]
    session: bytes | None
    public: bool
    body: str = ""
    record: str = ""
    """Empty if the page was not read, as its bytes are the same."""
    content: str = ""
    has_text: bool = False
    detail: Detail | None = None
    """None if the record and the content are the same."""
    next_url: str | None = None


def observe(response: Response, probe: Probe, progress: Progress) -> Observation:
    if response.status == 304 and probe.body:
        return unread(response, probe)
    return observe_page(page_of(response), response, probe, progress)


def unread(response: Response, probe: Probe) -> Observation:
    return Observation(response.status, response.headers, response.session, response.public, probe.body)


def observe_page(page: Page, response: Response, probe: Probe, progress: Progress) -> Observation:
    seen = unread(response, probe)
    seen.body = body_digest(page)
    if seen.body != probe.body:
        _read(page, probe, seen, progress)
    return seen


def body_digest(page: Page) -> str:
    digest = xxhash.xxh3_128(page.body)
    digest.update(f"{page.url} {page.content_type}".encode("utf-8", "replace"))
    return digest.hexdigest()


def _read(page: Page, probe: Probe, seen: Observation, progress: Progress) -> None:
    template, now = probe.template, datetime.now(probe.zone.tzinfo)
    if not page.body.strip():
        raise PageError("blank", "the site sent an empty page", page.status)
    if probe.next:
        seen.next_url = next_url(page, probe.next, progress)
    json_ld = json_ld_sources(page.tree()) if page.kind == "html" else []
    if template.is_plain:  # no rule needs the tree
        _visible_text(page, template)
    record = template.extract(page, now=now, past=probe.past, progress=progress)
    record.raise_error()
    progress(None, 0)
    text = _visible_text(page, template)
    if challenge := challenge_in(page, seen.headers, text):
        raise PageError("challenge", f"the site sent a bot challenge ({challenge}) in place of the page", page.status)
    seen.has_text = page.kind not in ("html", "text") or bool(text or page.text())
    if not seen.has_text and (probe.has_text or _found_nothing(record, template)):
        advice = "; if a script builds it, set `render: true`" if b"<script" in page.body else ""
        raise PageError("blank", f"the page has no visible text{advice}", page.status)
    seen.record = record_digest(record)
    seen.content = xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode([text, json_ld]))
    if (seen.record, seen.content) != (probe.record, probe.content):
        template.explain(page, record, now=now, progress=progress)
        saves = [each.extract(page, now=now, past=probe.past, progress=progress) for each in probe.save_templates]
        seen.detail = Detail([KeptPage(page.url, page.status, page.content_type, page.body)], record, saves, now)


def record_digest(record: Record) -> str:
    """The same for two records between which a watch can see no difference."""
    matches = {name: search and search.match for name, search in record.searches.items()}
    values = {name: value for name, value in record.fields.items() if value is not record.text or value is None}
    parts = (
        msgspec.json.encode([values | record.groups | record.identity, matches]),
        msgspec.msgpack.encode(record.text),
    )
    return xxhash.xxh3_128_hexdigest(b"".join(parts))


def replay(pages: Sequence[KeptPage], template: Template, now: datetime, progress: Progress | None) -> Record:
    """Run rules over a kept version."""
    records = [template.extract(page.open(), now=now, past=Past(), explain=True, progress=progress) for page in pages]
    return join(records, template)


def _visible_text(page: Page, template: Template) -> str:
    """Comes after all else that needs the tree of an unchanged page."""
    try:
        return page.text(noscript=template.spec.noscript, remove=", ".join(template.spec.remove), last_use=True)
    except PageError:  # a regex can still read malformed JSON or XML
        return page.source


def _found_nothing(record: Record, template: Template) -> bool:
    values = (record.value(name) for name in template.rules)
    return all(map(is_empty, values)) and not any(search and search.count for search in record.searches.values())
