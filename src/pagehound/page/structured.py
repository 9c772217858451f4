"""The JSON-LD of a page, as sites really write it."""

import json
import math
import re
from typing import Any

from turbohtml import Document

_START = re.compile(r"\{|(?<!<!)(?<!CDATA)\[")
# A string is matched whole, so that nothing inside it is taken for a comment or a comma.
_SLIP = re.compile(r"""("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[\]}])|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\""")
_HALF_PAIR = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


def json_ld_sources(tree: Document) -> list[str]:
    return [script.text for script in tree.select('script[type*="ld+json" i]')]


def json_ld_blocks(tree: Document) -> list[Any]:
    """Each block that can be read.

    Raw line breaks in strings, needless escapes, trailing commas, comments and CDATA wrappers are let pass.
    """
    blocks = []
    for text in json_ld_sources(tree):
        if start := _START.search(text):
            text = whole_characters(text[start.start() :])
            if (block := _decode(text)) is not None or (block := _decode(_mend(text))) is not None:
                blocks.append(block)
    return blocks


def whole_characters(source: str) -> str:
    """JSON without the half of a surrogate pair that cutting a text in JavaScript leaves, which cannot be stored."""
    return _HALF_PAIR.sub(lambda found: found[1] or "\ufffd", source)


def _decode(text: str) -> Any:
    decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
    try:
        return decoder.raw_decode(text)[0]
    except ValueError, RecursionError:
        return None


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


def _mend(text: str) -> str:
    return _SLIP.sub(r"\1", _ESCAPE.sub(r"\1", text))
