"""A group: a row for each occurrence, with its fields looked up inside it."""

from turbohtml import Element

from pagehound.errors import ConfigError, PageError, under
from pagehound.record import Row, is_empty
from pagehound.rules.field import Field
from pagehound.rules.finders import PatternFinder, finder_for
from pagehound.rules.scope import RowScope, Scope
from pagehound.rules.spec import GroupSpec


class Group:
    def __init__(self, name: str, spec: GroupSpec) -> None:
        self.name = name
        self._spec = spec
        self._finder = finder_for(spec)
        self._limit = None if spec.limit == "all" else spec.limit
        if not getattr(self._finder, "gives_nodes", True):
            raise ConfigError("a group's XPath must give elements, one for each row", "xpath")
        pattern = self._finder.pattern if isinstance(self._finder, PatternFinder) else None
        self._fields: dict[str, Field] = {}
        for column, field in spec.fields.items():
            with under("fields", column):
                self._fields[column] = Field(f"{name}.{column}", field, spec, pattern.parameters if pattern else None)
        self.dated_pattern = bool(pattern and pattern.dated)
        self.dated = self.dated_pattern or any(field.dated for field in self._fields.values())
        self.has_identity = any(field.has_identity for field in self._fields.values())

    def read(self, scope: Scope) -> list[Row]:
        fields = self._fields.items()
        return [{column: field.read(row) for column, field in fields} for row in self._rows(scope)]

    def explain(self, scope: Scope) -> str:
        return self._finder.explain(scope)

    def explain_columns(self, scope: Scope, rows: list[Row]) -> dict[str, str]:
        """Why a field is empty in every row."""
        empty = [field for column, field in self._fields.items() if all(is_empty(row[column]) for row in rows)]
        return {field.name: f"in the first row, {field.explain(self._rows(scope)[0])}" for field in empty}

    def _rows(self, scope: Scope) -> list[RowScope]:
        items = self._finder.find(scope, self._limit)
        if self._spec.json and len(items) == 1 and isinstance(items[0], list):
            items = items[0]  # `$.offers` means `$.offers[*]`
        if self._spec.xpath and not all(isinstance(item, Element) for item in items):
            raise PageError("rule", f"{self.name}: a group's XPath must give elements, not attributes or text")
        return [RowScope(scope.reading, item) for item in items[: self._limit]]
