"""The regular expressions that users write in conditions and ignore rules."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

lazy import regex

from pagehound.errors import PageError
from pagehound.rules.regexes import compile_regex

SECONDS = 5.0
_PIECE = re.compile(r"(?:(?P<plain>[^\\.^$*+?{}\[\]()|]|\\\W)|[.^$]|\\[dswbDSWB])(?P<repeat>[*+?]*+)(?!\{)")


def line_regex(pattern: str) -> regex.Pattern[str]:
    """`^` and `$` match at each line, since a page's text has many."""
    return compile_regex(pattern, re.MULTILINE)


def needed_text(pattern: str) -> str:
    """A run of plain characters that every match holds. It may be empty."""
    runs, at = [""], 0
    while "|" not in pattern and "(?" not in pattern and (piece := _PIECE.match(pattern, at)):
        if piece["plain"] and not piece["repeat"]:
            runs[-1] += piece["plain"][-1]
        else:
            runs.append("")
        at = piece.end()
    return max(runs, key=len)


@contextmanager
def time_limit(pattern: str) -> Iterator[float]:
    """Yield the `timeout` for a search, and turn its overrun into a PageError."""
    try:
        yield SECONDS
    except TimeoutError, MemoryError:
        message = f"the regex {pattern!r} ran for more than {SECONDS:g} s; avoid nested repeats such as (a+)+"
        raise PageError("rule_timeout", message) from None
