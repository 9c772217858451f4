"""Loose data to typed settings. The declared type decides, so `contains: 19.90` stays text."""

from collections.abc import Iterable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin
lazy import difflib

import msgspec

from pagehound.errors import ConfigError, under

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_MOST_CHOICES = 40


def read[T](value: object, kind: type[T]) -> T:
    """Convert `value` to `kind`, or raise a ConfigError that has the path of the key at fault.

    Keys of a Struct match in any case, with `-` for `_`. One value stands for a list of one. A Struct may
    define `shorthand(value)`, which turns anything but a mapping into one, and check itself in `__post_init__`.
    """
    return cast(T, _read(value, kind))


def nearest(word: str, known: Iterable[str]) -> str:
    """The second half of an error about an unknown word: the likely one, or all of them."""
    choices = list(known)
    if close := difflib.get_close_matches(word.lower(), choices, 1):
        return f"did you mean {close[0]!r}?"
    more = f" and {len(choices) - _MOST_CHOICES:,} more" * (len(choices) > _MOST_CHOICES)
    return f"choose from {', '.join(choices[:_MOST_CHOICES])}{more}" if choices else "there are none"


def normal_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def _read(value: Any, kind: Any) -> Any:
    if kind is Any or (type(value) is kind and kind is not dict):
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return _read_union(value, arguments)
    if value is None and origin not in (dict, tuple):
        raise ConfigError("has no value; in YAML, put quotes around a value that starts with #")
    if origin is dict:
        return {str(key): _read_under(key, item, arguments[1]) for key, item in _mapping(value).items()}
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        return tuple(_read_under(index, item, arguments[0]) for index, item in enumerate(items))
    if origin is Literal:
        if normal_key(value) not in arguments:
            raise ConfigError(f"{value!r} is not known; {nearest(str(value), arguments)}")
        return normal_key(value)
    if issubclass(kind, msgspec.Struct):
        return _read_struct(value, kind)
    return _read_scalar(value, kind)


def _read_under(key: str | int, value: object, kind: Any) -> Any:
    with under(key):
        return _read(value, kind)


def _read_union(value: object, options: tuple[Any, ...]) -> Any:
    if value is None and NoneType in options:
        return None
    errors = []
    for option in options:
        if option is not NoneType:
            try:
                return _read(value, option)
            except ConfigError as error:
                errors.append(error)
    raise max(errors, key=lambda error: len(error.path))


def _mapping(value: object) -> Mapping[Any, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        found = "a list" if isinstance(value, list) else repr(value)
        raise ConfigError(f"expected `key: value` pairs, not {found}; a colon needs a space after it")
    return value


@cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _read_struct(value: object, kind: Any) -> Any:
    if not isinstance(value, Mapping) and hasattr(kind, "shorthand"):
        value = kind.shorthand(value)
    fields, values = _fields(kind), {}
    for key, item in _mapping(value).items():
        field = fields.get(normal_key(key))
        if field is None:
            raise ConfigError(f"unknown key; {_hint(str(key), item, fields)}", str(key))
        if field.name in values:
            raise ConfigError("is given twice", str(key))
        values[field.name] = _read_under(str(key), item, field.type)
    for key, field in fields.items():
        if field.required and field.name not in values:
            raise ConfigError(f"`{key}` is required")
    return kind(**values)


def _hint(key: str, value: object, known: Iterable[str]) -> str:
    if value is None and ":" in key:
        return "a colon needs a space after it"
    if value is None:
        return "inside { }, put quotes around a value that holds a comma"
    return nearest(key, known)


def _read_scalar(value: object, kind: type) -> object:
    if isinstance(value, list | Mapping):
        hint = "; in YAML, put quotes around a value that starts with [ or { or holds `: `"
        raise ConfigError(f"expected {_WORDS[kind]}, not a list or mapping{hint if kind is str else ''}")
    if kind is str:
        return str(value)
    try:
        return _BOOLEANS[str(value).lower()] if kind is bool else msgspec.convert(value, kind, strict=False)
    except KeyError, msgspec.ValidationError:
        raise ConfigError(f"expected {_WORDS[kind]}, not {value!r}") from None
