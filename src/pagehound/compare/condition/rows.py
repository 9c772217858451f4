"""Which row each test of a group is about. Afterwards every cell lies inside an AnyRow of its group."""

from pagehound.compare.condition.tree import (
    And,
    AnyRow,
    Column,
    Delta,
    Event,
    Moved,
    Node,
    Not,
    Old,
    Or,
    Test,
)


def open_groups(test: Test) -> set[str]:
    """The groups of which a test needs a row to be chosen."""
    match test:
        case AnyRow():
            return open_groups(test.test) - {test.group}
        case Not():
            return open_groups(test.test)
        case And() | Or():
            return {group for part in test.tests for group in open_groups(part)}
        case Event(column=Column(kind="group", name=group)):
            return {group}
    return _groups_of_cells(test)


def any_row(group: str, test: Test) -> AnyRow:
    rows = Column("group", group)
    removals = Event("removed", rows), Event("changed", rows)
    return AnyRow(group, test, any(node in removals for node in test.walk()))


def bind(test: Test, bound: frozenset[str] = frozenset()) -> Test:
    """Let each test try every row, except in the groups that are `bound` to one already."""
    match test:
        case AnyRow():
            return AnyRow(test.group, bind(test.test, bound | {test.group}), test.with_removed)
        case Not():
            return Not(bind(test.test, bound))
        case Or():
            return Or(tuple(bind(part, bound) for part in test.tests))
        case And():
            parts = list(test.tests)
            for group in sorted(open_groups(test) - bound):
                parts = _narrow_changes(parts, group)
            return And(tuple(bind(part, bound) for part in parts))
    for group in sorted(open_groups(test) - bound):
        test = any_row(group, test)
    return test


def _narrow_changes(parts: list[Test], group: str) -> list[Test]:
    """In `added(posts) and posts.user == "ann"`, the plain test is about the row that changed."""
    changes: list[Test] = []
    plain: list[Test] = []
    others: list[Test] = []
    for part in parts:
        if group not in open_groups(part):
            others.append(part)
        elif not _asks_for_change(part, group):
            plain.append(part)
        else:
            (others if isinstance(part, Not) else changes).append(part)
    if not changes or not plain:
        return parts
    # Two changes, such as an added row and a removed one, may each have a row of their own.
    return [*others, *(any_row(group, And((change, *plain))) for change in changes)]


def _asks_for_change(test: Test, group: str) -> bool:
    rows = Column("group", group)
    return any(
        group in _groups_of_cells(node) or (isinstance(node, Event) and node.column == rows)
        for node in test.walk()
        if isinstance(node, Event | Moved | Old | Delta)
    )


def _groups_of_cells(node: Node) -> set[str]:
    return {part.group for part in node.walk() if isinstance(part, Column) and part.group}
