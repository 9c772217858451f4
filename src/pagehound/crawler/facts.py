"""What the built-in checks need to know of one page. This runs in a worker."""

import re
from collections.abc import Iterable

from msgspec import Struct
from turbohtml import Document
from xxhash import xxh3_64_intdigest

from pagehound.crawler.checks import Check
from pagehound.crawler.scope import key_of
from pagehound.page import Page
from pagehound.page.text import collapse, text_of
from pagehound.page.urls import resolve

_LONGEST = 1000
_FOR_ROBOTS = "meta:is([name=robots i],[name=googlebot i],[name=bingbot i])"
_NOINDEX = re.compile(r"\bnoindex\b|(?:^|,)\s*none\s*(?:,|$)", re.IGNORECASE)
_CANONICAL_HEADER = re.compile(r'<([^<>]*)>[^<,]*\brel="?canonical', re.IGNORECASE)
_INSECURE = (
    ':is(img,script,iframe,frame,audio,video,source,track,embed)[src^="http:" i],'
    ':is(img,source)[srcset^="http:" i],link[rel~=stylesheet i][href^="http:" i],object[data^="http:" i]'
)


class Facts(Struct):
    checks: int = 0
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    canonical: str | None = None
    content: int | None = None
    """A digest of the text."""


def facts_of(page: Page, headers: dict[str, str]) -> Facts:
    facts = Facts(Check.noindex.value if _NOINDEX.search(headers.get("x-robots-tag", "")) else 0)
    if page.kind != "html":
        return facts
    tree, canonicals = page.tree(), _CANONICAL_HEADER.findall(headers.get("link", ""))
    failed = _read_elements(tree, facts, canonicals) | _read_canonical(page, facts, canonicals)
    if (page.url or "").startswith("https:") and tree.select_one(_INSECURE):
        failed.add(Check.mixed_content)
    texts = {Check.missing_title: facts.title, Check.missing_description: facts.description, Check.missing_h1: facts.h1}
    failed.update(check for check, text in texts.items() if not text)
    facts.checks |= sum(failed)
    # The engine's own layout is several times quicker than `Page.text`, and as good for telling pages apart.
    if (body := tree.select_one("body")) and (text := body.to_text().encode().translate(None, b" \t\r\n")):
        facts.content = xxh3_64_intdigest(text) - 2**63
    return facts


def _read_elements(tree: Document, facts: Facts, canonicals: list[str]) -> set[Check]:
    """The engine answers a selector with one tag from an index, so several of those beat one walk of the tree."""
    headings = tree.select("h1")
    facts.h1 = _first(map(text_of, headings))
    facts.title = _first(title.text for title in tree.select("title") if not title.closest("svg"))
    facts.description = _first(_values(tree, "meta[name=description i]", "content"))
    canonicals += _values(tree, "link[rel~=canonical i]", "href")
    failures = {
        Check.multiple_h1: len(headings) > 1,
        Check.missing_alt: tree.select_one("img:not([alt])") is not None,
        Check.noindex: any(map(_NOINDEX.search, _values(tree, _FOR_ROBOTS, "content"))),
    }
    return {check for check, failed in failures.items() if failed}


def _values(tree: Document, selector: str, attribute: str) -> list[str]:
    return [element.attr(attribute) or "" for element in tree.select(selector)]


def _read_canonical(page: Page, facts: Facts, hrefs: list[str]) -> set[Check]:
    if not hrefs:
        return set()
    urls = [(resolve(href, page.base_url) or href).partition("#")[0] for href in hrefs]
    facts.canonical = urls[0]
    if len(set(urls)) > 1 or not hrefs[0].strip() or not urls[0].startswith(("http://", "https://")):
        return {Check.bad_canonical}
    return set() if key_of(urls[0]) == key_of(page.url or "") else {Check.canonical_elsewhere}


def _first(texts: Iterable[str]) -> str | None:
    return next(filter(None, (collapse(text)[:_LONGEST] for text in texts)), None)
