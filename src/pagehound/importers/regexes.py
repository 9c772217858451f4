"""Rules about lines, as the regular expressions that `ignore` takes. Each function raises Unfit if there is none."""

import re

from pagehound.compare.patterns import line_regex
from pagehound.errors import ConfigError
from pagehound.importers.draft import Unfit

MAX_LENGTH = 2000
_SPACING = re.compile(r"\\[ntrAZ]|[\n\t\r\xa0]|\\?[ ]\\?[ ]|(?:\\s| )(?:\{|\\s(?![*?]))|^\^?(?:\\s|\\? )(?![*?])")
_EDGES = re.compile(r"(?<![\\\[])\^|(?<!\\)\$")
_MARKUP = re.compile(r"(?<!\?)(?<!\?P)<|&\w+;|\\[\[*|#]|#")


def literal(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def scoped(pattern: str, flags: str = "") -> str:
    """The pattern as a group that can stand inside another."""
    if len(pattern) > MAX_LENGTH or re.search(r"\(\?\w*x", f"(?{flags}){pattern}"):
        raise Unfit("the regular expression is too long, or is verbose")
    group = f"(?{flags}:{pattern})"
    try:
        line_regex(pattern)
        line_regex(group)
    except ConfigError as error:
        raise Unfit(error.message.partition("; ")[0]) from None
    return group


def portable(pattern: str, *, source: bool) -> str:
    """Refuse a pattern that leans on how the other tool lays text out: here it might never match."""
    if _SPACING.search(pattern) or (not source and (_EDGES.search(pattern) or _MARKUP.search(pattern))):
        raise Unfit("it depends on the other tool's spacing, line breaks or markup")
    return pattern


def lines_with(group: str) -> str:
    return f"^.*?{group}.*"


def lines_without(groups: list[str]) -> str:
    return f"^(?!.*?(?|{'|'.join(groups)})).+"


def all_but(groups: list[str]) -> str:
    return f"(?|{'|'.join(groups)})(*SKIP)(*FAIL)|."
