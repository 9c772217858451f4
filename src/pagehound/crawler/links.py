"""The links of a page that a crawl follows. This runs in a worker."""

import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from msgspec import Struct
from turbohtml import Document

from pagehound.crawler.scope import host_of, key_of
from pagehound.crawler.traps import MAX_URL_LENGTH
from pagehound.page import Page
from pagehound.page.urls import as_sent, resolve
from pagehound.rules.join import next_url
from pagehound.rules.scope import Progress

_Link = tuple[int, str]

_CACHED = 16_384
_OTHER_LINKS = (
    ("link:is([rel~=canonical i],[rel~=next i],[rel~=prev i])", "href"),
    *(("area", "href"), ("frame", "src"), ("iframe", "src")),
)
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
    def _packed(cls, pairs: Iterable[_Link]) -> Self:
        urls: dict[int, str] = {}
        for key, url in pairs:
            urls.setdefault(key, url)
        return cls("\n".join(urls.values()), array("q", urls).tobytes())

    @property
    def urls(self) -> list[str]:
        return self.lines.split("\n") if self.packed_keys else []

    @property
    def keys(self) -> array[int]:
        return array("q", self.packed_keys)


def links_of(page: Page, rule: LinkRule, progress: Progress | None = None) -> Links:
    """Raises PageError if `rule.next` cannot be run."""
    base, hosts = page.base_url or "", rule.hosts
    if rule.next:
        hrefs = list(filter(None, [next_url(page, rule.next, progress)]))
    elif page.kind == "html" and hosts != ():
        hrefs = _hrefs(page.tree())
        if not hrefs and page.tree().select_one("noscript"):  # some forums keep everything in there
            hrefs = _hrefs(page.tree(noscript=True))
    else:
        return Links()
    root, folder = resolve("/", base) or base, resolve(".", base) or base
    known = _known_links(root, hosts)

    def unknown(href: str) -> _Link | None:
        """The less of the base that a link needs, the more pages share its entry in a cache."""
        rooted = href.startswith(("/", "http://", "https://"))
        if rooted and href.isascii():
            return known[href] if href in known else known.setdefault(href, _link(href, root, hosts))
        in_folder = (href[:1].isalnum() or href[:1] == ".") and ":" not in href
        return _cached_link(as_sent(href, page.encoding), root if rooted else folder if in_folder else base, hosts)

    if len(known) > _CACHED:
        known.clear()
    distinct = dict.fromkeys([href.partition("#")[0] if "#" in href else href for href in hrefs])
    return Links._packed([link for href in distinct if (link := known.get(href) or unknown(href))])


@lru_cache(maxsize=4)
def _known_links(root: str, hosts: tuple[str, ...] | None) -> dict[str, _Link | None]:
    """The links that are the same on every page of a site."""
    return {}


def _hrefs(tree: Document) -> list[str]:
    """A selector with one tag is answered from an index."""
    hrefs = [href for link in tree.select("a") if (href := link.attr("href")) is not None]
    for selector, attribute in _OTHER_LINKS:
        hrefs += filter(None, [element.attr(attribute) for element in tree.select(selector)])
    if tree.select_one("meta[http-equiv=refresh i]") and (refresh := tree.meta_refresh()) and refresh[1]:
        hrefs.append(refresh[1])
    return hrefs


def _link(href: str, base: str, hosts: tuple[str, ...] | None) -> _Link | None:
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


_cached_link = lru_cache(maxsize=_CACHED)(_link)
