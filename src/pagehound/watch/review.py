"""A watch's past laid out for reading: two versions side by side, its messages, and its numbers over time."""

from datetime import UTC, datetime

from msgspec import Struct

from pagehound.compare.describe import has_message
from pagehound.compare.ignore import Ignore
from pagehound.compare.records import compare, edited_rules, text_name
from pagehound.compare.text import Span, difference
from pagehound.errors import UsageError
from pagehound.pipeline.job import Job
from pagehound.record import Change, Record, Value
from pagehound.rules.macros import Times
from pagehound.rules.scope import Progress
from pagehound.rules.template import Template, template_from_json
from pagehound.store.history import Entry
from pagehound.watch.browsing import Logged
from pagehound.watch.history import History
from pagehound.watch.state import Version

Point = tuple[datetime, float]


class Review(Struct):
    """What differs between two versions."""

    old_version: int
    new_version: int
    changes: list[Change]
    """Those of the rules. The text's own are in `text`."""
    text: list[Span]
    """The page's visible text, in runs that are the same, removed or added."""


def pair(past: History, page: str, old: int | None, new: int | None) -> tuple[Entry, Entry]:
    """By default the last change and the version before it. A first version is paired with itself."""
    own = {entry.number: entry for entry in past.entries if entry.page == page}
    if not own:
        raise UsageError(f"{past.stored.name!r} has no version{f' of {page}' if page else ''} yet")
    if new is None:
        new = max((number for number, entry in own.items() if entry.changed), default=max(own))
    if old is None:
        old = max((number for number in own if number < new), default=new)
    for number in {old, new} - own.keys():
        raise UsageError(f"{past.stored.name!r} has no version {number}")
    return own[old], own[new]


def review_job(past: History, old: Entry, new: Entry) -> Job:
    versions = [past.version(entry.page, entry.number) for entry in (old, new)]
    return Job(_review, (old.number, new.number, *versions, past.watch.ignore))


def _review(old: int, new: int, before: Version, after: Version, ignore: Ignore, progress: Progress) -> Review:
    template = template_from_json(after.template)
    edited = edited_rules(template_from_json(before.template), template)
    changes = [] if old == new else compare(before.baseline, after.record, template, ignore, edited=edited).changes
    if after.record.text is not None:
        changes = [change for change in changes if change.field != text_name(template)]
    return Review(old, new, changes, difference(_text(before, template), _text(after, template)))


def _text(version: Version, template: Template) -> str:
    spec = template.spec
    return "\n".join(page.open().text(noscript=spec.noscript, remove=", ".join(spec.remove)) for page in version.pages)


def messages(template: Template, record: Record, moment: datetime) -> dict[str, list[str]]:
    """Each field that has a message, as safe HTML."""
    rendered = {}
    for name, field in template.fields.items():
        if field.message and has_message(template, name) and (found := record.identity.get(name)):
            matches = found if isinstance(record.fields[name], list) else [found]
            if all(isinstance(parameters, list | tuple) for parameters in matches):
                rendered[name] = [field.message.render(each, Times.at(moment), "html") for each in matches]
    return rendered


def series(record: Record, log: list[Logged], checked_at: datetime | None) -> dict[str, list[Point]]:
    """The values that each numeric field has had, oldest first, worked back from its changes in `log`."""
    numeric = {name: now for name, value in record.fields.items() if (now := _number(value)) is not None}
    return {name: _points(name, now, log, checked_at or datetime.now(UTC)) for name, now in numeric.items()}


def _points(name: str, value: float, log: list[Logged], until: datetime) -> list[Point]:
    points = [(until, value)]
    for logged in log:
        change = next((each for each in logged.changes if each.field == name and not each.group), None)
        if change and _number(change.new) is not None:
            points.append((logged.time, value))
            if (earlier := _number(change.old)) is None:
                return points[::-1]
            value = earlier
    if log and log[-1].time < points[-1][0]:
        points.append((log[-1].time, value))
    elif value != points[-1][1]:
        points.append((points[-1][0], value))
    return points[::-1]


def _number(value: Value) -> float | None:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value if type(value) in (int, float) else None
