"""Which rows of a group were added, removed or changed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import msgspec

from pagehound.compare.ignore import Ignore
from pagehound.record import Change, Record, Row, Value, is_empty


class _Row(NamedTuple):
    shown: Row
    compared: Row
    key: Value
    key_text: bytes
    """Empty for a row with no key."""


def row_changes(
    group: str, old: Record, new: Record, key: str | None, ignore: Ignore, skip: Collection[str] = ()
) -> list[Change]:
    """Rows with a key that is unique on both sides are paired by it, and all others by their content.

    The columns in `skip`, and those that only one side has, are left out of the comparison.
    """
    old_rows, new_rows = old.groups.get(group, []), new.groups.get(group, [])
    columns = [name for name in (new_rows or old_rows or [{}])[0] if name not in skip]
    columns = [name for name in columns if not old_rows or name in old_rows[0]]
    before, after = (_rows(record, group, key if key in columns else None, columns) for record in (old, new))
    counts = Counter(row.key_text for row in before) | Counter(row.key_text for row in after)
    partners = {row.key_text: row for row in before if row.key_text and counts[row.key_text] == 1}
    paired = {row.key_text for row in after} & partners.keys()
    loose = [[row for row in rows if row.key_text not in paired] for rows in (before, after)]
    for form in (lambda row: row, ignore.normalise):  # the exact pass spares most rows the costly one
        loose = _without_equals(loose[0], loose[1], form)
    added = {id(row) for row in loose[1]}
    changes = []
    for row in after:
        if id(row) in added:
            changes.append(Change("added", group=group, key=row.key, new=row.shown))
        elif row.key_text in paired and not ignore.same(partners[row.key_text].compared, row.compared):
            changes.append(Change("changed", group=group, key=row.key, old=partners[row.key_text].shown, new=row.shown))
    return changes + [Change("removed", group=group, key=row.key, old=row.shown) for row in loose[0]]


def _encoded(value: Value) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def _rows(record: Record, group: str, key: str | None, columns: list[str]) -> list[_Row]:
    shown = record.groups.get(group, [])
    rows = []
    for row, identity in zip(shown, record.identity.get(group, shown), strict=True):
        value, stable = (_single(row[key]), _single(identity[key])) if key else (None, None)
        key_text = b"" if is_empty(value) or value == "" else _encoded(stable)
        rows.append(_Row(row, {name: identity[name] for name in columns}, value if key_text else None, key_text))
    return rows


def _single(value: Value) -> Value:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _without_equals(before: list[_Row], after: list[_Row], form: Callable[[Row], Value]) -> list[list[_Row]]:
    if not before or not after:
        return [before, after]
    sides = [[(_encoded([row.key_text, form(row.compared)]), row) for row in rows] for rows in (before, after)]
    shared = Counter(text for text, _ in sides[0]) & Counter(text for text, _ in sides[1])
    return [list(_beyond(side, shared.copy())) for side in sides]


def _beyond(rows: list[tuple[bytes, _Row]], shared: Counter[bytes]) -> Iterable[_Row]:
    for text, row in rows:
        shared[text] -= 1
        if shared[text] < 0:
            yield row
