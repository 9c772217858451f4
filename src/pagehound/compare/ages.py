"""Relative times, such as "5 minutes ago". One that ages is no change, but one that starts again is."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

lazy from dateparser.conf import settings
lazy from dateparser.languages.loader import default_loader

from pagehound.compare.age_words import LANGUAGES

_COUNT = r"(?<![\d.,:])\d{1,4}(?:[.,]\d)?\+?"
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SECONDS |= {"month": 2_630_000, "year": 31_600_000}
_LENGTH = re.compile(rf"\s*(\d+) ({'|'.join(_SECONDS)})[\d\sa-z]*ago")
_TODAY = ("aujourd’hui", "dzisiaj", "dziś")
"""The other words that dateparser does not know all mean that it was just now."""
_DIGITS = re.compile(r"\d+")
_SIGNS = [
    (sign, index)
    for index, language in enumerate(LANGUAGES)
    for sign in f"{language.signs}|{language.words}".split("|")
]
_ASCII_SIGNS = [pair for pair in _SIGNS if pair[0].isascii()]


def mask_ages(text: str) -> str:
    """Put one mark in place of each relative time. The lines of `text` have single spaces."""
    if not (places := _places(text)):
        return text
    lines = text.split("\n")
    for row, index in places:
        # Each language has its own mark: French "hier" is not German "heute".
        lines[row] = _pattern(index).sub(f"\0{chr(0xE000 + index)}", lines[row])
    return "\n".join(lines)


def any_younger(old: str, new: str) -> bool:
    """Of two texts that are the same but for their relative times."""
    pairs = zip(_ages(old), _ages(new), strict=False)
    return any(before != after and _is_younger(before[1], after[1], after[0]) for before, after in pairs)


def _places(text: str) -> list[tuple[int, int]]:
    """The number of each line that may hold a relative time, with that of the language."""
    lowered = text.lower()
    found = [pair for pair in (_ASCII_SIGNS if text.isascii() else _SIGNS) if pair[0] in lowered]
    lines = lowered.split("\n") if found else []
    return sorted({(row, index) for sign, index in found for row, line in enumerate(lines) if sign in line})


def _ages(text: str) -> Iterator[tuple[int, str]]:
    lines = text.split("\n")
    for row, index in _places(text):
        yield from ((index, found[0].lower()) for found in _pattern(index).finditer(lines[row]))


def _is_younger(before: str, after: str, language: int) -> bool:
    if _DIGITS.sub("", before) == _DIGITS.sub("", after):  # most are, which spares loading dateparser
        return [*map(int, _DIGITS.findall(after))] < [*map(int, _DIGITS.findall(before))]
    was, now = _length(before, language), _length(after, language)
    return bool(was and now and (now[0] + 1) * now[1] <= was[0] * was[1])


@lru_cache(maxsize=4096)
def _length(age: str, language: int) -> tuple[int, int] | None:
    """A count, and its unit in seconds. None if it is vague."""
    if age in _TODAY:
        return 0, _SECONDS["day"]
    for locale in LANGUAGES[language].locales.split():
        if found := _LENGTH.fullmatch(default_loader.get_locale(locale).translate(age, settings=settings)):
            return int(found[1]), _SECONDS[found[2]]
    return (0, 60) if age in LANGUAGES[language].words.split("|") else None


@cache
def _pattern(index: int) -> re.Pattern[str]:
    language = LANGUAGES[index]
    count = f"{_COUNT} ?" + (f"|(?:{language.counts}) ?" if language.counts else "")
    length = rf"{language.lead}(?:{count})(?:{language.units})\.?"
    about = f"(?:(?:{language.about}) ?)?" if language.about else ""
    either = f"(?:{language.form.replace('{}', about + length)}|{language.words})"
    return re.compile(rf"(?<!\w){either}(?!\w)" if language.spaced else either, re.IGNORECASE)
