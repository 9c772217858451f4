"""The regular expressions that users write in conditions and ignore rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from pagehound.errors import ConfigError, PageError

if TYPE_CHECKING:
    import regex

SECONDS = 5.0


@lru_cache(maxsize=1024)
def compile_regex(pattern: str) -> "regex.Pattern[str]":
    """`^` and `$` match at each line, since a page's text has many."""
    import regex

    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        fix = "put a backslash before a literal ( ) [ ] * + or ?"
        raise ConfigError(f"not a valid regular expression ({error}); {fix}") from None


@contextmanager
def time_limit(pattern: str) -> Iterator[float]:
    """Yield the `timeout` for a search, and turn its overrun into a PageError."""
    try:
        yield SECONDS
    except (TimeoutError, MemoryError):
        message = f"the regex {pattern!r} ran for more than {SECONDS:g} s; avoid nested repeats such as (a+)+"
        raise PageError("rule_timeout", message) from None
