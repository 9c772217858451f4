"""A checked set of rules, ready to run on any page."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from pagehound.config.typed import read
from pagehound.errors import ConfigError, PageError, under
from pagehound.page import Page
from pagehound.record import Failure, Layout, Record, Value, is_empty
from pagehound.rules.css import check_css
from pagehound.rules.field import Field
from pagehound.rules.group import Group
from pagehound.rules.macros import Times
from pagehound.rules.scope import Progress, Reading, Scope
from pagehound.rules.search import Searcher
from pagehound.rules.spec import TemplateSpec
lazy from pagehound.config.yamlfile import yaml_file
lazy from pagehound.page.feed import COLUMNS
lazy from pagehound.rules.convert import check_locale

TEXT = "text"
"""The field that holds the page's text, in the record of a template with no rules."""
ENTRIES = "entries"
"""The group that holds a feed's entries, in the record of a template with no rules."""


class Past(Struct, frozen=True):
    """What a watch remembers for the `Last` and `Msg` macros."""

    last_check: datetime | None = None
    messages: dict[str, tuple[Value, datetime]] = {}
    """For each rule with a date macro: its parameters, and when they last changed."""


class Template:
    """Rules that turn a page into a record. With no rules, the record is the page's text or a feed's entries."""

    def __init__(self, spec: TemplateSpec | None = None, path: Path | None = None) -> None:
        self.spec = spec = spec or TemplateSpec()
        self.path = path
        """The file that it was loaded from. Watches that use it follow that file's changes."""
        self.fields: dict[str, Field] = _compiled("fields", spec.fields, Field)
        self.groups: dict[str, Group] = _compiled("groups", spec.groups, Group)
        self._searches: dict[str, Searcher] = _compiled("searches", spec.searches, Searcher)
        self.rules: dict[str, Field | Group] = {**self.fields, **self.groups}
        self.is_plain = not (self.rules or self._searches or spec.changes)
        self.dated = any(rule.dated for rule in self.rules.values())
        for index, selector in enumerate(spec.remove):
            with under("remove", index):
                check_css(selector)
        if spec.locale:
            with under("locale"):
                check_locale(spec.locale)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(read(data, TemplateSpec))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with yaml_file(path) as data:
            if data is None:
                raise ConfigError("is empty; a template starts with `fields:`, `groups:` or `searches:`")
            return cls(read(data, TemplateSpec), Path(path).absolute())

    @classmethod
    def of(cls, rules: Rules | None) -> Template:
        if isinstance(rules, Template):
            return rules
        return cls.load(rules) if isinstance(rules, str | PathLike) else cls.from_dict(rules or {})

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.json.decode(self.json)
        return data

    @cached_property
    def json(self) -> str:
        return msgspec.json.encode(self.spec).decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return template_from_json, (self.json,)

    @cached_property
    def layout(self) -> Layout:
        if self.is_plain:
            return Layout(fields=(TEXT,), groups={ENTRIES: COLUMNS})
        groups = {name: tuple(group.fields) for name, group in self.spec.groups.items()}
        return Layout(tuple(self.fields), groups, tuple(self._searches), bool(self.spec.changes))

    def layout_of(self, records: Sequence[Record]) -> Layout:
        """With no rules, the columns depend on whether the pages were feeds."""
        if not self.is_plain:
            return self.layout
        groups = self.layout.groups if any(ENTRIES in record.groups for record in records) else {}
        return Layout(() if groups and not any(TEXT in record.fields for record in records) else (TEXT,), groups)

    def key_of(self, group: str) -> str | None:
        """The field that identifies a row of the group."""
        return "id" if self.is_plain else self.spec.groups[group].key

    def failed(self, url: str | None, error: PageError) -> Record:
        """The record of a page that could not be fetched or read."""
        return Record(
            url,
            error.status,
            fields={TEXT: None} if self.is_plain else dict.fromkeys(self.fields),
            groups={name: [] for name in self.groups},
            searches=dict.fromkeys(self._searches),
            error=Failure.of(error),
        )

    def extract(
        self,
        page: Page,
        *,
        now: datetime | None = None,
        past: Past | None = None,
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Record:
        """Run the rules. A page that cannot be read gives a record with an `error`.

        `now` is the time that date macros use. `explain` fills `misses`. A watch gives `past`, which fills
        `identity`.
        """
        reading = self.reading(page, now, progress)
        record = Record(page.url, page.status, problems=reading.problems)
        try:
            self._fill(record, Scope(reading), past)
            if explain:
                self.explain(page, record, now=now, progress=progress)
        except PageError as error:
            return self.failed(page.url, PageError(error.kind, error.message, page.status))
        return record

    def reading(self, page: Page, now: datetime | None = None, progress: Progress | None = None) -> Reading:
        now = now if now and now.tzinfo else (now or datetime.now()).astimezone()
        return Reading(page, self.spec, Times.at(now), progress)

    def _fill(self, record: Record, scope: Scope, past: Past | None) -> None:
        reading = scope.reading
        for name, field in self.fields.items():
            record.fields[name] = _read_rule(field, scope, past, record)
        for name, group in self.groups.items():
            record.groups[name] = _read_rule(group, scope, past, record)
        for name, searcher in self._searches.items():
            reading.start(name)
            record.searches[name] = result = searcher.read(reading)
            if searcher.only_in_html(reading, result):
                record.html_only.append(name)
        if self.spec.changes:
            record.text = reading.text
        elif self.is_plain and reading.page.kind == "feed":
            record.groups[ENTRIES] = list(reading.page.entries)
        elif self.is_plain:
            record.fields[TEXT] = record.text = reading.text

    def explain(
        self, page: Page, record: Record, *, now: datetime | None = None, progress: Progress | None = None
    ) -> None:
        """Fill `misses` in the record that `extract` made of this page."""
        scope = Scope(self.reading(page, now, progress))
        unconverted = {problem.field for problem in record.problems}
        for name, rule in self.rules.items():
            scope.reading.start(name)
            if is_empty(record.value(name)):
                record.misses[name] = rule.explain(scope)
            elif isinstance(rule, Group):
                record.misses |= rule.explain_columns(scope, record.groups[name])
        record.misses = {name: why for name, why in record.misses.items() if name not in unconverted}
        if record.misses and (advice := _advice(scope.reading)):
            record.misses = {name: f"{why}; {advice}" for name, why in record.misses.items()}


Rules = Template | Mapping[str, Any] | str | PathLike[str]
"""A template, its data, or its file."""


@lru_cache(maxsize=4096)
def template_from_json(text: str) -> Template:
    """The template that `Template.json` wrote. Thousands of watches share a few."""
    return Template(msgspec.json.decode(text, type=TemplateSpec))


def _compiled(section: str, specs: Mapping[str, Any], build: Any) -> dict[str, Any]:
    rules = {}
    for name, spec in specs.items():
        with under(section, name):
            rules[name] = build(name, spec)
    return rules


def _read_rule(rule: Field | Group, scope: Scope, past: Past | None, record: Record) -> Value:
    reading = scope.reading
    reading.start(rule.name)
    reading.message_times = reading.times
    if past is None:
        return rule.read(scope)
    now = reading.times.fetched
    parameters, since = past.messages.get(rule.name, (None, now))
    last = (past.last_check or now).astimezone(now.tzinfo)
    reading.times = Times(fetched=now, message=since.astimezone(now.tzinfo), last=last)
    if rule.has_identity:
        reading.message_times = None
        record.identity[rule.name] = rule.read(scope)
    same = record.identity.get(rule.name) == parameters
    reading.message_times = reading.times if same else Times(fetched=now, message=now, last=last)
    return rule.read(scope)


def _advice(reading: Reading) -> str | None:
    """What to try on a page whose content is not where the rules looked."""
    page = reading.page
    if page.kind != "html":
        return None
    body = page.tree().select_one("body")
    hidden = sum(len(element.text) for element in page.tree().iter_elements("noscript"))
    if hidden > max(2000, len(body.text) / 2 if body else 0) and not reading.spec.noscript:
        return "most of this page is inside <noscript>: try `noscript: true` in the template"
    if len(page.text()) < 200 and page.tree().select_one("script:not([type*=json])"):
        return "this page looks built by a script: try --render"
    return None
