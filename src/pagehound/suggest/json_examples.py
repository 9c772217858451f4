"""Rules for values that are in JSON: a response, a page's JSON-LD, or the data of a script."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pagehound.page import Page
from pagehound.rules.spec import Conversion, FieldSpec, GroupSpec
from pagehound.suggest.naming import words_of
from pagehound.suggest.typed_value import TypedValue

Steps = tuple[str | int, ...]
_SCRIPT_MEMBER = re.compile(r'"([A-Za-z_][\w-]{1,40})"\s*:\s*(?:"([^"\\]{1,300})"|(-?\d[\d.]{0,20}))')


class Leaf(NamedTuple):
    steps: Steps
    conversion: Conversion | None
    cost: float


def path_of(steps: Sequence[str | int | None]) -> str:
    """JSONPath, with None for every item of a list."""
    path = "$"
    for step in steps:
        if isinstance(step, str):
            plain = re.fullmatch(r"[A-Za-z_]\w*", step, re.ASCII)
            path += f".{step}" if plain else f"[{json.dumps(step, ensure_ascii=False)}]"
        else:
            path += "[*]" if step is None else f"[{step}]"
    return path


def scalars(document: Any) -> Iterator[tuple[Steps, Any]]:
    stack: list[tuple[Steps, Any]] = [((), document)]
    while stack:
        steps, node = stack.pop()
        if isinstance(node, dict | list):
            members = list(node.items() if isinstance(node, dict) else enumerate(node))
            stack += [((*steps, step), member) for step, member in reversed(members)]
        elif node is not None:
            yield steps, node


def leaves(document: Any, value: TypedValue) -> list[Leaf]:
    """Where the value is in a JSON document, likeliest first."""
    found = []
    clue = value.text[:4] if value.is_date else ""
    for steps, scalar in scalars(document):
        cost = len(steps) / 10 + set(words_of(value.name)).isdisjoint(words_of(str(steps[-2:])))
        if not isinstance(scalar, str):
            if json.dumps(scalar) == value.squashed or (scalar == value.number and not isinstance(scalar, bool)):
                found.append(Leaf(steps, None, cost))
        elif clue in scalar and (match := value.match(scalar)):
            found.append(Leaf(steps, match.conversion, cost + match.cost))
        elif value.number is None and len(value.squashed) > 3 and value.is_in(scalar):
            found.append(Leaf(steps, None, cost + 30))
    return sorted(found, key=lambda leaf: leaf.cost)


def json_ld_fields(page: Page, value: TypedValue) -> Iterator[tuple[FieldSpec, float]]:
    """A site writes its JSON-LD from one template, so a path outlasts all but the best selectors."""
    for leaf in leaves(page.json_ld, value)[:4]:
        steps = leaf.steps[1:]
        if "@graph" in steps[:2]:
            steps = steps[steps.index("@graph") + 1 :]
        steps = steps[1:] if steps and isinstance(steps[0], int) else steps
        later_items = sum(isinstance(step, int) and step > 0 for step in steps)
        base = 2.6 if value.number is None else 1.4  # a sale changes the markup around a price
        cost = base + leaf.cost + 8 * later_items + 8 * ("itemListElement" in steps)
        yield FieldSpec(json=path_of(steps), limit=1, as_=leaf.conversion), cost


def script_fields(page: Page, value: TypedValue) -> Iterator[FieldSpec]:
    """For data that only a script holds, such as `"stock": 12`."""
    for member in _SCRIPT_MEMBER.finditer(page.source):
        raw = member[2] or member[3]
        if value.text.lower() in raw.lower() and (match := value.match(raw)):
            captured = r'"([^"]*)"' if member[2] else r"(-?[\d.]+)"
            yield FieldSpec(regex=rf'"{member[1]}"\s*:\s*{captured}', limit=1, as_=match.conversion)


def response_rules(
    document: Any, found: dict[str, list[list[Leaf]]]
) -> tuple[dict[str, FieldSpec], dict[str, GroupSpec]]:
    """`found` has the leaves of each example of each name. Members of a list of objects make a group."""
    fields: dict[str, FieldSpec] = {}
    columns: dict[Steps, dict[str, FieldSpec]] = {}
    for name, (first, *others) in found.items():
        shared = (leaf for leaf in first if all(_any_items(leaf) in map(_any_items, other) for other in others))
        leaf = next(shared, first[0])
        cut = _row_step(document, leaf.steps)
        rest = leaf.steps if cut is None else leaf.steps[cut + 1 :]
        as_list = bool(others) and any(isinstance(step, int) for step in rest)
        path = path_of(_any_items(leaf)[-len(rest) :] if as_list else rest)
        field = FieldSpec(json=path, limit=None if as_list else 1, as_=leaf.conversion)
        (fields if cut is None else columns.setdefault(leaf.steps[:cut], {}))[name] = field
    groups: dict[str, GroupSpec] = {}
    for steps, members in columns.items():
        name = str(steps[-1]) if steps and str(steps[-1]).strip() else "rows"
        groups[free_name(name, [*fields, *groups])] = GroupSpec(json=path_of([*steps, None]), fields=members)
    return fields, groups


def free_name(name: str, taken: Sequence[str]) -> str:
    names = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(one for one in names if one not in taken)


def _any_items(leaf: Leaf) -> list[str | None]:
    return [step if isinstance(step, str) else None for step in leaf.steps]


def _row_step(document: Any, steps: Steps) -> int | None:
    """Which step picks one of several objects from a list."""
    node = document
    for place, step in enumerate(steps):
        holder, node = node, node[step]
        if isinstance(holder, list) and len(holder) > 1 and isinstance(node, dict):
            return place
    return None
