"""Regular expressions, under the rule's time limit."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

lazy import regex

from pagehound.errors import ConfigError, PageError
from pagehound.rules.scope import Reading, RowScope, Scope

MAX_SIZE = 200_000
_PARTS = re.compile(r"\\.|\{([\d\s]+)(?:,[\d\s]*)?\}|\[\^?(?:\\.|[^\\\n])(?:\\.|[^\\\[\]\n])*\]|.", re.DOTALL)
_PIECE = re.compile(r"(?:(?P<plain>[^\\.^$*+?{}\[\]()|]|\\\W)|[.^$]|\\[dswbDSWB])(?P<repeat>[*+?]*+)(?!\{)")


@lru_cache(maxsize=1024)
def compile_regex(expression: str, flags: int = 0) -> regex.Pattern[str]:
    if _written_out(expression) > MAX_SIZE:
        raise ConfigError(f"the regex is longer than {MAX_SIZE:,} characters with its repeats written out; use * or +")
    try:
        return regex.compile(expression, flags)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        fix = "put a backslash before any of ( ) [ ] * + ? that is meant literally"
        raise ConfigError(f'invalid regex "{expression}": {error}; {fix}') from None


def _written_out(expression: str) -> int:
    """The engine compiles a copy for each repeat that must be there, so nested counts could fill the memory."""
    starts: list[int] = []
    size = last = 0
    for part in _PARTS.finditer(expression):
        if part[0] == "(":
            starts.append(size)
        elif part[0] == ")":
            last = size - starts.pop() if starts else size
        elif part[1] or part[0] == "+":
            least = int("".join((part[1] or "1").split()).lstrip("0")[:10] or 0)
            size, last = size + last * least, last * (least + 1)
        else:
            size, last = size + 1, last if part[0].isspace() else 1
        if size > MAX_SIZE:
            break
    return size


def needed_text(pattern: str) -> str:
    """A run of plain characters that every match holds. It may be empty."""
    if "|" in pattern or "(?" in pattern:
        return ""
    runs, at = [""], 0
    while piece := _PIECE.match(pattern, at):
        if piece["plain"] and not piece["repeat"]:
            runs[-1] += piece["plain"][-1]
        else:
            runs.append("")
        at = piece.end()
    return max(runs, key=len)


class Regex:
    def __init__(self, expression: str, *, ignore_case: bool = False) -> None:
        self._compiled = compile_regex(expression, re.IGNORECASE if ignore_case else 0)
        needed = "" if ignore_case else needed_text(expression)
        self._needed = needed.encode() if needed.isascii() else b""

    def values(self, text: str, reading: Reading, limit: int | None = None) -> list[str]:
        """For each match, the first group that took part in it, or else all of it."""
        try:
            matches = islice(self._compiled.finditer(text, timeout=reading.seconds_left), limit)
            return [next((group for group in match.groups() if group is not None), match[0]) for match in matches]
        except TimeoutError, MemoryError:
            raise overrun(reading.rule, reading.spec.rule_timeout) from None

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        page = scope.reading.page
        if self._needed and not isinstance(scope, RowScope) and page.has_plain_ascii and self._needed not in page.body:
            return []  # which spares decoding the page
        return self.values(scope.html, scope.reading, limit)

    def explain(self, scope: Scope) -> str:
        if self.values(scope.reading.flat_text, scope.reading, 1):
            return "the regex matches the page's text, but it runs on the HTML: allow for tags and entities"
        return "the regex matches nowhere in the HTML"


def overrun(rule: str, limit: float) -> PageError:
    fix = "simplify it, or raise the template's `rule_timeout`"
    return PageError("rule_timeout", f"the rule `{rule}` ran for more than {limit:g} s and was stopped; {fix}")
