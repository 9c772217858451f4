"""A field: find the matches, keep a part of each, convert it."""

from datetime import UTC, datetime
from typing import Any

from turbohtml import Element

from pagehound.errors import ConfigError, under
from pagehound.page.text import lines_of, text_of
from pagehound.record import Problem, Value
from pagehound.rules.finders import PatternFinder, finder_for
from pagehound.rules.macros import Times
from pagehound.rules.scope import Reading, Scope
from pagehound.rules.spec import FieldSpec, GroupSpec
lazy from pagehound.rules.convert import Unconvertible, check_locale, convert
lazy from pagehound.rules.message import Message

_ANY_FIXED_TIME = Times.at(datetime(2000, 1, 1, tzinfo=UTC))


class Field:
    def __init__(
        self, name: str, spec: FieldSpec, within: GroupSpec | None = None, row_parameters: int | None = None
    ) -> None:
        self.name = name
        self._spec = spec
        self._finder = finder_for(spec, within)
        pattern = self._finder.pattern if isinstance(self._finder, PatternFinder) else None
        self.message = _message(spec, pattern.parameters if pattern else row_parameters)
        self.dated_pattern = bool(pattern and pattern.dated)
        self.dated = self.dated_pattern or bool(self.message and self.message.dated)
        self.has_identity = bool(self.message) or spec.as_ == "date"
        """Whether a watch must compare something other than the value."""
        limit = spec.limit or (1 if self.message or spec.auto else "all")
        self._limit = None if limit == "all" else limit
        self._own_parameters = pattern is not None
        if spec.locale:
            with under("locale"):
                check_locale(spec.locale)
        if (spec.attr or spec.keep != "text") and within and within.kind in ("json", "pattern"):
            raise ConfigError(
                f"applies to elements, which a {within.kind} group lacks", "attr" if spec.attr else "keep"
            )

    def read(self, scope: Scope) -> Value:
        reading, spec = scope.reading, self._spec
        matches = self._finder.find(scope, None if spec.attr else self._limit)
        values = (_attributes(matches, spec.attr) if spec.attr else matches)[: self._limit]
        if not spec.attr or spec.as_ or self.message:
            values = [self._value(match, reading) for match in values]
        return values if self._limit != 1 else values[0] if values else None

    def explain(self, scope: Scope) -> str:
        if self._spec.attr and (matches := self._finder.find(scope, None)):
            return f"the selector has {len(matches)} match{'es' * (len(matches) > 1)}, but none has `{self._spec.attr}`"
        return self._finder.explain(scope)

    def _value(self, match: Any, reading: Reading) -> Value:
        spec = self._spec
        if self.message:
            if reading.message_times is None and self._own_parameters and (self.message.dated or not spec.as_):
                return match
            match = self.message.render(match, reading.message_times or _ANY_FIXED_TIME)
        elif isinstance(match, Element) and spec.keep in ("text", "lines"):
            match = (text_of if spec.keep == "text" else lines_of)(match, noscript=reading.spec.noscript)
        elif isinstance(match, Element):
            match = getattr(match, spec.keep)
        return self._converted(match, reading) if spec.as_ and match is not None else match

    def _converted(self, raw: Value, reading: Reading) -> Value:
        to, page = self._spec.as_, reading.page
        assert to
        if to in ("number", "price") and type(raw) in (int, float):
            return raw

        def at(now: datetime) -> Value:
            locale = self._spec.locale or reading.spec.locale or page.language
            return convert(str(raw), to, locale=locale, base_url=page.base_url if to == "url" else None, now=now)

        try:
            value = at(reading.times.fetched)
            if reading.message_times is None and to == "date" and value != at(_ANY_FIXED_TIME.fetched):
                return raw  # "5 minutes ago" is another date at every check
        except Unconvertible as reason:
            if reading.message_times:
                reading.problems.append(Problem(self.name, str(raw), str(reason)))
            return None
        return value


def _message(spec: FieldSpec, parameters: int | None) -> Message | None:
    with under("message"):
        if parameters is not None:
            return Message(spec.message, parameters)
        if spec.message is not None:
            raise ConfigError("needs a `pattern` to take its parameters from")
    return None


def _attributes(matches: list[Any], name: str) -> list[Any]:
    """The values that are there. A name in capitals is tried in lower case too, as HTML has it."""
    lower = name.lower()
    return [
        value
        for match in matches
        if (value := match.attr(name) if isinstance(match, Element) else match) is not None
        or (lower != name and (value := match.attr(lower)) is not None)
    ]
