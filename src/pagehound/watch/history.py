"""A watch's past: its records, new rules over its kept pages, and the difference between two versions."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

import msgspec
from msgspec import Struct

from pagehound.compare.describe import describe
from pagehound.compare.records import compare, edited_rules
from pagehound.errors import PageError, UsageError
from pagehound.pipeline.job import Job
from pagehound.record import Change, Layout, Record
from pagehound.rules.spec import TemplateSpec
from pagehound.rules.template import Template, template_from_json
from pagehound.store import history
from pagehound.store.database import Database
from pagehound.store.history import Entry
from pagehound.watch.catalog import find
from pagehound.watch.library import Library
from pagehound.watch.observe import replay
from pagehound.watch.result import CheckResult
from pagehound.watch.state import Version
lazy from pagehound.pipeline.pool import Pool

EXTRA_COLUMNS = ("time",)


class Difference(Struct):
    watch: str
    url: str
    old_version: int
    old_time: str
    new_version: int
    new_time: str
    message: str
    changes: list[Change]

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = msgspec.to_builtins(self)
        return result


class History:
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        with database.read() as connection:
            (self.stored,) = find(connection, [name], removed=True)
            self.entries = history.entries(connection, self.stored.id)
            self.library = Library(connection)
        self.watch = self.library.watch(self.stored.settings)
        self._zone: tzinfo = self.watch.schedule.zone

    def version(self, page: str, number: int) -> Version:
        with self._database.read() as connection:
            found = history.version(connection, self.stored.id, page, number)
        if found is None:
            raise UsageError(f"{self.stored.name!r} has no version {number}; `pagehound history` lists them")
        return Version.of(found[0])

    def result(self, number: int) -> CheckResult | None:
        with self._database.read() as connection:
            content = history.change(connection, self.stored.id, number)
        return msgspec.json.decode(content, type=CheckResult) if content else None

    def last_change(self) -> tuple[int, CheckResult] | None:
        with self._database.read() as connection:
            number = history.last_change_number(connection, self.stored.id)
        return (number, result) if number and (result := self.result(number)) else None

    def before(self, page: str, number: int) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry.page == page and entry.number < number), None)

    def records(self) -> Iterator[Record]:
        """The first record and each changed one, oldest first, with the changes that it brought."""
        number, outcome, message, by_page = 0, "", None, dict[str, list[Change]]()
        for entry in self.entries:
            if not entry.changed:
                continue
            if entry.number != number:
                number, result, by_page = entry.number, self.result(entry.number), {}
                outcome, message = (result.outcome, result.message) if result else ("edited", None)
                for change in result.changes if result else ():
                    by_page.setdefault(change.url or "", []).append(change)
            record = self.version(entry.page, number).record
            changes = msgspec.to_builtins(by_page.get(entry.page, []))
            record.extra = self._stamp(entry) | {"outcome": outcome, "changes": changes}
            if not entry.page:
                record.extra["message"] = message
            yield record

    def layout(self) -> Layout:
        """The columns of every record, as the rules may have changed over time."""
        layouts = {}
        for entry in self.entries:
            if entry.changed:
                version = self.version(entry.page, entry.number)
                layout = template_from_json(version.template).layout_of([version.record])
                layouts[msgspec.json.encode(layout)] = layout
        every = list(layouts.values()) or [self.current_layout()]
        return msgspec.structs.replace(Layout.union(every), extra=EXTRA_COLUMNS)

    def current_layout(self) -> Layout:
        return self.library.plan(self.stored.settings).template.layout_of([])

    def replayed(self, template: Template) -> Iterator[Record]:
        """New rules over every kept version, each at the time when it was fetched."""
        jobs = (
            (entry, Job(replay, (self.version(entry.page, entry.number).pages, template, self._time(entry))))
            for entry in self.entries
        )
        with Pool() as pool:
            for entry, result in pool.map(jobs):
                record = template.failed(None, result) if isinstance(result, PageError) else result
                record.url, record.extra = entry.page or self.stored.url, self._stamp(entry)
                yield record

    def difference(
        self, old: int | None = None, new: int | None = None, *, text: bool = False, page: str = ""
    ) -> Difference | None:
        """The last change, or what differs between two versions. `text` compares the whole visible text."""
        last = self.last_change() if new is None else None
        if last and old is None and not text and not page:
            number, result = last
            earlier = [entry for entry in self.entries if entry.number < number]
            later = next((entry for entry in self.entries if entry.number >= number), self.entries[-1])
            template = template_from_json(self.version(later.page, later.number).template)
            return self._difference(earlier[-1] if earlier else later, later, result.changes, template)
        own = {entry.number: entry for entry in self.entries if entry.page == page}
        if not own or (old is None and new is None and not text and not page):
            return None
        new = max(own) if new is None else new
        old = max((number for number in own if number < new), default=0) if old is None else old
        if not old and new in own:
            return None
        after, before = self.version(page, new), self.version(page, old)
        changes, template = self._compared(before, after, text)
        return self._difference(own[old], own[new], changes, template)

    def _compared(self, before: Version, after: Version, text: bool) -> tuple[list[Change], Template]:
        template, ignore = template_from_json(after.template), self.watch.ignore
        if text:
            template = Template(TemplateSpec(remove=template.spec.remove, noscript=template.spec.noscript))
            old, new = (replay(each.pages, template, datetime.now(self._zone), None) for each in (before, after))
            return compare(old, new, template, ignore).changes, template
        edited = edited_rules(template_from_json(before.template), template)
        return compare(before.baseline, after.record, template, ignore, edited=edited).changes, template

    def _difference(self, old: Entry, new: Entry, changes: list[Change], template: Template) -> Difference:
        times = [self._stamp(entry)["time"] for entry in (old, new)]
        message = describe(changes, template, max_lines=None)
        return Difference(
            self.stored.name, self.stored.url, old.number, times[0], new.number, times[1], message, changes
        )

    def _time(self, entry: Entry) -> datetime:
        return datetime.fromtimestamp(entry.time, self._zone)

    def _stamp(self, entry: Entry) -> dict[str, Any]:
        return {"time": self._time(entry).isoformat(timespec="seconds"), "version": entry.number}
