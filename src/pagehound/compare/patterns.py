"""The regular expressions that users write in conditions and ignore rules."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

lazy import regex

from pagehound.errors import PageError
from pagehound.rules.regexes import compile_regex

SECONDS = 5.0


def line_regex(pattern: str) -> regex.Pattern[str]:
    """`^` and `$` match at each line, since a page's text has many."""
    return compile_regex(pattern, re.MULTILINE)


@contextmanager
def time_limit(pattern: str) -> Iterator[float]:
    """Yield the `timeout` for a search, and turn its overrun into a PageError."""
    try:
        yield SECONDS
    except TimeoutError, MemoryError:
        message = f"the regex {pattern!r} ran for more than {SECONDS:g} s; avoid nested repeats such as (a+)+"
        raise PageError("rule_timeout", message) from None
