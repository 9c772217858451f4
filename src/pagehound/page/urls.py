"""URLs as a browser reads them."""

from urllib.parse import quote

import ada_url

_ASCII = bytes(range(128))


def as_sent(href: str, encoding: str) -> str:
    """A browser sends a link's query in the encoding of its page."""
    path, mark, query = href.partition("?")
    if query.isascii() or "#" in path or encoding.upper().startswith("UTF"):
        return href
    try:
        return path + mark + quote(query.encode(encoding), safe=_ASCII)
    except LookupError, UnicodeEncodeError:
        return href


def resolve(href: str, base: str | None) -> str | None:
    """The absolute form of a link, or None if it has none."""
    try:
        return ada_url.join_url(base, href) if base and "://" in base else ada_url.normalize_url(href)
    except ValueError:
        return None
