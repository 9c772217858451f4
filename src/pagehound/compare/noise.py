"""From a false alarm to the narrowest ignore rule that would have silenced it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pagehound.compare.ages import mask_ages
from pagehound.compare.ignore import Ignore
from pagehound.compare.presets import PATTERNS
from pagehound.compare.text import difference
from pagehound.page.text import tidy_lines
from pagehound.record import Value

MAX_RULES = 10
_MOST_WHOLE_LINES = 2
_LONGEST_FREE_TEXT = 160  # a wildcard in a longer line could hide the rest of a paragraph
_MOMENT = f"(?:{PATTERNS['dates']}|{PATTERNS['times']})"
_STAMP = rf"{_MOMENT}(?:,? (?:at |um |à |- )?{_MOMENT})?"
_CODE = r"(?<![a-z\d-])(?=[a-z-]{0,64}\d)(?=[\d-]{0,64}[a-z])[a-z\d-]{8,}"
_VALUE = re.compile(rf"({_STAMP}|{_CODE}|\d+(?:[.,]\d+)*)", re.IGNORECASE)
_WORD, _GAP = r"[^\W\d]{1,20}", r"[^\w\0]"
_WORDS_BEFORE = re.compile(rf"(?:{_WORD}{_GAP}{{1,3}})?{_WORD}{_GAP}{{0,6}}$")
_WORDS_AFTER = re.compile(rf"{_GAP}{{0,6}}{_WORD}")


class _Edit(Struct, frozen=True):
    """A regex for what varies, and for the words on each side of it."""

    before: str
    varying: str
    after: str = ""

    def halves(self) -> list[str]:
        return [self.varying + self.after, self.before + self.varying] if self.before and self.after else []


def narrowest_ignore(pairs: Sequence[tuple[Value, Value]], current: Ignore) -> Ignore | None:
    """`current` plus what makes each old value equal to its new one, or None if only a broad rule would."""
    for preset in ("order", "case"):
        wider = replace(current, presets=(*current.presets, preset))
        if len(_unequal(pairs, wider)) < len(_unequal(pairs, current)):
            current = wider
    edits = [edit for old, new in _unequal(pairs, current) for edit in _edits(old, new, current)]
    # When many rows have "12 views", one rule for them all also covers the next row.
    common = Counter(half for edit in set(edits) for half in edit.halves())
    rules = dict.fromkeys(
        next((half for half in edit.halves() if common[half] > 1), edit.before + edit.varying + edit.after)
        for edit in edits
    )
    if len(rules) > MAX_RULES:
        return None
    result = replace(current, regex=(*current.regex, *rules))
    return None if _unequal(pairs, result) else result


def _unequal(pairs: Sequence[tuple[Value, Value]], ignore: Ignore) -> list[tuple[Value, Value]]:
    return [(old, new) for old, new in pairs if ignore.normalise(old) != ignore.normalise(new)]


def _text(value: Value) -> str:
    if isinstance(value, list | dict):
        return "\n".join(map(_text, value.values() if isinstance(value, dict) else value))
    return tidy_lines(value) if isinstance(value, str) else ""


def _edits(old_value: Value, new_value: Value, ignore: Ignore) -> Iterator[_Edit]:
    old_text, new_text = (mask_ages(ignore.strip(_text(value))) for value in (old_value, new_value))
    for above, old, new in _changed_blocks(old_text, new_text):
        if len(old) == len(new):
            for old_line, new_line in zip(old, new, strict=True):
                if _unequal([(old_line, new_line)], ignore):
                    yield from _line_edits(above, old_line, new_line)
                above = new_line if old_line == new_line else ""
        elif len(lines := sorted(set(old) ^ set(new))) <= _MOST_WHOLE_LINES:
            yield from (_Edit("", f"^{_any_values(line)}$") for line in lines if _WORDS_AFTER.search(line))


def _changed_blocks(old_text: str, new_text: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each run of lines that differ: the line above it, its old lines and its new ones."""
    above = old = new = ""
    for span in difference(old_text, new_text):
        first, *rest = span.text.split("\n") if span.kind == "same" else [span.text]
        old += "" if span.kind == "added" else first
        new += "" if span.kind == "removed" else first
        for line in rest:
            if old != new:
                yield above, tidy_lines(old).splitlines(), tidy_lines(new).splitlines()
            above, old, new = new if old == new else "", line, line
    if old != new:
        yield above, tidy_lines(old).splitlines(), tidy_lines(new).splitlines()


def _line_edits(above: str, old_line: str, new_line: str) -> Iterator[_Edit]:
    old, new = _VALUE.split(old_line), _VALUE.split(new_line)  # words and values, by turns
    if old[::2] != new[::2]:
        if max(len(old_line), len(new_line)) <= _LONGEST_FREE_TEXT:
            yield from _free_text_edit(old_line, new_line)
        return
    changed = [index for index in range(1, len(new), 2) if old[index] != new[index]]
    for first in (index for index in changed if index - 2 not in changed):
        last = next(index for index in changed if index >= first and index + 2 not in changed)
        varying = "".join(
            _either(old[index], new[index]) if index % 2 else _escaped(new[index]) for index in range(first, last + 1)
        )
        before, after = _words_before(new[first - 1]), _WORDS_AFTER.match(new[last + 1])
        if before.rstrip().endswith(":") or (before and not after):
            yield _Edit(before, varying)
        elif after:
            yield _Edit(before, varying, _escaped(after[0]))
        else:
            head, tail = (_escaped("".join(part)) for part in (new[:first], new[last + 1 :]))
            label = _words_before(above)
            # With no word near it, a plain number could as well be a price.
            if label or re.search(r"[^\W\d]|\d[:/-]\d", new_line):
                yield _Edit(rf"{label}\n" if label else "^", f"{head}{varying}{tail}$")


def _free_text_edit(old_line: str, new_line: str) -> Iterator[_Edit]:
    """Words that vary after a fixed start of the line, as in "Tip of the day: …"."""
    old, new = old_line.split(" "), new_line.split(" ")
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    labels = [index + 1 for index, word in enumerate(new[:start]) if word.endswith(":")]
    if labels:
        start = labels[-1]
    head, tail = " ".join(new[:start]), " ".join(new[len(new) - end :][:3])
    if "\0" in head + tail or not (labels or start + end > 2) or not _WORDS_AFTER.search(head + tail):
        return
    opening = _any_values(" ".join(head.split(" ")[-4:])) if head else "^"
    yield _Edit("", f"{opening}.*?{_any_values(tail)}" if end > 1 or (end and not labels) else f"{opening}.*")


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _words_before(text: str) -> str:
    found = _WORDS_BEFORE.search(text[-50:])
    return _escaped(found[0]) if found else ""


def _any_values(line: str) -> str:
    parts = enumerate(_VALUE.split(line))
    return "".join(_shape(part) if index % 2 else _escaped(part) for index, part in parts)


def _either(old: str, new: str) -> str:
    shapes = sorted({_shape(old), _shape(new)}, key=lambda shape: (-len(shape), shape))
    return shapes[0] if len(shapes) == 1 else f"(?:{'|'.join(shapes)})"


def _shape(value: str) -> str:
    """A regex for values like this one."""
    if re.fullmatch(_STAMP, value, re.IGNORECASE):
        parts = re.findall(r"(\d+)|([^\W\d]+)|(.)", value)
        return "".join(r"\d+" if digits else r"\p{L}+" if word else _escaped(sign) for digits, word, sign in parts)
    return r"[\w-]+" if re.fullmatch(_CODE, value, re.IGNORECASE) else r"\d[\d,.]*"


def _escaped(text: str) -> str:
    """Unlike `re.escape`, this leaves spaces readable."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)
