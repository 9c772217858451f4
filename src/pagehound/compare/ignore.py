"""What does not count as a change."""

from collections.abc import Iterator, Mapping
from itertools import compress, count
from operator import ne
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from pagehound.compare.ages import any_younger, mask_ages
from pagehound.compare.patterns import line_regex, time_limit
from pagehound.compare.presets import MASKS, mask
from pagehound.config.typed import nearest, normal_key
from pagehound.errors import ConfigError, under
from pagehound.page.text import collapse, tidy_lines
from pagehound.record import Value

Preset = Literal["dates", "times", "numbers", "order", "case"]
_LIST_KEYS = {"css": "selectors", "selector": "selectors", "preset": "presets"}
_INVISIBLE = "\u200b\ufeff\xad"


class Ignore(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A watch's `ignore`. Whoever holds the page's tree removes `selectors` from it."""

    selectors: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    regex: tuple[str, ...] = ()
    presets: tuple[Preset, ...] = ()

    def __post_init__(self) -> None:
        for index, phrase in enumerate(self.text):
            if not phrase.strip():
                raise ConfigError("is empty, so it would hide every line", "text", index)
        for index, pattern in enumerate(self.regex):
            with under("regex", index):
                line_regex(pattern)

    @staticmethod
    def shorthand(value: object) -> dict[str, list[object]]:
        """`[dates, {css: .ad}, {text: Visitors}]`: a list of presets and of single rules."""
        rules: dict[str, list[object]] = {}
        for index, item in enumerate(value if isinstance(value, list | tuple) else [value] if value else []):
            if not isinstance(item, Mapping) and normal_key(item) not in get_args(Preset):
                fix = nearest(str(item), get_args(Preset)) + " (or write {css: …}, {text: …} or {regex: …})"
                raise ConfigError(f"{item!r} is not a preset; {fix}", index)
            for key, rule in (item if isinstance(item, Mapping) else {"presets": item}).items():
                name = _LIST_KEYS.get(normal_key(key), normal_key(key))
                rules.setdefault(name, []).extend(rule if isinstance(rule, list) else [rule])
        return rules

    def same(self, old: Value, new: Value) -> bool:
        if isinstance(old, str) and isinstance(new, str):
            return old == new or (self._same_text(old, new) and not self._starts_again(old, new))
        if _sort_key(old) == _sort_key(new):
            return True
        return bool(self.normalise(old) == self.normalise(new)) and not self._starts_again(old, new)

    def _starts_again(self, old: Value, new: Value) -> bool:
        """Whether a relative time has become younger. A preset for numbers, times or order covers that too."""
        if set(self.presets) - {"case"}:
            return False
        before, after = ("\n".join(self.strip(tidy_lines(text)) for text in _texts(value)) for value in (old, new))
        return any_younger(before, after)

    def _same_text(self, old: str, new: str) -> bool:
        """Without regexes and presets each line stands alone, so the first few that differ mostly settle it."""
        if not (self.regex or self.presets):
            before, after = old.split("\n"), new.split("\n")
            start = next(compress(count(), map(ne, before, after, strict=False)), min(len(before), len(after)))
            shorter, longer = sorted(
                (self._normal_text("\n".join(lines[start : start + 3])) for lines in (before, after)), key=len
            )
            if not longer.startswith(shorter):
                return False
        return self._normal_text(old) == self._normal_text(new)

    def normalise(self, value: Value) -> Value:
        """The form in which two values are compared. Raises PageError if a regex overruns its time."""
        if isinstance(value, str):
            return self._normal_text(value)
        if isinstance(value, dict):
            return {name: self.normalise(item) for name, item in value.items()}
        if isinstance(value, list):
            pairs = ((item, self.normalise(item)) for item in value)
            items = [normal for item, normal in pairs if normal != "" or not item.strip()]
            return sorted(items, key=_sort_key) if "order" in self.presets else items
        if "numbers" in self.presets and type(value) in (int, float):
            return mask("numbers", "0")
        return f"\0{value}" if isinstance(value, bool) else value  # or else true would equal 1

    def strip(self, text: str) -> str:
        """Drop the lines that hold one of `text`, and what `regex` matches."""
        if self.text:
            phrases = [collapse(phrase).casefold() for phrase in self.text]
            lines = ((line, collapse(line).casefold()) for line in text.split("\n"))
            text = "\n".join(line for line, folded in lines if not any(each in folded for each in phrases))
        for pattern in self.regex:
            with time_limit(pattern) as seconds:
                text = line_regex(pattern).sub("", text, timeout=seconds)
        return tidy_lines(text) if self.regex else text

    def _normal_text(self, text: str) -> str:
        if not text.isascii():
            for character in _INVISIBLE:
                text = text.replace(character, "")
        text = mask_ages(self.strip(tidy_lines(text)))
        if not self.presets:
            return text.replace("\n", " ")
        for preset in MASKS:
            if preset in self.presets:
                text = mask(preset, text)
        lines = (text.casefold() if "case" in self.presets else text).split("\n")
        return " ".join(sorted(lines) if "order" in self.presets else lines)


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value if isinstance(value, list) else (value[name] for name in sorted(value)):
            yield from _texts(item)


def _sort_key(value: Value) -> bytes:
    return msgspec.json.encode(value, order="sorted")
