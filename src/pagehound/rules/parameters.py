"""The clean-up that turns a stretch of HTML source into a pattern's parameter."""

import re

import turbohtml

from pagehound.page.text import collapse

CONTROLS = "".join(map(chr, (*range(0x20), *range(0x7F, 0xA0))))

_TAG = re.compile(r"<[^>]*>")
_ENTITY = re.compile(r"&(?:([0-9]++);|#[0-9]++;?|#[xX][0-9a-fA-F]++;?|[a-zA-Z][a-zA-Z0-9]*+(?:;|(?!=)))")


def clean(source: str) -> str:
    """Drop tags, decode entities, collapse white space, and trim spaces and control characters."""
    tags_end = source.rfind(">") + 1  # past it, each `<` would be followed to the end in vain
    text = _TAG.sub("", source[:tags_end]) + source[tags_end:]
    return collapse(_ENTITY.sub(_decode, text)).strip(CONTROLS + " ")


def _decode(entity: re.Match[str]) -> str:
    decoded = turbohtml.unescape(f"&#{entity[1]};" if entity[1] else entity[0])
    # A parameter is often a URL, whose `&region` is not `®ion`.
    return decoded if len(decoded) <= 2 else entity[0]
