"""Which kind of page some bytes are."""

import re
from typing import Literal

Kind = Literal["html", "json", "xml", "feed", "pdf", "text", "binary"]

_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
_ROOT = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<([\w:.-]+)", re.I | re.S)
# Other XML has these roots too, so it takes a second sign to be a feed.
_FEED_SIGNS = {
    b"rss": re.compile(rb"<rss", re.I),
    b"feed": re.compile(rb"w3\.org/2005/Atom|purl\.org/atom|<entry[\s>]"),
    b"rdf": re.compile(rb"purl\.org/rss/1\.0|netscape\.com/rdf|<channel[\s>]"),
}
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_JSON_FEED = re.compile(rb'"https?:[\\/]+jsonfeed\.org[\\/]+version')
_MEDIA = ("image/", "audio/", "video/", "font/")


def charset_of(content_type: str | None) -> str | None:
    found = _CHARSET.search(content_type or "")
    return found[1] if found else None


def utf16_of(body: bytes) -> str | None:
    """Which UTF-16 a byte-order mark or the start of an XML declaration shows, if any."""
    if body.startswith((b"\xff\xfe", b"<\0?\0")):
        return "UTF-16LE"
    return "UTF-16BE" if body.startswith((b"\xfe\xff", b"\0<\0?")) else None


def _head(body: bytes) -> bytes:
    head = body[:8192]
    if utf16 := utf16_of(head):
        head = head.decode(utf16, "replace").encode()
    return head.removeprefix(b"\xef\xbb\xbf").lstrip()


def kind_of(body: bytes, content_type: str | None) -> Kind:
    """The declared type decides, but PDFs and feeds are known by their start: servers mislabel both."""
    mime = (content_type or "").partition(";")[0].strip().lower()
    head = _head(body)
    root = found[1].lower() if (found := _ROOT.match(head)) else b""
    if head.startswith(b"%PDF-") or (mime == "application/pdf" and not root):
        return "pdf"
    if head.startswith(b"{") and (mime in _FEED_TYPES or _JSON_FEED.search(head)):
        return "json"
    sign = _FEED_SIGNS.get(root.rpartition(b":")[2])
    if (sign and sign.search(head)) or (mime in _FEED_TYPES and not root):
        return "feed"
    if mime in ("text/html", "application/xhtml+xml") or (root == b"html" and mime != "text/plain"):
        return "html"
    if mime.endswith("json"):
        return "json"
    if mime.endswith("xml"):
        return "xml"
    if mime.startswith("text/"):
        return "text"
    if mime.startswith(_MEDIA) or b"\0" in head[:512]:
        return "binary"
    if head.startswith((b"{", b"[")):
        return "json"
    return "xml" if head.startswith(b"<?xml") else "html"
