"""Any JSON value as text that a file can hold."""

import re

import msgspec

from pagehound.record import Value

_SURROGATE = re.compile("[\ud800-\udfff]")
_FORMULA_STARTS = frozenset("=+-@\t\r")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def encodable(value: Value) -> Value:
    """The value with U+FFFD for each lone surrogate, which UTF-8 cannot hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list | tuple):
        return [encodable(item) for item in value]
    if isinstance(value, dict):
        return {encodable(key): encodable(item) for key, item in value.items()}
    return value


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return utf8(encodable(text))


def as_json(value: Value) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(encodable(value))


def matches(value: Value) -> list[Value]:
    """A rule's matches, whether it gives a list, one value or none."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def match_text(value: Value) -> str:
    """One match: text as it is, null as nothing, all else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else as_json(value).decode()


def cell_text(value: Value) -> str:
    """All of a rule's matches, one a line."""
    if isinstance(value, str):
        return value
    return "\n".join(map(match_text, value)) if isinstance(value, list) else match_text(value)


def defused(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    if text[:1] in _FORMULA_STARTS and not _PLAIN_NUMBER.fullmatch(text):
        return "'" + text
    return text
