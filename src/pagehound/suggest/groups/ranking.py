"""A page's repeating records as the groups of a template."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from pagehound.page import Page
from pagehound.page.text import lines_of
from pagehound.record import is_empty
from pagehound.rules.spec import GroupSpec, TemplateSpec
from pagehound.rules.template import Template
from pagehound.suggest.groups.fields import fields_of
from pagehound.suggest.groups.json_arrays import json_groups
from pagehound.suggest.groups.keys import key_of
from pagehound.suggest.groups.names import group_name, unused_name
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.rows import RowSet, ranked_row_sets
from pagehound.suggest.groups.selectors import row_selector
from pagehound.suggest.groups.shapes import spread

_LEAST_SHARE = 0.05
"""Of the best group's score. Below it come lists of tags and the like."""
_MOST_TRIED = 500
_MOST_READ = 1_000_000
"""Characters. Rows inside rows are read once for each level."""


def suggest_groups(page: Page, limit: int = 5) -> dict[str, dict[str, Any]]:
    """The `groups:` of a template, best first. It needs `noscript: true` if `needs_noscript(page)`."""
    if page.kind == "json":
        found = json_groups(page.json)
    elif page.kind == "feed":
        found = json_groups({"entries": page.entries})
    else:
        found = _element_groups(page)
    groups: dict[str, dict[str, Any]] = {}
    for name, group in islice(found, limit):
        groups[unused_name(name, groups)] = msgspec.to_builtins(group)
    return groups


def needs_noscript(page: Page) -> bool:
    """Whether the page's content, and so its groups, lie in `<noscript>`, as on some forums."""
    if page.kind != "html":
        return False
    hidden = sum(len(element.text) for element in page.tree().iter_elements("noscript"))
    return hidden > 500 and len(page.text(noscript=True)) > 3 * len(lines_of(page.tree()))


def _element_groups(page: Page) -> Iterator[tuple[str, GroupSpec]]:
    noscript = needs_noscript(page)
    outline = Outline(page.tree(noscript=noscript))
    row_sets = ranked_row_sets(outline)
    used = bytearray(len(outline.boxes))
    for row_set in row_sets:
        if row_set.score < _LEAST_SHARE * row_sets[0].score:
            break
        if row_set.regularity < 0.4 or _overlap(row_set.rows, used) or row_set.is_running_text or row_set.is_menu:
            continue
        if group := group_of(page, outline, row_set, noscript):
            for row in row_set.rows:
                used[row.start : row.end] = b"\1" * (row.end - row.start)
            yield group_name(row_set.rows[-1], group.fields), group


def _overlap(rows: list[Box], used: bytearray) -> bool:
    """Whether these are parts or wrappers of rows that are in a group already."""
    sample = spread(rows, 20)
    return 3 * sum(used.find(1, row.start, row.end) >= 0 for row in sample) >= len(sample)


def group_of(page: Page, outline: Outline, row_set: RowSet, noscript: bool, css: str = "") -> GroupSpec | None:
    """The rows as a group, with what a run of it shows: which fields some rows lack, and which is a key."""
    if not (fields := fields_of(page, outline, row_set)):
        return None
    group = GroupSpec(css=css or row_selector(outline, row_set), fields=fields)
    longest = max(row.length for row in row_set.rows)
    limit = max(5, min(_MOST_TRIED, _MOST_READ // (longest + 1)))
    template = Template(TemplateSpec(groups={"rows": replace(group, limit=limit)}, noscript=noscript))
    rows = template.extract(page).groups["rows"]
    columns = {name: [row[name] for row in rows] for name in group.fields}
    fields = {
        name: replace(field, optional=any(map(is_empty, columns[name])))
        for name, field in group.fields.items()
        if not all(map(is_empty, columns[name]))
    }
    is_group = len(rows) >= min(len(row_set.rows), 2) and fields.keys() - {"id"}
    return replace(group, fields=fields, key=key_of(columns)) if is_group else None
