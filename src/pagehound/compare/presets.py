"""What the presets `dates`, `times` and `numbers` hide."""

import re
from functools import cache

_MONTHS = (
    "jan|january|januar|janvier|janv|enero|ene|janeiro|gennaio|januari|января",
    "feb|february|februar|février|févr|febrero|fevereiro|febbraio|februari|февраля",
    "mar|march|märz|mars|marzo|março|maart|марта",
    "apr|april|avril|avr|abril|abr|aprile|апреля",
    "may|mai|mayo|maio|maggio|mei|мая",
    "jun|june|juni|juin|junio|junho|giugno|июня",
    "jul|july|juli|juillet|juil|julio|julho|luglio|июля",
    "aug|august|août|agosto|augustus|августа",
    "sep|sept|september|septembre|septiembre|setembro|settembre|сентября",
    "oct|october|okt|oktober|octobre|octubre|outubro|ottobre|октября",
    "nov|november|novembre|noviembre|novembro|ноября",
    "dec|december|dez|dezember|déc|décembre|dic|diciembre|dezembro|dicembre|декабря",
)
_WEEKDAYS = (
    "(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu|thurs|fri|sat|sun",
    "(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch",
    "(?:lun|mar|mercre|jeu|vendre|same)di|dimanche",
    "lunes|martes|miércoles|jueves|viernes|sábado|domingo",
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_NOON = r"[ap]\.?m\b\.?"
_DATES = (
    rf"{_YEAR}-\d\d-\d\dT{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?",
    rf"{_YEAR}[-/.]\d\d?[-/.]{_DAY}",
    rf"{_DAY}(?:[-/]|\. ?){_DAY}(?:[-/]|\. ?){_YEAR}",
    rf"{_DAY}/{_DAY}/\d\d|[0-3]\d\.[01]\d\.\d\d",
    rf"{_DAY}(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?{_MONTH}(?:,?[ -](?:de )?{_YEAR})?",
    rf"{_MONTH} (?:{_YEAR}|{_DAY}(?:st|nd|rd|th)?(?:,? {_YEAR})?)",
    rf"(?:{_YEAR} ?[年년] ?)?\d\d? ?[月월] ?{_DAY} ?[日일]",
)
PATTERNS = {
    "dates": (
        rf"(?<![a-z\d])(?<!\d[.,])(?:(?:{'|'.join(_WEEKDAYS)})\.?,? )?"
        rf"(?:{'|'.join(_DATES)})(?!\d|[.,]\d\d(?!\d))"
    ),
    "times": rf"(?<![\d:])(?:{_CLOCK}(?: ?{_NOON})?|\d\d?(?:\.\d\d)? ?{_NOON}|[0-2]?\dh[0-5]\d)(?!\d)",
    "numbers": r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*",
}
MASKS = tuple(PATTERNS)


def mask(preset: str, text: str) -> str:
    """A mark stays in each place, so a date or number that appears or disappears is still a change."""
    return _pattern(preset).sub(f"\0{preset}\0", text)


@cache
def _pattern(preset: str) -> re.Pattern[str]:
    return re.compile(PATTERNS[preset], re.IGNORECASE)
