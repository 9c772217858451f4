"""Values, messages and errors as the pages write them."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape
from msgspec import UNSET

from pagehound.compare.align import shared
from pagehound.compare.describe import MAX_LINES, shown
from pagehound.compare.records import changed_rule
from pagehound.record import Change, Value, is_empty

_MARKS = re.compile(r"\[-(.+?)-\]|\{\+(.+?)\+\}")
_ROW = re.compile(r"(.+?): ([-+~]) ")
_ROW_BADGES = {"+": ("good", "Added"), "-": ("bad", "Removed"), "~": ("", "Changed")}


def amount(number: float) -> str:
    """19.9 is most often a price, and reads better as 19.90."""
    return f"{number:,.2f}" if isinstance(number, float) and round(number, 2) == number else f"{number:,}"


def written(value: Value, length: int = 2000) -> str:
    if value is UNSET:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return amount(value)
    text = "" if is_empty(value) else "\n".join(map(written, value)) if isinstance(value, list) else shown(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def differing(change: Change) -> tuple[Value, Value, int]:
    """Its old and new value. Of two lists, only the items that went and came, and how many stayed."""
    old, new = change.old, change.new
    if not (isinstance(old, list) and isinstance(new, list)):
        return old, new, 0
    old, new, stayed = list(old), list(new), 0
    for old_start, new_start, size in reversed(shared(list(map(shown, old)), list(map(shown, new)))):
        del old[old_start : old_start + size], new[new_start : new_start + size]
        stayed += size
    return old, new, stayed


def sentence(text: str) -> Markup:
    """One of our own messages, standing alone."""
    return _coded(text if re.match(r"\S*[:/.]", text) else text[:1].upper() + text[1:])


def marked(line: str, changes: Sequence[Change] = ()) -> Markup:
    """A line of the message about these changes, with what came and went as elements."""
    groups, row = {change.group for change in changes}, _ROW.match(line)
    if row and row[1] in groups:
        badge = Markup('<span class="badge {}">{}</span> ').format(*_ROW_BADGES[row[2]])
        return badge + f"{row[1]}: " * (len(groups) > 1) + marked(line[row.end() :])
    for change in changes[:MAX_LINES]:
        name = changed_rule(change)
        if change.kind == "missing" and line.startswith(f"{name}: finds nothing"):
            return _coded(line)
        numbers = {type(change.old), type(change.new)} <= {int, float}
        if numbers and line == f"{name}: {shown(change.old)} → {shown(change.new)}":
            return Markup("{}: <del>{}</del> <ins>{}</ins>").format(name, written(change.old), written(change.new))
    text = str(escape(line))
    return Markup(_MARKS.sub(lambda found: f"<del>{found[1]}</del>" if found[1] else f"<ins>{found[2]}</ins>", text))


def _coded(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
