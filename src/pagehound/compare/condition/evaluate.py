"""Whether a condition's tree holds."""

import operator
import re
from collections.abc import Iterable
from itertools import product

from pagehound.compare.condition import tree
from pagehound.compare.condition.scope import Scope
from pagehound.compare.condition.tree import Operand, Relation, Scalar, Test
from pagehound.compare.patterns import line_regex, time_limit
lazy from pagehound.rules.convert import read_price

DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RELATIONS = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_DECIMALS = 10  # so that 19.9 - 17.9 is 2


def holds(test: Test, scope: Scope) -> bool:
    match test:
        case tree.And():
            return all(holds(part, scope) for part in test.tests)
        case tree.Or():
            return any(holds(part, scope) for part in test.tests)
        case tree.Not():
            return not holds(test.test, scope)
        case tree.AnyRow():
            return any(holds(test.test, scope.at(test.group, row)) for row in scope.rows_for(test))
        case tree.Present():
            return any(value is not False for value in _values(test.operand, scope))
        case tree.Compare():
            sides = _values(test.left, scope), _values(test.right, scope)
            # A list that stayed the same must not be "below its old value" for holding two different values.
            in_step = min(map(len, sides)) > 1 and any(isinstance(node, tree.Old) for node in test.walk())
            return any(relates(test.relation, *pair) for pair in (_pairs if in_step else product)(*sides))
        case tree.Matches():
            return any(matches(test.pattern, value) for value in _values(test.operand, scope))
        case tree.Moved():
            pairs = _pairs(_values(test.operand, scope.before()), _values(test.operand, scope))
            return any(_moved(test, as_number(old), as_number(new)) for old, new in pairs)
        case tree.Event():
            return _happened(test, scope)


def relates(relation: Relation, left: Scalar, right: Scalar) -> bool:
    """`contains` ignores case. Two texts are equal if identical, and ordered as ISO dates or as prices."""
    if relation == "contains":
        return as_folded(right) in as_folded(left)
    if relation == "!=":
        return not relates("==", left, right)
    if isinstance(left, bool) or isinstance(right, bool):
        return relation == "==" and as_text(left).lower() == as_text(right).lower()
    if isinstance(left, str) and isinstance(right, str):
        if relation == "==":
            return left == right
        if DATE.match(left) or DATE.match(right):
            return bool(DATE.match(left) and DATE.match(right) and _RELATIONS[relation](left, right))
    first, second = as_number(left), as_number(right)
    return first is not None and second is not None and _RELATIONS[relation](first, second)


def matches(pattern: str, value: Scalar) -> bool:
    with time_limit(pattern) as seconds:
        return line_regex(pattern).search(as_text(value), timeout=seconds) is not None


def as_number(value: Scalar) -> float | None:
    if isinstance(value, bool):
        return None
    return read_price(value) if isinstance(value, str) else value


def as_text(value: Scalar) -> str:
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")


def as_folded(value: Scalar) -> str:
    return " ".join(as_text(value).casefold().split())


def _values(operand: Operand, scope: Scope) -> list[Scalar]:
    match operand:
        case tree.Constant():
            return [operand.value]
        case tree.Column():
            return scope.values(operand)
        case tree.Count():
            return scope.count(operand.column)
        case tree.Old():
            return _values(operand.operand, scope.before())
        case tree.Delta():
            return _delta(operand, scope)
        case tree.Arithmetic():
            pairs = _pairs(_values(operand.left, scope), _values(operand.right, scope))
            return [
                round(_SIGNS[operand.sign](left, right), _DECIMALS)
                for left, right in (map(as_number, pair) for pair in pairs)
                if left is not None and right is not None and (right or operand.sign != "/")
            ]


def _pairs(left: list[Scalar], right: list[Scalar]) -> Iterable[tuple[Scalar, Scalar]]:
    return product(left, right) if 1 in (len(left), len(right)) else zip(left, right, strict=False)


def _moved(test: tree.Moved, old: float | None, new: float | None) -> bool:
    if old is None or new is None:
        return False
    step = new - old if test.direction == "rose" else old - new
    least = abs(old) * test.amount / 100 if test.percent else test.amount
    return step > 0 and round(step - least, _DECIMALS) >= 0


def _delta(delta: tree.Delta, scope: Scope) -> list[Scalar]:
    column = delta.column
    touched = scope.rows[column.group].change if column.group else _happened(tree.Event("changed", column), scope)
    if not touched:
        return []
    new, old = _lines(scope.values(column)), _lines(scope.before().values(column))
    here, there = (new, set(old)) if delta.kind == "added" else (old, set(new))
    return [value for value in here if value not in there]


def _lines(values: list[Scalar]) -> list[Scalar]:
    return [line for value in values for line in (value.split("\n") if isinstance(value, str) else [value])]


def _happened(event: tree.Event, scope: Scope) -> bool:
    column, any_kind = event.column, event.kind == "changed"
    if column.group:
        changed = scope.rows[column.group].change == "changed"
        return changed and scope.values(column) != scope.before().values(column)
    if column.kind == "group":
        change = scope.rows[column.name].change
        return change is not None and (any_kind or change == event.kind)
    if column.kind == "search":
        flips = (change.new for change in scope.changes if change.search == column.name)
        return any(any_kind or bool(new) == (event.kind == "added") for new in flips)
    if column.kind == "field":
        return any(change.field == column.name and not change.group for change in scope.changes)
    return any(
        any_kind or (change.kind == event.kind and not (change.field or change.group or change.search))
        for change in scope.changes
    )
