"""A finished check, and writing it: all of it in one transaction, or none."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from sqlalchemy import Connection

from pagehound.config.secrets import scrub
from pagehound.errors import PageError
from pagehound.record import Failure
from pagehound.store import history, outbox, site_pages, watches
from pagehound.store.history import NewChange, NewVersion, packed, packed_change
from pagehound.store.outbox import NewItem
from pagehound.store.site_pages import SitePage
from pagehound.store.watches import StoredWatch
from pagehound.watch import alerts
from pagehound.watch.judge import Finding, Occasion
from pagehound.watch.result import CheckResult
from pagehound.watch.state import PageState, WatchState


@dataclass(slots=True)
class Report:
    stored: StoredWatch
    occasion: Occasion
    result: CheckResult
    state: WatchState
    summary: str | None
    versions: list[NewVersion] = field(default_factory=list)
    change: NewChange | None = None
    outbox: list[NewItem] = field(default_factory=list)
    site_pages: list[SitePage] = field(default_factory=list)
    gone_pages: list[str] = field(default_factory=list)

    @property
    def health(self) -> str:
        return "failing" if self.state.failures else "missing" if self.state.page.missing else "ok"

    def add_version(self, version: NewVersion) -> None:
        self.versions.append(version)
        self.state.versions = version.number

    def log(self, version: bytes | None = None) -> None:
        """Put the result in the history. `version` is the content of the page that it is about."""
        when, data = self.occasion, packed_change(msgspec.json.encode(self.result), version)
        self.change = NewChange(self.stored.id, when.number, when.now, self.result.outcome, *data)
        self.state.versions = when.number

    def alert(self, reason: alerts.Reason | None, markup: str | None = None, told: CheckResult | None = None) -> None:
        """Raise one alert for `reason` and for the end of a failure that was told, if either is there.

        `told` is the part of the result that the alert holds, if not all of it.
        """
        if self.result.outcome != "failed":
            if self.state.failures >= alerts.FAILURES_BEFORE_ALERT:
                news = f"works again after {self.state.failures} failed checks"
                for result in filter(None, (self.result, told)):
                    result.message = "\n".join(filter(None, (news, result.message)))
                reason, markup = reason or "recovered", markup and f"{news}<br>{markup}"
            self.state.failures, self.state.error, self.state.when = 0, None, self.occasion.plan.watch.when
        if reason and self.occasion.plan.watch.notify:
            self.outbox += alerts.outbox_items(self.stored.id, self.occasion, told or self.result, reason, markup)


def packed_version(watch_id: int, page: str, occasion: Occasion, finding: Finding, content: bytes) -> NewVersion:
    return NewVersion(watch_id, page, occasion.number, occasion.now, finding.in_history, *packed(content, finding.base))


def failed(stored: StoredWatch, occasion: Occasion, error: PageError) -> Report:
    """The baseline stays as it was. The second failure in a row is told, once."""
    failure, state = Failure(error.kind, scrub(error.message, stored.settings)), WatchState.of(stored.state)
    state.failures, state.error = state.failures + 1, failure
    result = CheckResult(stored.name, stored.url, "failed", failure.message, failure)
    report = Report(stored, occasion, result, state, stored.summary)
    if state.failures == alerts.FAILURES_BEFORE_ALERT:
        report.alert("failing")
        report.log()
    return report


def write_reports(connection: Connection, reports: list[Report]) -> None:
    watches.change(connection, [_columns(report) for report in reports])
    versions = [version for report in reports for version in report.versions]
    history.add(connection, versions, [report.change for report in reports if report.change])
    outbox.add(connection, [item for report in reports for item in report.outbox])
    for report in reports:
        site_pages.replace(connection, report.stored.id, report.site_pages, report.gone_pages)
        if report.versions and report.occasion.plan.watch.keep is not None:
            _prune(connection, report)


def _columns(report: Report) -> dict[str, Any]:
    stored, now = report.stored, report.occasion.now
    slot = max(now, stored.due_at) if report.occasion.scheduled else now  # a round may take it a little early
    return {
        "watch_id": stored.id,
        "claimed_by": None,
        "checked_at": now,
        "changed_at": now if report.result.outcome == "changed" else stored.changed_at,
        "due_at": report.occasion.plan.watch.schedule.next_due(stored.name, slot),
        "health": report.health,
        "summary": report.summary,
        "state": report.state.to_json(),
    }


def _prune(connection: Connection, report: Report) -> None:
    """The last version in which a missing rule matched stays, for its repair."""
    watch_id, (count, seconds) = report.stored.id, report.occasion.plan.watch.retention
    since = report.occasion.now - seconds if seconds else None
    states = {"": report.state.page}
    if report.state.site and report.state.site.missing_on:
        pages = site_pages.of_watch(connection, watch_id)
        states = {
            url: msgspec.json.decode(pages[url].state, type=PageState) for url in report.state.site.missing_on.values()
        }
    needed = {(page, number) for page, state in states.items() for number in state.missing.values()}
    history.prune(
        connection, watch_id, history.first_number_kept(connection, watch_id, count=count, since=since), needed
    )
