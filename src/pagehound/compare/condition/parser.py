"""The text of a condition to its tree, with every name checked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, cast

from pagehound.compare.condition import tree
from pagehound.compare.condition.evaluate import DATE
from pagehound.compare.condition.names import columns_of, hint
from pagehound.compare.condition.rows import any_row, bind, open_groups
from pagehound.compare.condition.tokens import Token, Tokens
from pagehound.compare.condition.tree import Column, Constant, Operand, Test
from pagehound.compare.patterns import line_regex
from pagehound.config.typed import nearest
from pagehound.errors import ConfigError
from pagehound.record import Layout

MAX_DEPTH = 25
_ORDERINGS = ("<", "<=", ">", ">=")
_FUNCTIONS = ("count", "any", "old", "changed", "added", "removed")
_OPERATORS = "and, or, ==, !=, <, >, contains, matches, in, rose or fell"

Part = Operand | Test


class Parser:
    def __init__(self, source: str, layout: Layout, watch: bool) -> None:
        self._tokens = Tokens(source)
        self._columns = columns_of(layout)
        self._watch = watch
        self._depth = 0

    def parse(self) -> Test:
        start = self._tokens.next
        part = self._either()
        if self._tokens.next.text == ",":
            self._tokens.fail("unexpected ','; write numbers like 1199.5", self._tokens.next)
        if self._tokens.next.text == "%":
            self._tokens.fail("a percentage goes with rose or fell: price fell by 10%", self._tokens.next)
        if self._tokens.next.kind != "end":
            self._tokens.expected(_OPERATORS)
        return bind(self._as_test(part, start))

    def _either(self) -> Part:
        return self._series("or", tree.Or, lambda: self._series("and", tree.And, self._negation))

    def _series(self, word: str, kind: type[tree.And | tree.Or], read: Callable[[], Part]) -> Part:
        parts = [(self._tokens.next, read())]
        while self._tokens.accept(word):
            parts.append((self._tokens.next, read()))
        if len(parts) == 1:
            return parts[0][1]
        tests = [self._as_test(part, start) for start, part in parts]
        return kind(tuple(t for test in tests for t in (test.tests if isinstance(test, kind) else [test])))

    def _negation(self) -> Part:
        start = self._tokens.next
        if self._tokens.accept("not"):
            with self._deeper():
                return tree.Not(self._as_test(self._negation(), start))
        left = self._sum()
        if self._tokens.accept("not"):
            if self._tokens.next.word not in ("contains", "matches", "in"):
                self._tokens.expected("contains, matches or in")
            return tree.Not(self._as_test(self._comparison(left, start), start))
        return self._comparison(left, start)

    def _comparison(self, part: Part, start: Token) -> Part:
        token = self._tokens.next
        word = self._tokens.accept("=", "==", "!=", *_ORDERINGS, "contains", "matches", "in", "rose", "fell")
        if word is None:
            return part
        left = self._as_operand(part, start)
        if word == "matches":
            return tree.Matches(left, self._pattern())
        if word == "in":
            return tree.Or(tuple(tree.Compare("==", left, option) for option in self._options()))
        if word in ("rose", "fell"):
            self._need_watch(token)
            return self._moved(cast(Literal["rose", "fell"], word), left)
        right = self._operand(self._sum)
        if word in _ORDERINGS:
            for side in (left, right):
                self._need_number(side, token, or_date=True)
        return tree.Compare(cast(tree.Relation, "==" if word == "=" else word), left, right)

    def _pattern(self) -> str:
        if self._tokens.next.kind != "text":
            self._tokens.expected('a regular expression in "quotes"')
        token = self._tokens.take()
        try:
            line_regex(token.value)
        except ConfigError as error:
            self._tokens.fail(error.message, token)
        return token.value

    def _options(self) -> list[Operand]:
        if not self._tokens.accept("("):
            self._tokens.expected('a list such as (301, 302), or the form NAME contains "text"')
        with self._deeper():
            options = [self._operand(self._sum)]
            while self._tokens.accept(","):
                options.append(self._operand(self._sum))
        self._tokens.expect(")")
        return options

    def _moved(self, direction: Literal["rose", "fell"], operand: Operand) -> Test:
        if not self._tokens.accept("by") and self._tokens.next.kind != "number":
            return tree.Moved(direction, operand)
        if self._tokens.next.kind != "number":
            self._tokens.expected("an amount such as 5 or 10%")
        return tree.Moved(direction, operand, float(self._tokens.take().text), bool(self._tokens.accept("%")))

    def _sum(self) -> Part:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._atom))

    def _chain(self, signs: tuple[str, str], read: Callable[[], Part], left: Part | None = None) -> Part:
        start = self._tokens.next
        left = left or read()
        if not (sign := self._tokens.accept(*signs)):
            return left
        with self._deeper():
            sides = self._as_operand(left, start), self._operand(read)
            for side in sides:
                self._need_number(side, start)
            return self._chain(signs, read, tree.Arithmetic(cast(tree.Sign, sign), *sides))

    def _atom(self) -> Part:
        if self._tokens.accept("("):
            with self._deeper():
                part = self._either()
            self._tokens.expect(")")
            return part
        if self._tokens.accept("-"):
            if self._tokens.next.kind != "number":
                self._tokens.expected("a number")
            return Constant(-float(self._tokens.take().text))
        if self._tokens.next.kind in ("symbol", "end") or self._tokens.next.word in ("and", "or", "not"):
            self._tokens.expected('a name, a number or "text"')
        token = self._tokens.take()
        if token.kind != "name":
            return Constant(token.value if token.kind == "text" else float(token.text))
        if token.word in ("true", "false"):
            return Constant(token.word == "true")
        if not self._tokens.accept("("):
            return self._column(token)
        with self._deeper():
            part = self._call(token)
        self._tokens.expect(")")
        return part

    def _call(self, function: Token) -> Part:
        word = function.word
        if word in ("rose", "fell", "contains", "matches"):
            self._tokens.fail(f'{word} follows a name: price fell by 10%, title contains "Sale"', function)
        if word not in _FUNCTIONS:
            self._tokens.fail(f"{function.text}() is not known; {nearest(word, _FUNCTIONS)}", function)
        if word == "any":
            test = self._as_test(self._either(), function)
            if len(groups := open_groups(test)) != 1:
                self._tokens.fail("any() takes tests on the fields of one group: any(posts.id > 5)", function)
            return any_row(groups.pop(), test)
        if word != "count":
            self._need_watch(function)
        if word == "old":
            return tree.Old(self._operand(self._sum))
        if self._tokens.next.kind != "name":
            self._tokens.expected("a name")
        column = self._column(self._tokens.take())
        return tree.Count(column) if word == "count" else self._event(function, column)

    def _event(self, function: Token, column: Column) -> Part:
        kind = cast(Literal["added", "removed", "changed"], function.word)
        if kind != "changed" and column.kind in ("field", "cell"):
            return tree.Delta(kind, column)
        if column.kind in ("status", "error", "extra"):
            self._tokens.fail(f"{kind}() takes a field, a group, a search or url", function)
        return tree.Event(kind, column)

    def _column(self, token: Token) -> Column:
        if token.value not in self._columns:
            fix = hint(token.value, self._tokens.source[token.start :], self._columns)
            self._tokens.fail(f"no rule or column is named {token.value!r}; {fix}", token)
        return self._columns[token.value]

    def _operand(self, read: Callable[[], Part]) -> Operand:
        start = self._tokens.next
        return self._as_operand(read(), start)

    def _as_operand(self, part: Part, start: Token) -> Operand:
        if not isinstance(part, Operand):
            self._tokens.fail("this is a test, not a value; join tests with `and` or `or`", start)
        if isinstance(part, Column) and part.kind == "group":
            fix = f"write {part.name}.FIELD or count({part.name})"
            self._tokens.fail(f"{part.name!r} is a group; {fix}", start)
        return part

    def _as_test(self, part: Part, start: Token) -> Test:
        if isinstance(part, Constant | tree.Arithmetic | tree.Count):
            self._tokens.fail('this is a value, not a test; compare it: NAME > 5, NAME contains "text"', start)
        return tree.Present(part) if isinstance(part, Operand) else part

    def _need_number(self, side: Operand, token: Token, *, or_date: bool = False) -> None:
        if isinstance(side, Column) and side.kind == "search":
            self._tokens.fail(f"a search is true or false; write count({side.name}) for its number", token)
        if isinstance(side, Constant) and isinstance(side.value, str) and not (or_date and DATE.match(side.value)):
            if side.value.strip().replace(".", "", 1).isdecimal():
                return
            dates = ', or a date such as "2027-03-07"' if or_date else ""
            self._tokens.fail(f"expected a number{dates}, not {side.value[:40]!r}", token)

    def _need_watch(self, token: Token) -> None:
        if not self._watch:
            self._tokens.fail(f"`{token.word}` needs a previous check, so only a watch can use it", token)

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            self._tokens.fail(f"nested more than {MAX_DEPTH} levels deep", self._tokens.next)
        yield
        self._depth -= 1
