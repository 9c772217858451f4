"""The finder for each kind of rule."""

from typing import Any

from pagehound.errors import ConfigError, under
from pagehound.rules.css import Css
from pagehound.rules.regexes import Regex
from pagehound.rules.scope import Finder, RowScope, Scope
from pagehound.rules.spec import Auto, FieldSpec, GroupSpec
lazy from pagehound.rules.auto import auto_value
lazy from pagehound.rules.jsonpath import JsonPath
lazy from pagehound.rules.pattern import Pattern
lazy from pagehound.rules.xpath import XPath

_ROW_FIELDS = {"json": ("json", "regex", None), "pattern": (None,)}
_ELEMENT_FIELDS = ("css", "xpath", "regex", "pattern", None)


def finder_for(spec: FieldSpec | GroupSpec, within: GroupSpec | None = None) -> Finder:
    """Each engine is imported only for a template that uses it."""
    kind = spec.kind
    if within and kind not in _ROW_FIELDS.get(within.kind, _ELEMENT_FIELDS):
        usual = {"json": "json: $.name", "pattern": "message: '%1'"}.get(within.kind, "css: .name")
        raise ConfigError(f"a {within.kind} group cannot hold a {kind} field; write it as {{{usual}}}")
    if kind is None:
        if not within:
            raise ConfigError("needs one of `css`, `xpath`, `regex`, `json`, `pattern` or `auto`")
        return _Row()
    source = getattr(spec, kind)
    with under(kind):
        if not source.strip():
            raise ConfigError("is empty")
        if kind == "css":
            return Css(source, in_row=bool(within))
        if kind == "xpath":
            return XPath(source, in_row=bool(within))
        if kind == "json":
            return JsonPath(source)
        if kind == "regex":
            return Regex(source)
        return PatternFinder(source) if kind == "pattern" else _AutoFinder(source)


class PatternFinder:
    def __init__(self, source: str) -> None:
        self.pattern = Pattern(source)

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        return self.pattern.find(scope.html, scope.reading.times, limit)

    def explain(self, scope: Scope) -> str:
        return self.pattern.explain(scope.html, scope.reading.times)


class _AutoFinder:
    def __init__(self, what: Auto) -> None:
        self._what = what

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        spec = scope.reading.spec
        value = auto_value(scope.reading.page, self._what, remove=", ".join(spec.remove), noscript=spec.noscript)
        return [] if value is None else [value]

    def explain(self, scope: Scope) -> str:
        return f"the page shows no {self._what} that is certain; give a selector instead"


class _Row:
    """A field with no selector reads its group's own match."""

    def find(self, scope: Scope, limit: int | None) -> list[Any]:
        assert isinstance(scope, RowScope)
        return [scope.item]

    def explain(self, scope: Scope) -> str:
        return "the row has no value"
