"""Arrays of objects in a JSON response, as groups."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from pagehound.rules.spec import FieldSpec, GroupSpec
from pagehound.suggest.groups.names import plain_name, unused_name

Route = tuple[str | None, ...]
"""The members that lead to a value. None stands for every item of an array."""

_DEEPEST_ARRAY = 12
_DEEPEST_FIELD = 3
_MOST_FIELDS = 40
_KEYS = ("id", "uuid", "guid", "key", "sku", "slug", "code", "url", "link", "href", "name", "title")
_SHORTHAND = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def json_groups(document: Any) -> Iterator[tuple[str, GroupSpec]]:
    """Each array's name and group, the fullest first. An array inside another's rows comes after that one."""
    arrays: dict[Route, list[dict[str, Any]]] = defaultdict(list)
    _collect(document, (), arrays)
    for route, rows in sorted(arrays.items(), key=lambda item: (item[0].count(None), -_fullness(item[1]))):
        if group := _group(route, rows):
            yield plain_name(next((step for step in reversed(route) if step), "")) or "items", group


def _fullness(rows: list[dict[str, Any]]) -> float:
    return len(rows) * math.sqrt(len(rows[0]))


def _collect(value: Any, route: Route, arrays: dict[Route, list[dict[str, Any]]]) -> None:
    if len(route) > _DEEPEST_ARRAY:
        return
    if isinstance(value, list):
        each = (*route, None)
        for item in value:
            if isinstance(item, dict):
                arrays[each].append(item)
                _collect(item, each, arrays)
    elif isinstance(value, dict):
        for name, member in value.items():
            if isinstance(member, dict | list):
                _collect(member, (*route, name), arrays)


def _group(route: Route, rows: list[dict[str, Any]]) -> GroupSpec | None:
    columns: dict[Route, list[Any]] = defaultdict(list)
    for row in rows:
        for member, value in _leaves(row, ()):
            columns[member].append(value)
    commonest = set(sorted(columns, key=lambda member: (-len(columns[member]), len(member)))[:_MOST_FIELDS])
    fields: dict[str, FieldSpec] = {}
    unique: list[str] = []
    for member, values in columns.items():
        if member in commonest:
            name = unused_name(plain_name(" ".join(filter(None, member))) or "value", fields)
            fields[name] = FieldSpec(json=_path(member), limit=1, optional=len(values) < len(rows))
            if len({value for value in values if type(value) in (int, str)}) == len(rows):
                unique.append(name)
    return GroupSpec(json=_path(route), key=_key(unique), fields=fields) if fields else None


def _leaves(row: dict[str, Any], route: Route) -> Iterator[tuple[Route, Any]]:
    """Each value that fills one cell: a scalar, or an array of them."""
    for name, value in row.items():
        if isinstance(value, dict):
            if len(route) + 1 < _DEEPEST_FIELD:
                yield from _leaves(value, (*route, name))
        elif value not in (None, "", []) and not (isinstance(value, list) and isinstance(value[0], dict)):
            yield (*route, name), value


def _key(unique: list[str]) -> str | None:
    whole = (key for key in _KEYS if key in unique)
    ending = (name for key in _KEYS for name in unique if name.endswith(f"_{key}"))
    return next(whole, None) or next(ending, None)


def _path(route: Route) -> str:
    return "$" + "".join(map(_step, route))


def _step(name: str | None) -> str:
    if name is None:
        return "[*]"
    return f".{name}" if _SHORTHAND.fullmatch(name) else f"[{msgspec.json.encode(name).decode()}]"
