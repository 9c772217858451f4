"""One check of one page, or of one list that runs over several."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
import xxhash

from pagehound.compare.describe import describe, summarise
from pagehound.compare.records import changed_rule
from pagehound.errors import PageError
from pagehound.fetch.messages import Request
from pagehound.pipeline.job import Job
from pagehound.rules.join import join
from pagehound.store.watches import StoredWatch
from pagehound.watch import alerts, saves
from pagehound.watch.judge import Finding, Occasion, judge, probe_for, validators
from pagehound.watch.memory import Memory
from pagehound.watch.observe import Detail, Observation, Probe, observe, record_digest
from pagehound.watch.report import Report, packed_version
from pagehound.watch.result import CheckResult, Outcome
from pagehound.watch.state import PageState, WatchState
from pagehound.watch.steps import Steps

MAX_LIST_PAGES = 1000


def check_page(
    stored: StoredWatch, occasion: Occasion, state: WatchState, overrides: Mapping[str, Any], memory: Memory
) -> Steps[Report]:
    if state.site:  # it was a site watch until now
        state.site, state.page = None, PageState()
    plan, probe = occasion.plan, probe_for(occasion, state.page)
    url, options = plan.target(overrides)
    etag, last_modified = validators(occasion, state.page, probe)
    request = Request(url, options, etag, last_modified, session=state.session)
    seen: Observation = yield Job(observe, (probe,), request)
    if plan.watch.next:
        seen = yield from _follow(seen, request, probe)
    finding = yield from judge(occasion, state.page, seen, partial(memory.version, ""), stored.url)
    state.page, state.session = finding.state, seen.session or state.session
    summary = summarise(finding.new, plan.template) if finding.new else stored.summary
    outcome: Outcome = "first" if finding.first else "changed" if finding.changes else "unchanged"
    result = CheckResult(stored.name, stored.url, outcome, _message(occasion, finding, summary), None, finding.changes)
    report = Report(stored, occasion, result, state, summary)
    content = finding.version.to_bytes() if finding.version else None
    if content:
        report.add_version(packed_version(stored.id, "", occasion, finding, content))
    reason = alerts.reason_for(occasion, finding)
    if reason == "holds":
        result.message = result.message or summary
    if plan.watch.next and seen.detail:
        reason = _note_length(report, len(seen.detail.pages), reason)
    report.alert(reason, alerts.markup_of(occasion, finding))
    if outcome != "unchanged":
        report.log(content)
    if seen.detail and finding.saves:
        report.outbox += saves.outbox_items(stored.id, plan, finding.saves, occasion.times(seen.detail.fetched))
    return report


def _message(occasion: Occasion, finding: Finding, summary: str | None) -> str | None:
    told = {changed_rule(change) for change in finding.changes if change.kind == "missing"}
    still = [name for name in finding.state.missing if name not in told]
    lines = [summary if finding.first else None, describe(finding.changes, occasion.plan.template)]
    return "\n".join(filter(None, (*lines, *(f"{name}: still finds nothing" for name in still)))) or None


def _note_length(report: Report, pages: int, reason: alerts.Reason | None) -> alerts.Reason | None:
    """A list that shrinks to one page may have a broken `next`, which `when: added(…)` would never tell."""
    before, report.state.pages = report.state.pages, pages
    if pages > 1 or before == 1:
        return reason
    note = "next: finds no link, so only one page is watched" + f" (the list had {before})" * bool(before)
    report.result.message = "\n".join(filter(None, (report.result.message, note)))
    return reason or ("notice" if before else None)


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
