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
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_ld_blocks(tree: Document) -> list[Any]:
    """Each block that can be read.

    Raw line breaks in strings, needless escapes, trailing commas, comments and CDATA wrappers are let pass.
    """
    blocks = []
    for script in tree.select('script[type*="ld+json" i]'):
        text = script.text
        if start := _START.search(text):
            text = text[start.start() :]
            if (block := _decode(text)) is not None or (block := _decode(_mend(text))) is not None:
                blocks.append(block)
    return blocks


def _decode(text: str) -> Any:
    decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
    try:
        block, end = decoder.raw_decode(text)
        if _SURROGATE.search(text, 0, end):  # half a pair could not be stored or printed
            return json.loads(json.dumps(block, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return block


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


def _mend(text: str) -> str:
    return _SLIP.sub(r"\1", _ESCAPE.sub(r"\1", text))
