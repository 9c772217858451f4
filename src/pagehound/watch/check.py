"""One check of one watch, from the request to everything that has to be written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import xxhash

from pagehound.compare.describe import describe, summarise
from pagehound.config.secrets import scrub
from pagehound.errors import PageError
from pagehound.fetch.messages import Request
from pagehound.pipeline.job import Job
from pagehound.record import Failure
from pagehound.rules.join import join
from pagehound.store.history import NewChange, NewVersion, packed, packed_change
from pagehound.store.outbox import NewItem
from pagehound.store.watches import StoredWatch
from pagehound.watch import alerts, saves
from pagehound.watch.judge import Finding, Occasion, Steps, Versions, judge, probe_for, validators
from pagehound.watch.observe import Detail, Observation, Probe, observe, record_digest
from pagehound.watch.result import CheckResult, Outcome
from pagehound.watch.state import WatchState

MAX_LIST_PAGES = 1000


@dataclass(slots=True)
class Report:
    """A finished check. All of it is written in one transaction, or none."""

    stored: StoredWatch
    occasion: Occasion
    result: CheckResult
    state: WatchState
    summary: str | None
    versions: list[NewVersion] = field(default_factory=list)
    change: NewChange | None = None
    outbox: list[NewItem] = field(default_factory=list)
    _content: bytes | None = None

    @property
    def health(self) -> str:
        return "failing" if self.state.failures else "missing" if self.state.page.missing else "ok"

    def keep(self, page: str, finding: Finding) -> None:
        if finding.version:
            content = finding.version.to_bytes()
            self._content = None if page else content
            base, data = packed(content, finding.base)
            when = self.occasion
            self.versions.append(
                NewVersion(self.stored.id, page, when.number, when.now, finding.in_history, base, data)
            )
            self.state.versions = when.number

    def log(self) -> None:
        """Put the result in the history."""
        when, data = self.occasion, packed_change(msgspec.json.encode(self.result), self._content)
        self._content = None
        self.change = NewChange(self.stored.id, when.number, when.now, self.result.outcome, *data)
        self.state.versions = when.number

    def alert(self, reason: alerts.Reason | None, markup: str | None = None) -> None:
        """Raise one alert for `reason` and for the end of a failure that was told, if either is there."""
        result = self.result
        if (failures := self.state.failures) >= alerts.FAILURES_BEFORE_ALERT and result.outcome != "failed":
            news = f"works again after {failures} failed checks"
            result.message = "\n".join(filter(None, (news, result.message)))
            reason, markup = reason or "recovered", markup and f"{news}<br>{markup}"
        if result.outcome != "failed":
            self.state.failures, self.state.error = 0, None
        if reason and self.occasion.plan.watch.notify:
            self.outbox += alerts.outbox_items(self.stored.id, self.occasion, result, reason, markup)


def check_page(
    stored: StoredWatch, occasion: Occasion, state: WatchState, overrides: Mapping[str, Any], versions: Versions
) -> Steps[Report]:
    plan, probe = occasion.plan, probe_for(occasion, state.page)
    url, options = plan.target(overrides)
    etag, last_modified = validators(occasion, state.page, probe)
    request = Request(url, options, etag, last_modified, session=state.session)
    seen: Observation = yield Job(observe, (probe,), request)
    if plan.watch.next:
        seen = yield from _follow(seen, request, probe)
    if seen.detail:
        for record in (seen.detail.record, *seen.detail.save_records):
            record.url = stored.url
    finding = yield from judge(occasion, state.page, seen, versions)
    state = msgspec.structs.replace(state, page=finding.state, session=seen.session or state.session)
    summary = summarise(finding.new, plan.template) if finding.new else stored.summary
    outcome: Outcome = "first" if finding.first else "changed" if finding.changes else "unchanged"
    result = CheckResult(stored.name, stored.url, outcome, _message(occasion, finding, summary), None, finding.changes)
    report = Report(stored, occasion, result, state, summary)
    report.keep("", finding)
    report.alert(alerts.reason_for(plan, finding), alerts.markup_of(occasion, finding))
    if outcome != "unchanged":
        report.log()
    if seen.detail and finding.saves:
        report.outbox += saves.outbox_items(stored.id, plan, finding.saves, occasion.times(seen.detail.fetched))
    return report


def failed(stored: StoredWatch, occasion: Occasion, error: PageError) -> Report:
    """The baseline stays as it was. The second failure in a row is told, once."""
    failure = Failure(error.kind, scrub(error.message, stored.settings))
    state = WatchState.of(stored.state)
    state.failures, state.error = state.failures + 1, failure
    report = Report(
        stored,
        occasion,
        CheckResult(stored.name, stored.url, "failed", failure.message, failure),
        state,
        stored.summary,
    )
    if state.failures == alerts.FAILURES_BEFORE_ALERT:
        report.alert("failing")
        report.log()
    return report


def _message(occasion: Occasion, finding: Finding, summary: str | None) -> str | None:
    told = {change.field or change.group for change in finding.changes if change.kind == "missing"}
    still = [name for name in finding.state.missing if not told & {name, name.rpartition(".")[2]}]
    lines = [summary if finding.first else None, describe(finding.changes, occasion.plan.template)]
    return "\n".join(filter(None, (*lines, *(f"{name}: still finds nothing" for name in still)))) or None


def _follow(first: Observation, request: Request, probe: Probe) -> Steps[Observation]:
    """Read a list to its end. If any page fails the check does, as that page's rows would look removed."""
    parts, visited = [first], {request.url}
    while (url := parts[-1].next_url) and url not in visited:
        if len(parts) >= MAX_LIST_PAGES:
            raise PageError("too_large", f"the list goes on after {MAX_LIST_PAGES:,} pages; check the `next` selector")
        visited.add(url)
        last = parts[-1]
        step = Request(url, request.options, origin=request.url, from_public=last.public, session=last.session)
        try:
            part: Observation = yield Job(observe, (probe,), step)
        except PageError as error:
            raise PageError(error.kind, f"page {len(parts) + 1} of the list: {error.message}", error.status) from None
        if any(part.record == earlier.record for earlier in parts) and part.content == last.content:
            break  # some lists answer any page past their end with the last one
        parts.append(part)
    details = [part.detail for part in parts if part.detail]
    record = join([detail.record for detail in details], probe.template)
    saved = [join([d.save_records[index] for d in details], each) for index, each in enumerate(probe.save_templates)]
    detail = Detail([page for detail in details for page in detail.pages], record, saved, details[0].fetched)
    content = xxhash.xxh3_128_hexdigest("".join(part.content for part in parts).encode())
    return msgspec.structs.replace(first, record=record_digest(record), content=content, detail=detail, headers={})
