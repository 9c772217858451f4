"""What a template makes of a page, and how two such records differ."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Literal, Self

import msgspec
from msgspec import UNSET, Struct

from pagehound.errors import PageError

Value = Any
"""Anything that JSON can hold."""

Row = dict[str, Value]


def is_empty(value: Value) -> bool:
    """Whether a rule's value stands for no match, or for matches of which none converted."""
    return value is None or (isinstance(value, list) and all(item is None for item in value))


class Failure(Struct, frozen=True):
    """Why a page has no values."""

    kind: str
    message: str

    @classmethod
    def of(cls, error: PageError) -> Self:
        return cls(error.kind, error.message)


class Problem(Struct, frozen=True):
    """A value that did not convert. A group's field is named `group.field`."""

    field: str
    raw: str
    message: str


class Search(Struct, frozen=True):
    """`match` is true when the page does what the search asks; `count` is the number of occurrences."""

    match: bool
    count: int


class Change(Struct, frozen=True, omit_defaults=True):
    """One difference. It names a `field`, a `search`, or a `group` (with a `field` if a column went missing).

    In a site watch it has its page's `url`; a page that came or went has nothing else.
    """

    kind: Literal["added", "removed", "changed", "missing"]
    field: str | None = None
    group: str | None = None
    search: str | None = None
    key: Value = UNSET
    old: Value = UNSET
    new: Value = UNSET
    url: str | None = None
    note: str | None = None


class Record(Struct):
    """The values of one page. On a failed page every field and search is None and every group is empty."""

    url: str | None = None
    status: int | None = None
    fields: dict[str, Value] = {}
    groups: dict[str, list[Row]] = {}
    searches: dict[str, Search | None] = {}
    highlighted: str | None = None
    problems: list[Problem] = []
    error: Failure | None = None
    extra: dict[str, Value] = {}
    """What a history or a crawl knows about the page, such as `time` or `depth`. Shown beside `url`."""
    misses: dict[str, str] = {}
    """For each rule that matched nothing, how far it got. Not part of the output."""
    html_only: list[str] = []
    """Text searches whose phrase is in the HTML but not in the text. Not part of the output."""
    text: str | None = None
    """The visible text, where the template watches it. Not part of the output."""
    identity: dict[str, Value] = {}
    """What a watch compares in place of a rule's value: a pattern's parameters. Not part of the output."""

    def raise_error(self) -> None:
        if self.error:
            raise PageError(self.error.kind, self.error.message, self.status)

    def value(self, rule: str) -> Value:
        """A field's value or a group's rows."""
        return self.fields[rule] if rule in self.fields else self.groups.get(rule, [])

    def take(self, rule: str, other: Record) -> None:
        """Give a rule the value that it has in another record."""
        for own, theirs in ((self.fields, other.fields), (self.groups, other.groups), (self.identity, other.identity)):
            if rule in theirs:
                own[rule] = theirs[rule]

    def to_dict(self) -> dict[str, Any]:
        shown = {
            "url": self.url,
            "status": self.status,
            "fields": self.fields,
            "groups": self.groups,
            "searches": self.searches,
            "highlighted": self.highlighted,
            "problems": self.problems,
            "error": self.error,
        }
        result: dict[str, Any] = msgspec.to_builtins(shown | self.extra)
        return result


class Layout(Struct, frozen=True):
    """The names in a template's records, in order, so that a writer knows its columns before the first page."""

    fields: tuple[str, ...] = ()
    groups: dict[str, tuple[str, ...]] = {}
    searches: tuple[str, ...] = ()
    changes: bool = False
    extra: tuple[str, ...] = ()
    """The keys of `Record.extra` that get a column."""

    @classmethod
    def union(cls, layouts: Sequence[Self]) -> Self:
        def merged(names: Iterable[Iterable[str]]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(chain.from_iterable(names)))

        groups = merged(layout.groups for layout in layouts)
        return cls(
            merged(layout.fields for layout in layouts),
            {name: merged(layout.groups.get(name, ()) for layout in layouts) for name in groups},
            merged(layout.searches for layout in layouts),
            any(layout.changes for layout in layouts),
            merged(layout.extra for layout in layouts),
        )
