"""Reading a sitemap: XML, an index, a feed or plain text, gzipped or not. This runs in a worker."""

import gzip
import io
import zlib
from collections.abc import Iterable

from msgspec import Struct
from turbohtml import Element

from pagehound.crawler.links import Links
from pagehound.errors import PageError
from pagehound.fetch.messages import Response
from pagehound.fetch.target import parse_target
from pagehound.page import Page
from pagehound.page.urls import resolve
from pagehound.pipeline.job import page_of
from pagehound.rules.scope import Progress

MAX_BYTES = 52_428_800
"""The limit of the sitemap protocol."""


class Sitemap(Struct):
    pages: Links = Links()
    sitemaps: Links = Links()
    public: bool = False


def read_sitemap(response: Response, guessed: bool, progress: Progress) -> Sitemap:
    """Where the URL was only `guessed`, any answer but a sitemap means that the site has none."""
    if guessed and response.status >= 300:
        return Sitemap()
    body = _unpacked(page_of(response).body)
    page = Page(body, response.url)  # servers label sitemaps in every way, so the bytes decide
    is_text = body.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] != b"<" and page.kind != "xml"
    if is_text:
        lines = Page(body, content_type="text/plain").source.split()
        sitemap = Sitemap(_links((line for line in lines if line.lower().startswith("http")), response.url))
    elif page.kind == "feed":
        sitemap = Sitemap(_links((entry["link"] or "" for entry in page.entries), response.url))
    elif b"urlset" in body[:8192] or b"sitemapindex" in body[:8192] or page.kind == "xml":
        sitemap = _from_xml(Page(body, response.url, "application/xml"))
    elif guessed:
        return Sitemap()
    else:
        raise PageError("unreadable", "it is a web page")
    if is_text and not sitemap.pages.lines and not guessed:
        raise PageError("unreadable", "it is neither XML nor a list of URLs")
    sitemap.public = response.public
    return sitemap


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
    except OSError, EOFError, zlib.error:
        raise PageError("unreadable", "the gzip file is damaged or cut short") from None
    if len(body) > MAX_BYTES:
        raise PageError("too_large", "it unpacks to more than the 50 MB that a sitemap may have")
    return body


def _from_xml(page: Page) -> Sitemap:
    root = page.tree().root
    if root is None or _name(root) not in ("urlset", "sitemapindex"):
        raise PageError("unreadable", "the XML has no <urlset> or <sitemapindex>")
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    for item in _children(root):
        if (urls := found.get(_name(item))) is not None:
            children = _children(item)
            urls += [child.text for child in children if _name(child) == "loc"] if children else [item.text]
    return Sitemap(_links(found["url"], page.url), _links(found["sitemap"], page.url))


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def _name(element: Element) -> str:
    return element.tag.rpartition(":")[2].lower()


def _links(hrefs: Iterable[str], base: str | None) -> Links:
    targets = (parse_target(resolve(href, base) or "") for href in map(str.strip, hrefs) if href)
    return Links.of(target.url.partition("#")[0] for target in targets if target)
