"""How a page's new record differs from its baseline."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec import Struct

from pagehound.compare.ignore import Ignore
from pagehound.compare.rows import row_changes
from pagehound.record import Change, Record, Value, is_empty
from pagehound.rules.spec import FieldSpec
from pagehound.rules.template import ENTRIES, TEXT, Template
lazy from pagehound.compare.highlight import inline
lazy from pagehound.compare.text import Span, difference, passages

Rule = tuple[str, str | None]
"""A field or a group, or a group and one of its fields."""
MATCHES_AGAIN = "matches again"


class Comparison(Struct):
    changes: list[Change]
    missing: list[str]
    """The rules that find nothing now. A group's field is named `group.field`."""
    baseline: Record
    """The new record, with its last good value for each rule that finds nothing."""
    text_changed: bool = False


def compare(
    old: Record | None,
    new: Record,
    template: Template,
    ignore: Ignore,
    *,
    was_missing: Collection[str] = (),
    edited: Collection[str] = (),
) -> Comparison:
    """Compare `new` with the baseline `old`. An `edited` rule starts afresh, as all do on a first check.

    A dated pattern that finds nothing gets its last value back, in `new` itself.
    """
    for name, rule in template.rules.items():
        if old and rule.dated_pattern and name not in edited and is_empty(new.value(name)):
            new.take(name, old)
    unedited = None if old is None else msgspec.structs.replace(old, fields=_without(old.fields, edited))
    absent = list(_absent(unedited, new, template, was_missing))
    missing = [rule_name(rule) for rule in absent]
    changes = [
        _went_missing(rule, None if rule[0] in edited or name in edited else old, new)
        for rule, name in zip(absent, missing, strict=True)
        if name not in was_missing or name in edited or rule[0] in edited
    ]
    if old is None:
        return Comparison(changes, missing, new)
    baseline = msgspec.structs.replace(
        new, fields=dict(new.fields), groups=dict(new.groups), identity=dict(new.identity)
    )
    for name, column in absent:
        if column is None and name not in edited:
            baseline.take(name, old)
    passed_over = {*missing, *edited}
    # A column of a group that has no rows is still missing, and is not told again when the rows come back.
    missing += [name for name in was_missing if name.rpartition(".")[0] in set(missing) - set(edited)]
    changes += _field_changes(old, new, template, ignore, passed_over, was_missing)
    changes += _group_changes(old, new, template, ignore, passed_over, was_missing)
    for name, search in new.searches.items():
        if name not in edited and search and (before := old.searches.get(name)) and before.match != search.match:
            changes.append(Change("changed", search=name, old=before.match, new=search.match))
    if old.text is None or new.text is None or ignore.same(old.text, new.text):
        return Comparison(changes, missing, baseline)
    return Comparison(
        [*changes, _text_change(old.text, new.text, text_name(template), ignore)], missing, baseline, True
    )


def _without(values: dict[str, Value], names: Collection[str]) -> dict[str, Value]:
    return {name: value for name, value in values.items() if name not in names}


def rule_name(rule: Rule) -> str:
    return ".".join(part for part in rule if part is not None)


def changed_rule(change: Change) -> str:
    """The name of the rule that a change is about."""
    return ".".join(part for part in (change.group, change.field, change.search) if part is not None)


def text_name(template: Template) -> str:
    """The `field` of a change in the page's text."""
    return f"page.{TEXT}" if TEXT in template.rules else TEXT


def edited_rules(old: Template, new: Template) -> set[str]:
    """The rules of `new` that `old` lacks or defines differently. Being optional, or kept in lines, is no edit."""
    before, after = dict(_definitions(old)), dict(_definitions(new))
    return {name for name, definition in after.items() if before.get(name) != definition}


def _definitions(template: Template) -> Iterator[tuple[str, object]]:
    spec = template.spec
    if template.is_plain:
        yield ENTRIES, "feed"
    yield from spec.searches.items()
    yield from ((name, _essence(field)) for name, field in spec.fields.items())
    for name, group in spec.groups.items():
        yield name, (group.kind, getattr(group, group.kind), group.limit)
        yield from ((f"{name}.{column}", _essence(field)) for column, field in group.fields.items())


def _essence(field: FieldSpec) -> FieldSpec:
    return msgspec.structs.replace(field, optional=False, keep="text" if field.keep == "lines" else field.keep)


def _absent(old: Record | None, new: Record, template: Template, was_missing: Collection[str]) -> Iterator[Rule]:
    """An element that has lost its text counts, as when a script has taken over filling it in."""
    spec, before = template.spec, old or Record()
    if template.is_plain and old and old.groups.get(ENTRIES) and not new.groups.get(ENTRIES):
        yield ENTRIES, None
    for name, field in spec.fields.items():
        lost = is_empty(new.fields[name]) or (_is_blank(new.fields[name]) and not _is_blank(before.fields.get(name)))
        if lost and not (field.optional or template.fields[name].dated_pattern):
            yield name, None
    for name, group in spec.groups.items():
        if rows := new.groups[name]:
            for column in (column for column, field in group.fields.items() if not field.optional):
                cells, earlier = [row[column] for row in rows], [row.get(column) for row in before.groups.get(name, ())]
                had_text = f"{name}.{column}" in was_missing or not _is_blank(earlier)
                if all(map(is_empty, cells)) or (had_text and _is_blank(cells)):
                    yield name, column
        elif not (group.optional or template.groups[name].dated_pattern):
            yield name, None


def _is_blank(value: Value) -> bool:
    return all(map(_is_blank, value)) if isinstance(value, list) else value is None or value == ""


def _went_missing(rule: Rule, old: Record | None, new: Record) -> Change:
    (name, column), full_name = rule, rule_name(rule)
    problem = next((problem for problem in new.problems if problem.field == full_name), None)
    note = f"found {problem.raw[:200]!r}: {problem.message}" if problem else new.misses.get(full_name)
    note = note or ("it is there, but empty" if column is None and not is_empty(new.value(name)) else None)
    if name in new.fields:
        return Change("missing", field=name, old=old.fields.get(name) if old else None, new=new.fields[name], note=note)
    rows = old.groups.get(name) if old else None
    before = [row.get(column) for row in rows] if rows and column else rows
    return Change("missing", group=name, field=column, old=before, new=None, note=note)


def _field_changes(
    old: Record, new: Record, template: Template, ignore: Ignore, passed_over: set[str], was_missing: Collection[str]
) -> Iterator[Change]:
    for name in template.fields:
        if name in passed_over:
            continue
        before, after = old.fields.get(name), new.fields[name]
        if name in was_missing and is_empty(after):  # it has been made optional
            continue
        if not ignore.same(old.identity.get(name, before), new.identity.get(name, after)):
            yield Change("changed", field=name, old=before, new=after)
        elif name in was_missing:
            yield Change("changed", field=name, old=None, new=after, note=MATCHES_AGAIN)


def _group_changes(
    old: Record, new: Record, template: Template, ignore: Ignore, passed_over: set[str], was_missing: Collection[str]
) -> Iterator[Change]:
    for name, rows in new.groups.items():
        if name in passed_over or (name in was_missing and not rows):
            continue
        columns = template.layout.groups[name]
        skip = [column for column in columns if f"{name}.{column}" in (*passed_over, *was_missing)]
        changes = row_changes(name, old, new, template.key_of(name), ignore, skip)
        yield from changes
        if name in was_missing and not changes:
            yield Change("changed", group=name, note=MATCHES_AGAIN)
        for column in skip:
            values = [row[column] for row in rows]
            if f"{name}.{column}" not in passed_over and not all(map(is_empty, values)):
                yield Change("changed", group=name, field=column, old=None, new=values, note=MATCHES_AGAIN)


def _text_change(old: str, new: str, name: str, ignore: Ignore) -> Change:
    """`old` and `new` hold the passages that differ, and `note` marks the words."""

    def side(passage: list[Span], without: str) -> Value:
        return "".join(span.text for span in passage if span.kind != without).strip()

    found = passages(difference(ignore.strip(old), ignore.strip(new)))
    real = [passage for passage in found if not ignore.same(side(passage, "added"), side(passage, "removed"))]
    before, after = (
        "\n".join(filter(None, (side(p, without) for p in real or found))) for without in ("added", "removed")
    )
    return Change(
        "changed", field=name, old=before, new=after, note="\n".join(inline(p).strip() for p in real or found)
    )
