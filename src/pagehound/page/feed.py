"""The entries of an RSS or Atom feed, as rows."""

import io
import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_tz
from typing import Any

import turbohtml
lazy import feedparser

from pagehound.errors import PageError
from pagehound.page.text import collapse, lines_of
from pagehound.page.urls import resolve
from pagehound.page.xml import mended

COLUMNS = ("id", "title", "link", "published", "updated", "author", "text")

_ROOT = re.compile(r"(?:\s|<\?.*?\?>)*+<((?:\w+:)?(?:rss|feed|RDF))[\s/>]", re.I | re.S)
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.S)
_ENTRY = re.compile(r"<(?:item|entry)[\s>]")


def read_entries(source: str, base_url: str | None) -> list[dict[str, str | None]]:
    """A row for each entry. A feed that cannot be read whole is an error, lest its entries seem removed."""
    xml = mended(source)
    markup = _CDATA.sub("", xml)
    root = _ROOT.match(markup)
    if not root:
        raise PageError("unreadable", "the page is not an RSS or Atom feed")
    if not re.search(rf"</{root[1]}\s*>", markup):
        raise PageError("unreadable", f"the feed is cut off: it ends before </{root[1]}>")
    feed = feedparser.parse(
        io.BytesIO(xml.encode()),  # a str or bytes would be tried as a URL or a file name
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if feed.bozo and len(feed.entries) < len(_ENTRY.findall(markup)):
        raise PageError("unreadable", f"the feed is too broken to read every entry ({feed.bozo_exception})")
    # A plain dict, because feedparser's own answers for a missing `updated` with `published`, and warns.
    return [_row(dict(entry), base_url) for entry in feed.entries]


def _row(entry: dict[str, Any], base_url: str | None) -> dict[str, str | None]:
    title = _text(entry.get("title_detail"))
    link = _link(entry, base_url)
    updated = _date(entry, "updated")
    bodies = (*entry.get("content", ()), entry.get("summary_detail"))
    return {
        "id": entry.get("id") or link or title,
        "title": title,
        "link": link,
        "published": _date(entry, "published") or updated,
        "updated": updated,
        "author": collapse(entry.get("author_detail", {}).get("name") or entry.get("author", "")) or None,
        "text": next(filter(None, map(_text, bodies)), None),
    }


def _link(entry: dict[str, Any], base_url: str | None) -> str | None:
    link: str | None = entry.get("link")
    if link and link == entry.get("id") and not entry.get("links") and not link.startswith(("http", "/")):
        link = None  # feedparser takes any id for the missing link
    link = link or next((other["href"] for other in entry.get("links", ()) if other.get("href")), None)
    return link and (resolve(link, base_url) or link)


def _text(content: dict[str, Any] | None) -> str | None:
    if not content:
        return None
    value = content.get("value", "")
    if "html" in content.get("type", "html") and ("<" in value or "&" in value):
        value = lines_of(turbohtml.parse(f"<body>{value}", scripting=True, positions=False))
    return collapse(value) or None


def _date(entry: dict[str, Any], name: str) -> str | None:
    """In UTC. The mail parser knows spellings that feedparser does not, such as `13:30:33+0900`."""
    utc = entry.get(f"{name}_parsed")
    parts = (*utc, 0) if utc else parsedate_tz(entry.get(name, ""))
    if not parts:
        return None
    try:
        return (datetime(*parts[:6]).replace(tzinfo=UTC) - timedelta(seconds=parts[9] or 0)).isoformat()
    except ValueError, OverflowError:
        return None
