"""The records and rows that a condition is asked about, and the values that they hold."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from pagehound.compare.condition.tree import AnyRow, Column, Scalar
from pagehound.record import Change, Record, Row, Value


class RowHistory(Struct, frozen=True):
    """A row, what it was at the previous check, and the kind of its change if it has one."""

    row: Row
    old: Row | None
    change: str | None = None


class Scope(Struct, frozen=True):
    new: Record | None
    old: Record | None
    changes: Sequence[Change]
    rows: dict[str, RowHistory] = {}
    """The row being tried in each group."""

    def at(self, group: str, row: RowHistory) -> Scope:
        return Scope(self.new, self.old, self.changes, self.rows | {group: row})

    def before(self) -> Scope:
        rows = {group: RowHistory(history.old or {}, None) for group, history in self.rows.items()}
        return Scope(self.old, None, (), rows)

    def rows_for(self, test: AnyRow) -> list[RowHistory]:
        rows = []
        for change in self.changes:
            if change.group != test.group:
                continue
            old = change.old if isinstance(change.old, dict) else None
            if isinstance(change.new, dict):
                rows.append(RowHistory(change.new, old, change.kind))
            elif old is not None and test.with_removed:
                rows.append(RowHistory(old, old, "removed"))
        touched = {_identity(history.row) for history in rows if history.change != "removed"}
        for row in self.new.groups.get(test.group, ()) if self.new else ():
            if not touched or _identity(row) not in touched:
                rows.append(RowHistory(row, row if self.old else None))
        return rows

    def values(self, column: Column) -> list[Scalar]:
        record = self.new
        if column.group:
            return _scalars(self.rows[column.group].row.get(column.name))
        if record is None:
            return []
        match column.kind:
            case "search":
                return [search.match] if (search := record.searches.get(column.name)) else []
            case "group":
                return [True] * len(record.groups.get(column.name, ()))
            case "error":
                return [record.error.kind, record.error.message] if record.error else []
            case "url" | "status":
                return _scalars(getattr(record, column.kind))
        return _scalars((record.extra if column.kind == "extra" else record.fields).get(column.name))

    def count(self, column: Column) -> list[Scalar]:
        if self.new is None:
            return []
        if column.kind == "search":
            return [search.count] if (search := self.new.searches.get(column.name)) else []
        return [len(self.values(column))]


def _scalars(value: Value) -> list[Scalar]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list | tuple):
        return [scalar for item in value for scalar in _scalars(item)]
    if isinstance(value, dict):
        return [msgspec.json.encode(value).decode()]
    return [] if value is None else [value if isinstance(value, int | float) else str(value)]


def _identity(row: Row) -> bytes:
    return msgspec.json.encode(row, order="sorted")
