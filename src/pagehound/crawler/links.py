"""The links of a page that a crawl follows. This runs in a worker."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Self, cast

from msgspec import Struct
from turbohtml import Document

from pagehound.crawler.scope import host_of, key_of
from pagehound.crawler.traps import MAX_URL_LENGTH
from pagehound.page import Page
from pagehound.page.urls import as_sent, resolve
from pagehound.rules.join import next_url
from pagehound.rules.scope import Progress

_RELATIONS = frozenset(("canonical", "next", "prev"))
_PLAIN_HOST = re.compile(r"(?:https?:)?//([a-z][a-z0-9.-]*)(?:/|$)").match
_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE).match


class LinkRule(Struct, frozen=True):
    """Which links count: those to `hosts`, or to any host if that is None; with `next`, only that one."""

    hosts: tuple[str, ...] | None
    next: str | None = None


class Links(Struct, frozen=True):
    """Distinct URLs in the page's order, packed so that they are cheap to send, store and look through.

    A malformed link is there as it was written.
    """

    lines: str = ""
    packed_keys: bytes = b""

    @classmethod
    def of(cls, urls: Iterable[str]) -> Self:
        return cls._packed((key_of(url), url) for url in urls)

    @classmethod
    def _packed(cls, pairs: Iterable[tuple[int, str]]) -> Self:
        urls: dict[int, str] = {}
        for key, url in pairs:
            urls.setdefault(key, url)
        return cls("\n".join(urls.values()), array("q", urls).tobytes())

    @property
    def urls(self) -> list[str]:
        return self.lines.split("\n") if self.packed_keys else []

    @property
    def keys(self) -> "array[int]":
        return array("q", self.packed_keys)


def links_of(page: Page, rule: LinkRule, progress: Progress | None = None) -> Links:
    """Raises PageError if `rule.next` cannot be run."""
    base, hosts = page.base_url or "", rule.hosts
    if rule.next:
        hrefs = list(filter(None, [next_url(page, rule.next, progress)]))
    elif page.kind == "html" and hosts != ():
        hrefs = _hrefs(page.tree())
        if not hrefs and next(page.tree().iter_elements("noscript"), None):  # some forums keep everything in there
            hrefs = _hrefs(page.tree(noscript=True))
    else:
        return Links()
    root, folder = resolve("/", base) or base, resolve(".", base) or base
    found = []
    for href in dict.fromkeys([href.partition("#")[0] for href in hrefs]):
        if not href.isascii():
            href = as_sent(href, page.encoding)
        # The less of the base that a link needs, the more pages share its entry in the cache.
        if href.startswith(("/", "http://", "https://")):
            link = _link(href, root, hosts)
        else:
            in_folder = (href[:1].isalnum() or href[:1] == ".") and ":" not in href
            link = _link(href, folder if in_folder else base, hosts)
        if link:
            found.append(link)
    return Links._packed(found)


def _hrefs(tree: Document) -> list[str]:
    hrefs = cast(list[str], tree.xpath("//a/@href"))
    for element in tree.iter_elements(("area", "frame", "iframe", "link", "meta")):
        tag, href = element.tag, None
        if tag == "meta":
            if (element.attr("http-equiv") or "").lower() == "refresh" and (refresh := tree.meta_refresh()):
                href = refresh[1]
        elif tag != "link" or not _RELATIONS.isdisjoint((element.attr("rel") or "").lower().split()):
            href = element.attr("src" if "frame" in tag else "href")
        if href:
            hrefs.append(href)
    return hrefs


@lru_cache(maxsize=16_384)
def _link(href: str, base: str, hosts: tuple[str, ...] | None) -> tuple[int, str] | None:
    """The key and URL of a link that counts."""
    if hosts and (plain := _PLAIN_HOST(href)) and plain[1] not in hosts:
        return None
    url = resolve(href, base)
    if url is None:
        written = " ".join(href.split())[:MAX_URL_LENGTH]
        return None if _OTHER_SCHEME(href) or not written else (key_of(written), written)
    if not url.startswith(("http://", "https://")):
        return None
    login, at, host = host_of(url).rpartition("@")
    url = url.replace(login + at, "", 1).partition("#")[0]
    return (key_of(url), url) if hosts is None or host in hosts else None
