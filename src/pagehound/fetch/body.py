"""Reading a response's body within the size limit."""

import zlib

import wreq

from pagehound.errors import PageError

_GZIP = 16 + zlib.MAX_WBITS


def is_page(content_type: str | None) -> bool:
    mime = (content_type or "text/html").partition(";")[0].strip().lower()
    return mime.startswith("text/") or (mime.endswith(("/xml", "+xml", "json")) and "image/" not in mime)


async def read_body(reply: wreq.Response, encoding: str, limit: int) -> bytes:
    """`encoding` is what wreq left undone: it knows only a lone `gzip`, `br` or `zstd` in lower case."""
    length = reply.content_length
    if length is not None and length > limit:
        raise too_large(limit)
    body = await _read_stream(reply, limit) if length is None else bytes(await reply.bytes())
    for name in reversed(encoding.lower().replace(",", " ").split()) if body else ():
        if name in ("gzip", "x-gzip", "deflate"):
            body = _inflate(body, _window(body) if name == "deflate" else _GZIP, limit)
        elif name in ("br", "zstd", "compress"):
            raise PageError("protocol", f"the site compressed the page as {encoding!r}, which cannot be read")
    return body


def too_large(limit: int) -> PageError:
    size = f"{limit / 1_000_000:g} MB" if limit >= 1_000_000 else f"{limit:,} bytes"
    return PageError("too_large", f"the page is larger than {size}; raise `max_bytes` if that is expected")


async def _read_stream(reply: wreq.Response, limit: int) -> bytes:
    body = bytearray()
    async for chunk in reply.stream():
        if isinstance(chunk, memoryview):
            if len(body) + len(chunk) > limit:
                raise too_large(limit)
            body += chunk
    return bytes(body)


def _window(data: bytes) -> int:
    """Servers send `deflate` both with zlib's header (RFC 1950) and without."""
    has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    return zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS


def _inflate(data: bytes, window: int, limit: int) -> bytes:
    damaged = PageError("protocol", "the compressed page is damaged or cut short; the fault is the site's")
    inflater = zlib.decompressobj(window)
    try:
        body = inflater.decompress(data, limit + 1)
    except zlib.error:
        raise damaged from None
    if len(body) > limit:
        raise too_large(limit)
    if not inflater.eof:
        raise damaged
    return body
