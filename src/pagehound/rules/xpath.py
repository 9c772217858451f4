"""XPath, adjusted token by token so that the engine answers as a browser does."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import turbohtml
from turbohtml import XPath as Compiled

from pagehound.errors import ConfigError, PageError
from pagehound.page.text import collapse
from pagehound.rules.scope import Scope, first_failing_step

_NAME = r"[^\W\d][\w.\-]*"
_TOKEN = re.compile(rf"""\s*("[^"]*"|'[^']*'|\$?{_NAME}(?::{_NAME})?|\d+\.?\d*|\.\d+|//|::|\.\.|[!<>]=|\S)""")
_BEFORE_OPERAND = frozenset(("", "@", "::", "(", "[", ",", "/", "//", "|", "+", "-", "=", "!=", "<", ">", "<=", ">="))
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_EMPTY = turbohtml.parse("")


class _Token(NamedTuple):
    text: str
    role: str
    """`name` (a name test), `function`, `root` (a slash that starts a path), or empty."""
    start: int
    predicates: int
    brackets: int


class XPath:
    def __init__(self, expression: str, *, in_row: bool = False) -> None:
        self._expression = expression
        self._in_row = in_row
        try:
            Compiled(expression)
            self._html, self._xml = self._compile(expression, xml=False), self._compile(expression, xml=True)
            _check_calls(list(_tokens(expression)))
            self.gives_nodes = isinstance(self._html(_EMPTY), list)
        except (ValueError, TypeError) as error:
            raise ConfigError(f'invalid XPath "{expression}": {error}; {_fix(expression)}') from None

    def _compile(self, expression: str, xml: bool) -> Compiled:
        return Compiled(_adjusted(list(_tokens(expression)), xml, self._in_row), smart_strings=True)

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        try:
            result = (self._xml if _is_xml(scope) else self._html)(scope.node)
        except (ValueError, TypeError) as error:
            raise PageError("rule", f"{scope.reading.rule}: the XPath cannot run: {error}") from None
        if isinstance(result, list):
            return [match for item in result if (match := _node_value(item)) is not None]
        if isinstance(result, float):
            return [int(result) if result.is_integer() else result] if math.isfinite(result) else []
        return [] if result == "" else [result if isinstance(result, bool) else str(result)]

    def explain(self, scope: Scope) -> str:
        def count(expression: str) -> int:
            result = self._compile(expression, _is_xml(scope))(scope.node)
            return len(result) if isinstance(result, list) else 1

        return first_failing_step(_steps(self._expression), count)


def _is_xml(scope: Scope) -> bool:
    return scope.reading.page.kind in ("xml", "feed")


def _node_value(item: Any) -> Any:
    """An element stays itself, an attribute is as written, and a text node is collapsed or dropped."""
    if isinstance(item, str):
        return str(item) if getattr(item, "is_attribute", False) else collapse(item) or None
    if isinstance(item, turbohtml.Document):
        return item.root
    return item if isinstance(item, turbohtml.Element) else collapse(getattr(item, "data", "")) or None


def _tokens(expression: str) -> Iterator[_Token]:
    """Tell names from operators by what comes before them, as XPath 1.0 section 3.7 does."""
    found = list(_TOKEN.finditer(expression))
    expects_operand, predicates, brackets = True, 0, 0
    for token, following in zip(found, [*(token[1] for token in found[1:]), ""], strict=False):
        text, role = token[1], ""
        is_word = text[0].isalpha() or text[0] == "_"
        if is_word and expects_operand and following != "::" and not (following == "(" and text in _NODE_TESTS):
            role = "function" if following == "(" else "name"
        elif text in ("/", "//") and expects_operand:
            role = "root"
        predicates -= text == "]"
        brackets -= text in ("]", ")")
        yield _Token(text, role, token.start(1), predicates, brackets)
        predicates += text == "["
        brackets += text in ("[", "(")
        expects_operand = not expects_operand if is_word or text == "*" else text in _BEFORE_OPERAND


def _adjusted(tokens: list[_Token], xml: bool, in_row: bool) -> str:
    parts: list[str] = []
    wrapped: list[int] = []
    for token in tokens:
        text = token.text
        if token.role == "name":
            text = _name_test(text, xml)
        elif token.role == "root" and in_row and text == "//" and not token.predicates:
            text = ".//"
        elif token.role == "function" and text == "local-name" and xml:  # the engine keeps the prefix
            text = "replace(local-name"
            wrapped.append(token.brackets)
        elif text == ")" and wrapped and wrapped[-1] == token.brackets:
            text = "), '^.*:', '')"
            wrapped.pop()
        parts.append(text)
    return " ".join(parts)


def _name_test(name: str, xml: bool) -> str:
    """XML names match as written, whatever their namespace. HTML names match in any case."""
    if xml:
        return f"*[name()='{name}']"
    if ":" in name or not (name.islower() or name[0].isupper()):  # SVG has names such as viewBox
        return f"*[name()='{name}' or name()='{name.lower()}']"
    return name.lower()


def _check_calls(tokens: list[_Token]) -> None:
    """The engine notices a bad call or a variable only on a page that reaches it, so try each call alone."""
    for index, token in enumerate(tokens):
        if token.text.startswith("$"):
            raise ValueError(f"variables such as {token.text} have no value here")
        if token.role == "function":
            inside = tokens[index + 2 :]
            inside = inside[: next(at for at, part in enumerate(inside) if part.brackets == token.brackets)]
            commas = sum(part.text == "," and part.brackets == token.brackets + 1 for part in inside)
            Compiled(f"{token.text}({','.join(['/x'] * (commas + bool(inside)))})")(_EMPTY)


def _fix(expression: str) -> str:
    if re.match(r"\s*[\w-]*[.#][A-Za-z]", expression):
        return "this looks like CSS: use `css` in place of `xpath`"
    return "check its brackets, quotes and function names"


def _steps(expression: str) -> Iterator[str]:
    """`//a[@b]/c` gives `//a`, `//a[@b]` and itself."""
    for token in _tokens(expression):
        if token.text in ("/", "//", "[") and not token.brackets and token.role != "root":
            yield expression[: token.start]
    yield expression
