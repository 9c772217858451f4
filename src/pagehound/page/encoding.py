"""The encoding of pages that are not HTML, in which a `<meta>` means nothing."""

import codecs
import re

import turbohtml
from turbohtml.detect import detect

from pagehound.page.kinds import Kind, utf16_of

_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)""")
_META = re.compile(rb"<meta", re.IGNORECASE)


def encoding_of(body: bytes, kind: Kind, charset: str | None) -> str:
    """A byte-order mark decides, then the HTTP charset, then an XML declaration, then the bytes."""
    if marked := "UTF-8" if body.startswith(codecs.BOM_UTF8) else utf16_of(body):
        return marked
    if kind == "json" and _is_utf8(body):  # JSON has no charset parameter, so servers add wrong ones
        return "UTF-8"
    if served := charset and _named(charset):
        return served
    declaration = _XML_DECLARATION.match(body, 0, 1024) if kind in ("xml", "feed") else None
    if declared := declaration and _named(declaration[1].decode()):
        return "UTF-8" if declared.startswith("UTF-16") else declared  # it has just been read as ASCII
    return "UTF-8" if _is_utf8(body) else detect(_META.sub(b"", body)).encoding or "UTF-8"


def decode(body: bytes, encoding: str) -> str:
    """Decode as a browser does. Importing `turbohtml.detect` has registered its decoders."""
    codec = encoding if _is_code_page(encoding) else f"whatwg-{encoding.lower()}"
    return body.decode(codec, "replace").removeprefix("\ufeff")


def _named(label: str) -> str | None:
    """The encoding with this label. Old feeds also name DOS and Mac code pages that browsers have dropped."""
    try:
        return turbohtml.parse(b"", encoding=label).encoding
    except LookupError:
        pass
    try:
        name = codecs.lookup(label).name
    except LookupError, ValueError:
        return None
    return name if _is_code_page(name) else None


def _is_code_page(name: str) -> bool:
    return name.startswith(("cp", "mac-"))


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True
