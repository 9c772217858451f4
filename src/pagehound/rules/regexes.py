"""Regular expressions, under the rule's time limit."""

from itertools import islice
from typing import Any

from pagehound.errors import ConfigError, PageError
from pagehound.rules.scope import Reading, Scope


class Regex:
    def __init__(self, expression: str, *, ignore_case: bool = False) -> None:
        import regex

        try:
            self._compiled = regex.compile(expression, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            fix = "put a backslash before any of ( ) [ ] * + ? that is meant literally"
            raise ConfigError(f'invalid regex "{expression}": {error}; {fix}') from None

    def values(self, text: str, reading: Reading, limit: int | None = None) -> list[str]:
        """For each match, the first group that took part in it, or else all of it."""
        try:
            matches = islice(self._compiled.finditer(text, timeout=reading.seconds_left), limit)
            return [next((group for group in match.groups() if group is not None), match[0]) for match in matches]
        except (TimeoutError, MemoryError):
            raise overrun(reading.rule, reading.spec.rule_timeout) from None

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        return self.values(scope.html, scope.reading, limit)

    def explain(self, scope: Scope) -> str:
        if self.values(scope.reading.flat_text, scope.reading, 1):
            return "the regex matches the page's text, but it runs on the HTML: allow for tags and entities"
        return "the regex matches nowhere in the HTML"


def overrun(rule: str, limit: float) -> PageError:
    fix = "simplify it, or raise the template's `rule_timeout`"
    return PageError("rule_timeout", f"the rule `{rule}` ran for more than {limit:g} s and was stopped; {fix}")
