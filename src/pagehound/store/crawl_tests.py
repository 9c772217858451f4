"""The tests of a condition as SQL on the cells of one page."""

import operator
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Numeric,
    and_,
    case,
    cast,
    false,
    func,
    literal,
    null,
    or_,
    true,
)

from pagehound.compare.condition import tree
from pagehound.compare.condition.evaluate import DATE, as_number, as_text, relates
from pagehound.compare.condition.tree import Column, Constant, Relation, Scalar, Test
from pagehound.store.containing import has_bytes, has_text
from pagehound.store.crawl_rows import APART, FLAG, NUMBERS, PRICED_TEXTS, TEXTS, encoded, fold
from pagehound.store.tables import crawl_cells

Sql = ColumnElement[bool]
"""About one cell, it is null where the cell does not settle the matter."""

_CELL = crawl_cells.c
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
RELATIONS = ORDERS | {"==": operator.eq, "!=": operator.ne}
_MIRRORED: dict[Relation, Relation] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_TEXT_KINDS = PRICED_TEXTS, TEXTS
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def of_one_cell(test: Test) -> Sql | None:
    match test:
        case tree.Present():
            return _CELL.present == true()
        case tree.Compare(left=Constant(), right=Column() | tree.Count()) if test.relation in _MIRRORED:
            return of_one_cell(tree.Compare(_MIRRORED[test.relation], test.right, test.left))
        case tree.Compare(left=Column(), right=Constant(value=value)):
            return _compared(test.relation, value)
        case tree.Compare(left=tree.Count(), right=Constant(value=float(value))) if test.relation in RELATIONS:
            answer: Sql = RELATIONS[test.relation](_CELL.size, value)
            return answer
    return None


def _compared(relation: Relation, value: Scalar) -> Sql:
    if relation == "contains":
        return _contains(as_text(value))
    on, off = (literal(relates(relation, flag, value)) for flag in (True, False))
    ways = [(_CELL.kind == FLAG, case((_CELL.present, on), else_=off))]
    if isinstance(value, str) and (relation not in ORDERS or DATE.match(value)):
        ways.append((_CELL.kind.in_(_TEXT_KINDS), _with_text(relation, value)))
    if (number := as_number(value)) is not None:
        kinds = [NUMBERS] if isinstance(value, str) else [NUMBERS, PRICED_TEXTS]
        ways.append((_CELL.kind.in_(kinds), _with_number(relation, number)))
    return case(*ways)


def _contains(value: str) -> Sql:
    return has_text(func.coalesce(_CELL.folded, _CELL.texts), encoded(fold(value)) or APART)


def _with_text(relation: Relation, value: str) -> Any:
    text = encoded(value)
    if relation in ORDERS:
        date = _CELL.earliest if relation[0] == "<" else _CELL.latest
        return and_(date.is_not(None), ORDERS[relation](date, text))
    found = case((_contains(value), has_bytes(_CELL.texts, APART + text + APART)), else_=false())  # the quicker first
    if relation == "==":
        return found
    other_length = func.length(_CELL.texts) != _CELL.size * (len(text) + 1) + 1
    return case((~found | other_length, true()), (_CELL.size == 1, false()))


def _with_number(relation: Relation, number: float) -> Any:
    low, high = _CELL.low, _CELL.high
    if relation in ORDERS:
        return and_(low.is_not(None), ORDERS[relation](low if relation[0] == "<" else high, number))
    if relation == "==":
        outside = or_(low.is_(None), low > number, high < number)
        return case((outside, false()), ((low == number) | (high == number), true()))
    differs = or_(low.is_(None), low != number, high != number)
    return case((differs, true()), ((_CELL.size == 1) | (_CELL.kind == NUMBERS), false()))


def of_several_cells(test: tree.Compare, cells: dict[Column, Any]) -> Any:
    """Null unless each column has a single value, and that settles it."""
    sides = test.left, test.right
    ways = []
    if isinstance(test.left, Column) and isinstance(test.right, Column):
        one, other = cells[test.left].c, cells[test.right].c
        are_texts = and_(one.kind.in_(_TEXT_KINDS), other.kind.in_(_TEXT_KINDS))
        if test.relation == "contains":
            piece = func.coalesce(other.folded, other.texts)
            inside = func.substr(piece, 2, func.length(piece) - 2)
            found = or_(func.length(piece) == 2, has_bytes(func.coalesce(one.folded, one.texts), inside))
            return case((and_(are_texts, other.size == 1), found))
        if test.relation not in ORDERS:
            ways.append(
                (and_(are_texts, one.size == 1, other.size == 1), RELATIONS[test.relation](one.texts, other.texts))
            )
        as_prices = one.earliest.is_(None) & other.earliest.is_(None) if test.relation in ORDERS else false()
        settled: Sql = or_(one.kind == NUMBERS, other.kind == NUMBERS, as_prices)
    elif test.relation == "contains":
        return null()
    else:
        settled = true()
    left, right = (_number_of(side, cells) for side in sides)
    if any(isinstance(side, tree.Arithmetic) for side in sides):  # the evaluator rounds it
        settled = or_(
            func.abs(left - right) > (func.abs(right) + 1) * 1e-9, (left == right) & (func.round(left) == left)
        )
    return case(*ways, (settled, RELATIONS[test.relation](left, right)))


def _number_of(operand: tree.Operand, cells: dict[Column, Any], *, rounded: bool = False) -> Any:
    """Null unless the operand is a single number."""
    match operand:
        case Constant():
            return literal(as_number(operand.value), _CELL.low.type)
        case Column():
            return case((cells[operand].c.size == 1, cells[operand].c.low))
        case tree.Count(column=column):
            return cells[column].c.size if column.kind == "search" else func.coalesce(cells[column].c.size, 0)
    assert isinstance(operand, tree.Arithmetic)  # the other operands are for watches
    left, right = (_number_of(side, cells, rounded=True) for side in (operand.left, operand.right))
    exact = left / func.nullif(right * 1.0, 0) if operand.sign == "/" else _SIGNS[operand.sign](left, right)
    return func.round(cast(exact, Numeric), 10, type_=_CELL.low.type) if rounded else exact
