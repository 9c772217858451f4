"""Search patterns: literal text with `{*}`, `{%}` and `{%,N}`.

A pattern is a row of steps. Each step looks for the first occurrence of its text after the step before, and
no step is ever taken back. That is why matching is linear in the page.
"""

import re
from collections.abc import Iterator
from itertools import islice

import msgspec

from pagehound.errors import ConfigError
from pagehound.page.text import collapse
from pagehound.rules.macros import Times, date_macros, expand_dates
from pagehound.rules.parameters import clean

_SKIP, _KEEP = "{*}", "{%}"
_OPENING = re.compile(r"\{[*%]")
_MACRO = re.compile(r"\{\*\}|\{%\}|\{%,0*[1-9][0-9]{0,8}\}")
_WILDCARDS = re.compile(r"(\{[*%]\}(?:\s*\{[*%]\})*)")
_COUNTED = re.compile(r"\{%,([0-9]+)\}")
_OUTER_BREAKS = re.compile(r"\A\s*\n\s*|\s*\n\s*\Z")
_QUOTED = 60


class _Step(msgspec.Struct, frozen=True):
    """Wildcards, then the text that ends them. The first step may lack the one, and the last the other."""

    keeps: tuple[int, ...]  # for each run of wildcards between white space, how many are {%}
    text: str
    position: int

    def expression(self, times: Times, before_wildcard: bool) -> re.Pattern[str]:
        text = self.text.lstrip() if self.keeps else self.text
        start = r"(?!\s)" if text != self.text and _COUNTED.match(text) else ""
        end = r"\s*+" if before_wildcard and text != text.rstrip() else ""
        body = _expression(text.rstrip() if before_wildcard else text, times)
        return re.compile(start + body + end, re.IGNORECASE | re.DOTALL)

    def kept(self, html: str, start: int, end: int) -> list[str]:
        """What the wildcards keep of the text that they passed. `{%} {%}` divides it at white space."""
        if not any(self.keeps):
            return []
        words = html[start:end].split(maxsplit=len(self.keeps) - 1)
        words += [""] * (len(self.keeps) - len(words))
        return [word if nth == 0 else "" for word, keeps in zip(words, self.keeps, strict=True) for nth in range(keeps)]


class Pattern:
    """A checked pattern. `parameters` counts what it keeps, and `dated` says that it holds a date macro."""

    def __init__(self, source: str) -> None:
        _check(source)
        self.source = source
        self._steps = list(_steps(source))
        self.parameters = source.count("{%")
        self._dates = list(dict.fromkeys(name for step in self._steps for name in date_macros(step.text)))
        self.dated = bool(self._dates)
        self._compiled: tuple[Times, list[re.Pattern[str]]] | None = None

    def find(self, html: str, times: Times, limit: int | None = None) -> list[list[str]]:
        """The cleaned parameters of each occurrence. Occurrences do not overlap."""
        return list(islice(self._occurrences(html, times), limit))

    def explain(self, html: str, times: Times) -> str:
        """How far the pattern gets on this page, and what its date macros became."""
        ends = [end for end, _ in self._walk(html, 0, self._expressions(times))]
        report = "the pattern matches" if len(ends) == len(self._steps) else self._failure(html, times, ends)
        dates = ", ".join(f"{macro} became {expand_dates(macro, times)}" for macro in self._dates)
        return f"{report} ({dates}; write %% for a percent sign)" if dates else report

    def _failure(self, html: str, times: Times, ends: list[int]) -> str:
        step = self._steps[len(ends)]
        wanted = _quote(expand_dates(step.text, times))
        if ends:
            line = html.count("\n", 0, ends[-1]) + 1
            report = (
                f"the pattern matched up to its character {step.position}, on line {line} of the page, "
                f"but no {wanted} follows; the page goes on {_quote(html[ends[-1] :])}"
            )
        else:
            report = f"the pattern's start, {wanted}, is not in the page"
        nearest = _longest_start(step.text.strip(), html, ends[-1] if ends else 0, times)
        return f"{report}; the nearest text is {_quote(html[nearest.start() :])}" if nearest else report

    def _occurrences(self, html: str, times: Times) -> Iterator[list[str]]:
        expressions = self._expressions(times)
        start = 0
        while len(found := list(self._walk(html, start, expressions))) == len(self._steps):
            yield [clean(parameter) for _, parameters in found for parameter in parameters]
            start = found[-1][0]
            if start == len(html):
                return

    def _walk(self, html: str, start: int, expressions: list[re.Pattern[str]]) -> Iterator[tuple[int, list[str]]]:
        """Where each step ends and what it keeps, until one fails."""
        for step, expression in zip(self._steps, expressions, strict=True):
            if not step.text.strip():
                yield len(html), step.kept(html, start, len(html))
            elif match := expression.search(html, start):
                yield match.end(), [*step.kept(html, start, match.start()), *match.groups()]
                start = match.end()
            else:
                return

    def _expressions(self, times: Times) -> list[re.Pattern[str]]:
        compiled = self._compiled
        if compiled is None or (self.dated and compiled[0] is not times):
            expressions = [
                step.expression(times, step.position + len(step.text) < len(self.source.rstrip()))
                for step in self._steps
            ]
            compiled = self._compiled = times, expressions
        return compiled[1]


def _check(source: str) -> None:
    for opening in _OPENING.finditer(source):
        if not _MACRO.match(source, opening.start()):
            written, brace, _ = source[opening.start() : opening.start() + 16].partition("}")
            raise ConfigError(
                f"`{written}{brace}` at character {opening.start() + 1} of the pattern is not a macro: "
                "write {*} to skip text, {%} to keep it, or {%,N} to keep N characters, as in {%,5}"
            )
    if not source.replace(_SKIP, "").strip():
        raise ConfigError("the pattern has nothing to look for: write it like <h1>{%}</h1>")


def _steps(source: str) -> Iterator[_Step]:
    trimmed = _OUTER_BREAKS.sub("", source)  # a YAML block ends in a line break that nobody means to match
    first, *rest = _WILDCARDS.split(trimmed)
    position = source.index(trimmed)
    if first.strip():
        yield _Step((), first, position)
    position += len(first)
    for wildcards, text in zip(rest[::2], rest[1::2], strict=True):
        position += len(wildcards)
        if text.strip() or _KEEP in wildcards:  # a last {*} would swallow all later occurrences
            yield _Step(tuple(run.count(_KEEP) for run in wildcards.split()), text, position)
        position += len(text)


def _expression(text: str, times: Times) -> str:
    """The regular expression for literal text with `{%,N}` in it."""
    expression = ""
    counted, anchored = 0, False
    for index, part in enumerate(_COUNTED.split(text)):
        if index % 2:
            expression += f"(.{{{int(part)}}})"
            counted += int(part)
        elif part:
            if part[0].isspace() and not anchored:
                # Tried from each of its characters, a long run of white space would take quadratic time.
                expression += rf"(?<!\s{{{counted + 1}}})"
            expression += r"\s++".join(map(re.escape, re.split(r"\s+", expand_dates(part, times))))
            anchored = anchored or not part.isspace()
    return expression


def _longest_start(text: str, html: str, start: int, times: Times) -> re.Match[str] | None:
    """Where most of the beginning of a step's text is, if enough is there to be more than chance."""
    literal = expand_dates(_COUNTED.split(text)[0], times)
    best, low, high = None, 4, len(literal)
    while low <= high:
        length = (low + high) // 2
        expression = _expression(literal[:length].replace("%", "%%"), times)
        if match := re.compile(expression, re.IGNORECASE).search(html, start):
            best, low = match, length + 1
        else:
            high = length - 1
    return best


def _quote(text: str) -> str:
    shown = collapse(text[: _QUOTED * 10])
    return repr(shown if len(shown) <= _QUOTED else shown[:_QUOTED] + "…")
