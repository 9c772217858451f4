"""A new selector for a rule that matched on an old version of a page and finds nothing on the new one."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz, process
from turbohtml import Element

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.record import Value, is_empty
from pagehound.rules.finders import finder_for
from pagehound.rules.macros import Times
from pagehound.rules.scope import Reading, RowScope, Scope
from pagehound.rules.spec import FieldSpec, GroupSpec, TemplateSpec
from pagehound.rules.template import Template
from pagehound.rules.xpath import XPath
from pagehound.suggest.candidates import is_inside
from pagehound.suggest.columns import Cell, column_for
from pagehound.suggest.likeness import Versions
from pagehound.suggest.relocation import relocate, spread
from pagehound.suggest.texts import fold

_XPATH_TAIL = re.compile(r"(?<!/)//?(?:@([\w:-]+)|text\(\)(?:\[[^\]]*\])*)\s*$")


class Repair(Struct, frozen=True, omit_defaults=True):
    rule: str
    css: str
    """Takes the place of the rule's `css` or `xpath`. Its other settings stay."""
    value: Value
    """What the mended rule gives on the new page: for a group its rows, for `group.field` each row's value."""
    fields: dict[str, str] = {}
    """For a group, the selectors of those of its fields that need new ones too."""


def can_repair(template: Template, rule: str) -> bool:
    """Whether the rule finds elements, by CSS or XPath."""
    group, field = _names_in(template.spec, rule)
    return (group, field) != (None, None) and _finds_elements(_spec_of(template.spec, group, field))


def propose(template: Template, rule: str, old: Page, new: Page) -> Repair | None:
    """`rule` is a field, a group or `group.field`. None means that its element is gone."""
    if not can_repair(template, rule):
        raise UsageError(f"`{rule}` is no rule that finds elements by `css` or `xpath`, so it cannot be repaired")
    spec = template.spec
    group, field = _names_in(spec, rule)
    before, after = (Scope(Reading(page, spec, Times.at(datetime.now(UTC)), None)) for page in (old, new))
    outer = spec.groups[group] if group else _spec_of(spec, None, field)
    matches = _elements(outer, before)
    if not matches:
        raise UsageError(f"`{rule}` finds nothing on the old page either; give a page where it still matched")
    css: str | None
    fields: dict[str, str] = {}
    if isinstance(outer, GroupSpec) and field:
        css = _Rows(outer, before, after, matches, _elements(outer, after)).column(field)
    else:
        attr = _as_elements(outer).attr if isinstance(outer, FieldSpec) else None
        css = relocate(before.node, after.node, matches, attr, first_only=outer.limit == 1)
        if css and isinstance(outer, GroupSpec):
            fields = dict(_Rows(outer, before, after, matches, after.node.select(css)).mended_columns())
    return _tried(spec, Repair(rule, css, None, fields), new) if css else None


def mended(spec: TemplateSpec, repair: Repair) -> TemplateSpec:
    """The template with the repair in it."""
    name, field = _names_in(spec, repair.rule)
    if name is None:
        if field is None:
            raise UsageError(f"the template no longer has a rule `{repair.rule}` to repair")
        return replace(spec, fields=spec.fields | {field: _with_css(spec.fields[field], repair.css)})
    group = spec.groups[name] if field else _with_css(spec.groups[name], repair.css)
    changed = {field: repair.css} if field else repair.fields
    fields = {key: _with_css(old, changed[key]) if key in changed else old for key, old in group.fields.items()}
    return replace(spec, groups=spec.groups | {name: replace(group, fields=fields)})


def _tried(spec: TemplateSpec, repair: Repair, page: Page) -> Repair | None:
    """The repair with the value that it gives, unless it gives none."""
    group, field = _names_in(spec, repair.rule)
    spec = mended(spec, repair)
    if group:
        alone = replace(spec, fields={}, groups={group: spec.groups[group]}, searches={}, changes=None)
        rows = Template(alone).extract(page).groups[group]
        value: Value = [row[field] for row in rows] if field else rows
        cells = value if field else [cell for row in rows for cell in row.values()]
    else:
        alone = replace(spec, fields={repair.rule: spec.fields[repair.rule]}, groups={}, searches={}, changes=None)
        value = Template(alone).extract(page).fields[repair.rule]
        cells = [value]
    return None if all(map(is_empty, cells)) else replace(repair, value=value)


class _Rows:
    """A group's rows on both pages, and a few old ones each paired with the new row that is most like it."""

    def __init__(self, group: GroupSpec, before: Scope, after: Scope, old: list[Element], new: list[Element]) -> None:
        self._group = group
        self._before, self._after = before.reading, after.reading
        self._old, self._new = old, new
        self._texts = [fold(row.text)[:300] for row in new]
        self._pairs: dict[Element, tuple[Element, Versions, bool]] = {}

    def mended_columns(self) -> Iterator[tuple[str, str]]:
        """A selector that still finds something may find another column now, so it must agree with the search."""
        for name, spec in self._group.fields.items():
            if _finds_elements(spec) and (cells := self._cells(spec)):
                found = ((self._in(row, spec, self._after), elements) for row, elements in cells)
                if not any(set(now[:1]) & set(elements) for now, elements in found):
                    yield name, column_for(self._new, cells).css

    def column(self, name: str) -> str | None:
        cells = self._cells(self._group.fields[name])
        return column_for(self._new, cells).css if cells else None

    def _in(self, row: Element, spec: FieldSpec, reading: Reading) -> list[Element]:
        return [one for one in _elements(spec, RowScope(reading, row), self._group) if is_inside(one, row)]

    def _paired(self, row: Element) -> tuple[Element, Versions, bool]:
        """The likest new row, the two compared, and whether it tells of something else than the old one."""
        if row not in self._pairs:
            [(_, likeness, place)] = process.extract(fold(row.text)[:300], self._texts, scorer=fuzz.ratio, limit=1)
            self._pairs[row] = self._new[place], Versions(row, self._new[place]), likeness < 80
        return self._pairs[row]

    def _cells(self, spec: FieldSpec) -> list[Cell]:
        """Where the field is in some of the new rows, if it is found again in most of those tried."""
        filled = [(row, matches) for row in spread(self._old, 200) if (matches := self._in(row, spec, self._before))]
        tried = spread(filled, 4) if self._new else []
        cells = []
        for row, matches in tried:
            twin, versions, varies = self._paired(row)
            attr = _as_elements(spec).attr
            if found := versions.successor(matches[0], matches, attr, varies):
                wrappers = [found] if attr else versions.new_index.wrappers(found)
                cells.append(Cell(twin, [one for one in wrappers if is_inside(one, twin)]))
        return cells if 2 * len(cells) >= len(tried) else []


def _names_in(spec: TemplateSpec, rule: str) -> tuple[str | None, str | None]:
    """The group and the field that a rule's name stands for. Either name may hold a dot."""
    if rule in spec.fields:
        return None, rule
    if rule in spec.groups:
        return rule, None
    pairs = ((name, field) for name, group in spec.groups.items() for field in group.fields)
    return next((pair for pair in pairs if ".".join(pair) == rule), (None, None))


def _spec_of(spec: TemplateSpec, group: str | None, field: str | None) -> FieldSpec | GroupSpec:
    if group is None:
        return spec.fields[field or ""]
    return spec.groups[group].fields[field] if field else spec.groups[group]


def _finds_elements(spec: FieldSpec | GroupSpec) -> bool:
    return bool(spec.css or (spec.xpath and XPath(spec.xpath).gives_nodes))


def _as_elements[Spec: FieldSpec | GroupSpec](spec: Spec) -> Spec:
    """The rule with an XPath's last step, if that is `@name` or `text()`, turned into what CSS rules use."""
    if isinstance(spec, FieldSpec) and (tail := _XPATH_TAIL.search(spec.xpath or "")) and tail.start():
        return replace(spec, xpath=tail.string[: tail.start()], attr=tail[1])
    return spec


def _with_css[Spec: FieldSpec | GroupSpec](spec: Spec, css: str) -> Spec:
    return replace(_as_elements(spec), css=css, xpath=None)


def _elements[Spec: FieldSpec | GroupSpec](spec: Spec, scope: Scope, within: GroupSpec | None = None) -> list[Element]:
    """The elements that a rule takes its values from."""
    spec = _as_elements(spec)
    attr = spec.attr if isinstance(spec, FieldSpec) else None
    found = (one for one in finder_for(spec, within).find(scope, None) if isinstance(one, Element))
    return [one for one in found if not attr or one.attr(attr.lower()) is not None]
