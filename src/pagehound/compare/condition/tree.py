"""A parsed condition. An operand is a list of values, with no nulls in it; a test is true or false."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

Scalar = str | float | bool
ColumnKind = Literal["field", "search", "group", "cell", "url", "status", "error", "extra"]
Relation = Literal["==", "!=", "<", "<=", ">", ">=", "contains"]
Sign = Literal["+", "-", "*", "/"]


class Node(Struct, frozen=True):
    def walk(self) -> Iterator[Node]:
        """This node and every node below it."""
        yield self
        for part in structs.astuple(self):
            for child in part if isinstance(part, tuple) else (part,):
                if isinstance(child, Node):
                    yield from child.walk()


class Constant(Node, frozen=True):
    value: Scalar


class Column(Node, frozen=True):
    """The values under a name. A search has its `match`, a group a `true` for each row, and `error` its kind
    and its message. A cell is the field `name` of the row that the enclosing AnyRow of `group` is trying.
    """

    kind: ColumnKind
    name: str
    group: str | None = None


class Count(Node, frozen=True):
    """How many values a column has. For a search it is the number of occurrences."""

    column: Column


class Arithmetic(Node, frozen=True):
    """Text is read as a price. Values pair by position, and a single one pairs with each of the others."""

    sign: Sign
    left: Operand
    right: Operand


class Old(Node, frozen=True):
    """Watches only: the operand at the previous check."""

    operand: Operand


class Delta(Node, frozen=True):
    """Watches only: the values, or lines of text, that a field or cell gained or lost."""

    kind: Literal["added", "removed"]
    column: Column


Operand = Constant | Column | Count | Arithmetic | Old | Delta


class Present(Node, frozen=True):
    """The operand has a value other than `false`."""

    operand: Operand


class Compare(Node, frozen=True):
    """A value of `left` and a value of `right` satisfy `evaluate.relates`, so an empty side is false."""

    relation: Relation
    left: Operand
    right: Operand


class Matches(Node, frozen=True):
    """The regular expression is found in some value."""

    operand: Operand
    pattern: str


class Event(Node, frozen=True):
    """Watches only: a change concerns the column. For a group, it concerns the row being tried."""

    kind: Literal["added", "removed", "changed"]
    column: Column


class Moved(Node, frozen=True):
    """Watches only: a value rose or fell, by at least `amount`."""

    direction: Literal["rose", "fell"]
    operand: Operand
    amount: float = 0
    percent: bool = False


class Not(Node, frozen=True):
    test: Test


class And(Node, frozen=True):
    tests: tuple[Test, ...]


class Or(Node, frozen=True):
    tests: tuple[Test, ...]


class AnyRow(Node, frozen=True):
    """`test` holds for some row of the group. In a watch, `with_removed` also tries the rows that went."""

    group: str
    test: Test
    with_removed: bool = False


Test = Present | Compare | Matches | Event | Moved | Not | And | Or | AnyRow
