"""From what a worker saw of one page to that page's changes and its next state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import msgspec
import xxhash

from pagehound.compare.records import Comparison, compare, edited_rules
from pagehound.config.secrets import scrub
from pagehound.errors import PageError
from pagehound.pipeline.job import Job
from pagehound.record import Change, Record, Value, is_empty
from pagehound.rules.macros import Times
from pagehound.rules.template import Past, Template, template_from_json
from pagehound.store.history import Base
from pagehound.watch.observe import Detail, Observation, Probe, replay
from pagehound.watch.plan import Plan
from pagehound.watch.proposals import with_proposals
from pagehound.watch.saves import Saving, records_to_save
from pagehound.watch.state import PageState, Version
from pagehound.watch.steps import Steps
lazy from pagehound.compare.highlight import highlight
lazy from pagehound.compare.text import difference

Versions = Callable[[int], tuple[Version, Base] | None]

TRUST_VALIDATORS_SECONDS = 86_400
"""After this long a page is downloaded whatever its ETag says, since some sites never change theirs."""
_KNOWN_RECORDS = 20


@dataclass(slots=True)
class Occasion:
    """One check of one watch."""

    plan: Plan
    digest: str
    now: float
    last_check: float | None
    number: int
    """What its versions are numbered, if it keeps any."""
    scheduled: bool
    failing: bool = False
    new_condition: bool = False
    """`when` has been set or edited since the last check that worked."""
    proposed: set[str] = field(default_factory=set)
    """The rules that a repair has been sought for. One page of a site is enough."""

    def moment(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, self.plan.watch.schedule.zone)

    def times(self, fetched: datetime) -> Times:
        return Times(
            fetched=fetched, message=fetched, last=self.moment(self.last_check) if self.last_check else fetched
        )


@dataclass(slots=True)
class Finding:
    state: PageState
    first: bool = False
    changes: list[Change] = field(default_factory=list)
    old: Record | None = None
    new: Record | None = None
    """None if the page was as before."""
    version: Version | None = None
    base: Base | None = None
    in_history: bool = False
    familiar: bool = False
    """The page has flipped back to a record that it had lately."""
    saves: list[Saving] = field(default_factory=list)


def probe_for(occasion: Occasion, state: PageState) -> Probe:
    """Shortcuts are allowed only where the same bytes must give the same record."""
    plan = occasion.plan
    past = Past(datetime.fromtimestamp(occasion.last_check, UTC) if occasion.last_check else None, state.messages)
    own_templates = [template for save, template in plan.saves if save.template is not None]
    probe = Probe(
        plan.template,
        own_templates,
        occasion.moment(occasion.now),
        past,
        state.has_text,
        next=None if plan.watch.crawl else plan.watch.next,
    )
    if (
        state.plan == occasion.digest
        and not probe.next
        and not any(plan.saves_unchanged(save) for save, _ in plan.saves)
    ):
        probe.record, probe.content = state.record, state.content
        probe.body = "" if plan.template.dated else state.body
    return probe


def validators(occasion: Occasion, state: PageState, probe: Probe) -> tuple[str | None, str | None]:
    """The ETag and the date for a conditional request, if a 304 can be believed."""
    recent = 0 <= occasion.now - state.downloaded_at < TRUST_VALIDATORS_SECONDS
    return (state.etag, state.last_modified) if probe.body and recent and not state.stale_validators else (None, None)


def judge(occasion: Occasion, state: PageState, seen: Observation, versions: Versions, url: str) -> Steps[Finding]:
    """`url` is the page's name in its records."""
    after = _noted(occasion, state, seen)
    if seen.detail is None:
        return Finding(after)
    plan, detail = occasion.plan, seen.detail
    _name_pages(detail, plan, url)
    previous, base = (versions(state.version) if state.version else None) or (None, None)
    if previous and previous.record.url != url and not occasion.failing:  # another page, and not one that moved
        previous, state = None, PageState()
    old, edited = yield from _baseline(occasion, state, previous)
    was_missing = [name for name in state.missing if name not in state.repaired]
    found = compare(old, detail.record, plan.template, plan.watch.ignore, was_missing=was_missing, edited=edited)
    after.missing = {name: 0 if name in edited else state.missing.get(name, state.version) for name in found.missing}
    after.repaired, after.messages = [], _message_times(plan.template, state, detail)
    _highlight(plan, old, found, detail.record)
    changes = found.changes
    if plan.watch.crawl:  # on most of a site's pages, most rules never match
        changes = [change for change in changes if change.kind != "missing" or not is_empty(change.old)]
        after.missing = {
            name: last if name in state.missing or _has_matched(name, old) else 0
            for name, last in after.missing.items()
        }
    changes = yield from with_proposals(changes, plan, previous, detail, after.missing, occasion.proposed)
    finding = Finding(after, old is None, changes, old, detail.record, base=base)
    if plan.watch.damp:
        _remember(finding, plan)
    saved = dict(previous.saved) if previous else {}
    finding.saves = records_to_save(plan, detail, saved, changed=finding.first or bool(changes))
    new_rules = previous is None or previous.template != plan.template.json
    finding.in_history = finding.first or bool(changes) or (new_rules and seen.record != state.record)
    differs = (seen.record, seen.content) != (state.record, state.content)
    if differs or new_rules or changes or (previous and previous.saved != saved):
        last_good = found.baseline if found.missing else None
        finding.version = Version(detail.pages, plan.template.json, detail.record, last_good, saved)
        after.version = occasion.number
    return finding


def _noted(occasion: Occasion, state: PageState, seen: Observation) -> PageState:
    if seen.status == 304 or not seen.body:
        return state
    etag, date = seen.headers.get("etag"), seen.headers.get("last-modified")
    after = msgspec.structs.replace(
        state, plan=occasion.digest, body=seen.body, etag=etag, last_modified=date, downloaded_at=occasion.now
    )
    if seen.record:
        after.record, after.content, after.has_text = seen.record, seen.content, seen.has_text
        same_tag = (etag or date) and (etag, date) == (state.etag, state.last_modified)
        if same_tag and state.plan == occasion.digest and seen.body != state.body and seen.record != state.record:
            after.stale_validators = True
    return after


def _name_pages(detail: Detail, plan: Plan, url: str) -> None:
    """A `${NAME}` in the watch's URL is never stored with its value, not even in a link that leads on from it."""

    def named(value: Value) -> Value:
        if isinstance(value, list | dict):
            return [*map(named, value)] if isinstance(value, list) else {key: named(value[key]) for key in value}
        is_link = isinstance(value, str) and value.startswith(("http://", "https://"))
        return scrub(value, plan.watch.url) if is_link else value

    for page in detail.pages:
        page.url = named(page.url)
    for record in (detail.record, *detail.save_records):
        record.url = url
        if plan.has_secret_url:
            record.fields, record.groups, record.identity = named([record.fields, record.groups, record.identity])


def _has_matched(rule: str, baseline: Record | None) -> bool:
    if baseline is None:
        return False
    group, _, column = rule.rpartition(".")
    return any(not is_empty(row.get(column)) for row in baseline.groups.get(group, ())) or not is_empty(
        baseline.value(rule)
    )


def _baseline(occasion: Occasion, state: PageState, previous: Version | None) -> Steps[tuple[Record | None, set[str]]]:
    """The record to compare with, and the rules that have no past in it.

    An edit that bears on every rule, such as `remove`, is applied to the kept page, so that it neither looks
    like a change nor hides one.
    """
    template = occasion.plan.template
    if previous is None or previous.template == template.json:
        return previous.baseline if previous else None, set()
    before, old = template_from_json(previous.template), previous.baseline
    edited = {name for name in edited_rules(before, template) if not _continues(name, state.repaired)}
    if _outlook(before) != _outlook(template):
        try:
            redone: Record = yield Job(replay, (previous.pages, template, occasion.moment(occasion.now)))
        except PageError:
            return old, edited
        if not redone.error:
            for name, rule in template.rules.items():
                if name in state.missing or rule.dated or name in edited:
                    redone.take(name, old)
            redone.highlighted = old.highlighted
            return redone, edited
    return old, edited


def _outlook(template: Template) -> tuple[object, ...]:
    spec = template.spec
    fields = [*spec.fields.values(), *(field for group in spec.groups.values() for field in group.fields.values())]
    return spec.remove, spec.noscript, spec.locale, sum(each.keep == "lines" for each in fields)


def _continues(rule: str, repaired: list[str]) -> bool:
    return any(rule == name or rule.startswith(f"{name}.") for name in repaired)


def _message_times(template: Template, state: PageState, detail: Detail) -> dict[str, tuple[Any, datetime]]:
    times = {}
    for name, rule in template.rules.items():
        if rule.dated:
            now = detail.record.identity.get(name), detail.fetched
            before = state.messages.get(name, now)
            times[name] = before if before[0] == now[0] else now
    return times


def _highlight(plan: Plan, old: Record | None, found: Comparison, record: Record) -> None:
    style, ignore = plan.template.spec.changes, plan.watch.ignore
    if not style or record.text is None:
        return
    if old and old.highlighted and not found.text_changed:
        record.highlighted = old.highlighted
    else:
        before = old.text if old and old.text is not None and found.text_changed else record.text
        record.highlighted = highlight(difference(ignore.strip(before), ignore.strip(record.text)), style)
    found.baseline.highlighted = record.highlighted


def _remember(finding: Finding, plan: Plan) -> None:
    assert finding.new
    record, known = finding.new, finding.state.known
    values = [record.fields | record.groups | record.identity, record.text]
    matches = [search and search.match for search in record.searches.values()]
    digest = xxhash.xxh3_64_hexdigest(msgspec.json.encode([plan.watch.ignore.normalise(values), matches]))
    finding.familiar = digest in known
    finding.state.known = [*(each for each in known if each != digest), digest][-_KNOWN_RECORDS:]
