"""CSS selectors."""

import re
from collections.abc import Iterator
from typing import Any

import turbohtml

from pagehound.errors import ConfigError
from pagehound.rules.scope import Scope, first_failing_step

_PIECE = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)
_FIXES = (
    (r"^\s*(\.?/|\()", "this looks like XPath: use `xpath` in place of `css`"),
    (r"::?text\b", "drop `::text`: a field keeps the text by default"),
    (r"::?attr\(", "drop `::attr(…)` and name the attribute with `attr`"),
    (r"::(before|after)\b", "a pseudo-element is no part of the page's tree; select its element"),
    (r":(-soup-)?(contains|has-text)\(", "CSS cannot match text: use XPath, such as //p[contains(., 'text')]"),
    (r":(eq|first|last|gt|lt)(?![\w-])", "that is jQuery only: use :nth-child(), or `limit`"),
    (r"^\s*<", "this looks like HTML: give a selector such as `h1` or `.price`, or use `pattern`"),
    (r"\[[^\]\"']*=[^\]\"']+\]", "put the attribute's value in quotes"),
    (r"[\w-]:[\w-]", "write a colon inside a name as `\\:`"),
)
_EMPTY = turbohtml.parse("")


def check_css(selector: str) -> None:
    try:
        _EMPTY.select(selector)
    except (ValueError, RecursionError) as error:
        fixes = (fix for sign, fix in _FIXES if re.search(sign, selector))
        raise ConfigError(f"{error}; {next(fixes, 'check its brackets, quotes and commas')}") from None
    if selector.count("[") > selector.count("]") or selector.count("(") > selector.count(")"):
        *_, (_, _, depth) = _pieces(selector + " ")
        if depth:
            raise ConfigError(f'invalid CSS selector "{selector}": a bracket is never closed; close it')


class Css:
    def __init__(self, selector: str, *, in_row: bool = False) -> None:
        if in_row:
            parts = _alternatives(selector)
            selector = ",".join(f":scope {part}" if part.lstrip().startswith(">") else part for part in parts)
        check_css(selector)
        self._selector = selector

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        if limit == 1:
            first = scope.node.select_one(self._selector)
            return [] if first is None else [first]
        return scope.node.select(self._selector)

    def explain(self, scope: Scope) -> str:
        def count(selector: str) -> int:
            return len(scope.node.select(selector)) or selector == ":scope"

        return "; ".join(first_failing_step(_steps(part.strip()), count) for part in _alternatives(self._selector))


def _pieces(selector: str) -> Iterator[tuple[int, str, int]]:
    """Each character, escape or string, with its offset and the depth of brackets before it."""
    depth = 0
    for piece in _PIECE.finditer(selector):
        yield piece.start(), piece[0], depth
        depth += (piece[0] in "([") - (piece[0] in ")]")


def _alternatives(selector: str) -> list[str]:
    commas = [offset for offset, piece, depth in _pieces(selector) if piece == "," and not depth]
    return [selector[start + 1 : end] for start, end in zip([-1, *commas], [*commas, None], strict=True)]


def _steps(selector: str) -> Iterator[str]:
    """`div.a > b` gives `div`, `div.a` and itself."""
    previous = " "
    for offset, piece, depth in _pieces(selector):
        if not depth and piece in " \n\t>+~.#[:" and previous not in " \n\t>+~:":
            yield selector[:offset]
        previous = piece
    yield selector
