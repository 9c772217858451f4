"""YAML files. Every scalar is read as text and left for `typed.read`, so `no` and `007` keep their spelling."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from pagehound.errors import ConfigError

MAX_BYTES = 100_000_000
MAX_DEPTH = 40
MAX_ALIASED_NODES = 2_000_000
_NULLS = ("", "~", "null", "Null", "NULL")
_HINTS = {
    "found character that cannot start any token": "indent with spaces, and quote a value that starts with % or @",
    "found unknown escape character": "use 'single quotes' around a value with backslashes",
    "mapping values are not allowed": "check the indentation, and quote a value that holds `: `",
    "did not find expected": "check the indentation, and quote a value that holds [ ] { } , * or `: `",
}
_STRAYS = {
    b"```": "remove the ``` lines",
    b"\t": "indent with spaces, not tabs",
    "\xa0".encode(): "there is a no-break space here or on the line above; type a plain one",
}


@contextmanager
def yaml_file(path: str | PathLike[str]) -> Iterator[Any]:
    """Yield the file's data. A ConfigError raised inside the block gains the file's name and the line."""
    raw = b""
    try:
        raw = _read_bytes(Path(path))
        yield _parse(raw)
    except ConfigError as error:
        if error.file is None:
            error.file = str(path)
            error.line = error.line or _line_of(raw, error.path)
        raise


def from_yaml(text: str) -> Any:
    return _parse(text.encode("utf-8", "replace"))


def to_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=1_000_000)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise _at(1, f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    return raw


def _at(line: int, message: str) -> ConfigError:
    error = ConfigError(message)
    error.line = line
    return error


def _parse(raw: bytes) -> Any:
    events: Iterator[Any] = yaml.parse(raw, Loader=yaml.CBaseLoader)
    builder, documents = _Builder(events), list[Any]()
    try:
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                line, start = event.start_mark.line + 1 if event.start_mark else 1, next(events)
                if (document := builder.build(start, 0)) is None:
                    continue
                if documents:
                    raise _at(line, "holds a second YAML document; remove the `---`")
                documents.append(document)
    except yaml.MarkedYAMLError as error:
        problem = error.problem or ""
        hint = next((f"; {hint}" for start, hint in _HINTS.items() if problem.startswith(start)), "")
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        nearby = b"\n".join(raw.splitlines()[max(line - 2, 0) : line])
        hint = next((f"; {stray}" for sign, stray in _STRAYS.items() if sign in nearby), hint)
        raise _at(line, f"not valid YAML: {problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = raw.count(b"\n", 0, error.position) + 1
        raise _at(line, f"not UTF-8 text ({error.reason}); save the file as UTF-8") from None
    return documents[0] if documents else None


class _Builder:
    """Builds data from parser events, refusing repeated keys, deep nesting and alias bombs."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0
        self._aliased = 0

    def build(self, event: Any, depth: int) -> Any:
        kind, before = type(event), self._nodes
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if depth > MAX_DEPTH:
            raise _at(event.start_mark.line + 1, f"is nested more than {MAX_DEPTH} levels deep")
        self._nodes += 1
        value: Any
        if kind is yaml.ScalarEvent:
            value = None if not event.style and event.value in _NULLS else event.value
        elif kind is yaml.SequenceStartEvent:
            value = [self.build(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._nodes - before
        return value

    def _until(self, end: type) -> Iterator[Any]:
        while type(event := next(self._events)) is not end:
            yield event

    def _alias(self, event: Any) -> Any:
        line = event.start_mark.line + 1
        if event.anchor not in self._anchors:
            raise _at(line, f"*{event.anchor} names no anchor; quote a value that starts with *")
        value, size = self._anchors[event.anchor]
        self._nodes += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_NODES:
            raise _at(line, f"its aliases expand to more than {MAX_ALIASED_NODES:,} values")
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._until(yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            if type(event) is not yaml.ScalarEvent:
                raise _at(line, "a key must be plain text; quote a value that starts with { or [")
            value = self.build(next(self._events), depth)
            if event.value == "<<" and not event.style:
                for part in value if isinstance(value, list) else [value]:
                    if not isinstance(part, dict):
                        raise _at(line, "`<<` merges only mappings")
                    merged = part | merged
            elif event.value in own:
                raise _at(line, f"the key {event.value!r} is given twice")
            else:
                own[event.value] = value
        return merged | own if merged else own


def _line_of(raw: bytes, path: tuple[str | int, ...]) -> int | None:
    """The line of the deepest key along `path` that the file has."""
    documents = yaml.compose_all(raw, Loader=yaml.CBaseLoader)
    node = next((node for node in documents if node.value), None)
    line = node.start_mark.line + 1 if node else None
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line + 1
        elif isinstance(node, yaml.MappingNode):
            named = [pair for pair in node.value if pair[0].value.lower() == str(step).lower()]
            if not named:
                break
            key, node = next((pair for pair in named if pair[0].value == step), named[0])
            line = key.start_mark.line + 1
    return line
