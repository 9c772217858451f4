"""Which kind of page some bytes are."""

import re
from typing import Literal

Kind = Literal["html", "json", "xml", "feed", "pdf", "text", "binary"]

_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
_ROOT = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)*+<([\w:.-]+)", re.I | re.S)
_FEED_ROOTS = (b"rss", b"feed", b"rdf:rdf", b"atom:feed")
_MEDIA = ("image/", "audio/", "video/", "font/")


def charset_of(content_type: str | None) -> str | None:
    found = _CHARSET.search(content_type or "")
    return found[1] if found else None


def kind_of(body: bytes, content_type: str | None) -> Kind:
    """The declared type decides, except that PDFs and feeds are known by their start: servers mislabel both."""
    mime = (content_type or "").partition(";")[0].strip().lower()
    head = body[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    root = found[1].lower() if (found := _ROOT.match(head)) else b""
    if head.startswith(b"%PDF-") or (mime == "application/pdf" and not root):
        return "pdf"
    if root in _FEED_ROOTS or (mime in ("application/rss+xml", "application/atom+xml") and not root):
        return "feed"
    if mime in ("text/html", "application/xhtml+xml") or (root == b"html" and mime != "text/plain"):
        return "html"
    if mime.endswith("json"):
        return "json"
    if mime.endswith("xml"):
        return "xml"
    if mime.startswith("text/"):
        return "text"
    if mime.startswith(_MEDIA) or (b"\0" in head[:512] and not body.startswith((b"\xff\xfe", b"\xfe\xff"))):
        return "binary"
    if head.startswith((b"{", b"[")):
        return "json"
    return "xml" if head.startswith(b"<?xml") else "html"
