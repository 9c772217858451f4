"""Values and changes in words."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from pagehound.compare.records import MATCHES_AGAIN, changed_rule
from pagehound.record import Change, Record, Row, Value, is_empty
from pagehound.rules.template import ENTRIES, Template
lazy from pagehound.compare.highlight import inline
lazy from pagehound.compare.text import difference, passages

MAX_LINES = 100
_SHORT = 100
_LONG = 2000


def describe(changes: Sequence[Change], template: Template, max_lines: int | None = MAX_LINES) -> str:
    """A line or a few for each change. A field that has a message template speaks through it."""
    lines: list[str] = []
    for done, change in enumerate(changes):
        if max_lines and len(lines) >= max_lines:
            lines.append(f"… and {len(changes) - done} more changes")
            break
        own = _change(change, template).splitlines()
        if max_lines and len(own) > max_lines:
            own[max_lines:] = [f"… and {len(own) - max_lines} more lines"]
        lines += [_cut(line, _LONG) for line in own] if max_lines else own
    return "\n".join(lines)


def summarise(record: Record, template: Template) -> str:
    """A record's values, a short line for each rule."""
    if template.is_plain and record.text is not None:
        return _size(record.text)
    lines = [
        _cut(shown(value), 500) if has_message(template, name) and value else f"{name}: {brief(value)}"
        for name, value in record.fields.items()
    ]
    lines += [f"{name}: {len(rows):,} row{'s' * (len(rows) != 1)}" for name, rows in record.groups.items()]
    lines += [f"{name}: {shown(search.match)}" for name, search in record.searches.items() if search]
    if record.text is not None:
        lines.append(_size(record.text))
    return "\n".join(lines)


def _size(text: str) -> str:
    """`text` is tidy, so counting its gaps is enough."""
    words = text.count(" ") + text.count("\n") + bool(text)
    return f"{words:,} word{'s' * (words != 1)} of text"


def has_message(template: Template, field: str | None) -> bool:
    spec = template.spec.fields.get(field or "")
    return bool(spec and spec.message is not None and not spec.as_)


def shown(value: Value) -> str:
    if is_empty(value):
        return "(nothing)"
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return value or '""' if isinstance(value, str) else msgspec.json.encode(value).decode()


def brief(value: Value) -> str:
    return _cut(shown(value), _SHORT)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _change(change: Change, template: Template) -> str:
    name = changed_rule(change)
    prefix = f"{change.url} " if change.url else ""
    if not name:
        values = change.new if change.kind == "added" else change.old
        facts = "; ".join(filter(None, (change.note, *(f"{key}: {brief(value)}" for key, value in values.items()))))
        return f"{'+ new page' if change.kind == 'added' else '- page gone'}: {change.url}" + f" ({facts})" * bool(
            facts
        )
    if change.kind == "missing":
        was = "" if change.group or is_empty(change.old) else f" (was {brief(change.old)})"
        return f"{prefix}{name}: finds nothing{was}{f': {change.note}' if change.note else ''}"
    if change.note == MATCHES_AGAIN:
        return f"{prefix}{name}: {MATCHES_AGAIN}{'' if change.group else f': {shown(change.new)}'}"
    if change.group:
        return f"{prefix}{name}: {_row_change(change, template)}"
    if change.note:
        return f"{prefix}{change.note}"
    if has_message(template, change.field) and not is_empty(change.new):
        return prefix + "\n".join(map(shown, _added(change.old, change.new) or _listed(change.new)))
    return f"{prefix}{name}: {_value_change(change.old, change.new)}"


def _row_change(change: Change, template: Template) -> str:
    if change.kind == "changed":
        cells = [
            f"{name}: {_value_change(change.old[name], value)}"
            for name, value in change.new.items()
            if change.old.get(name, value) != value
        ]
        return f"~ {shown(change.key)}: {'; '.join(cells)}"
    row: Row = change.new if change.kind == "added" else change.old
    if template.is_plain and change.group == ENTRIES:
        row = {"title": row["title"], "link": row["link"]}
    cells = [f"{name}: {_cut(shown(value), 300)}" for name, value in row.items() if not is_empty(value)]
    return f"{'+' if change.kind == 'added' else '-'} {'; '.join(cells)}"


def _listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _added(old: Value, new: Value) -> list[str]:
    return list((Counter(map(shown, _listed(new))) - Counter(map(shown, _listed(old)))).elements())


def _value_change(old: Value, new: Value) -> str:
    before, after = shown(old), shown(new)
    if max(len(before), len(after)) <= _SHORT:
        return f"{before} → {after}"
    spans = difference(*("\n".join(map(shown, _listed(value))) for value in (old, new)))
    return "\n  ".join(inline(passage).strip().replace("\n", "\n  ") for passage in passages(spans))
