"""One check of a whole site, as one result and at most one alert."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from pagehound.compare.describe import describe
from pagehound.compare.records import changed_rule
from pagehound.config.secrets import scrub
from pagehound.crawler.settings import Course, CrawlSettings
from pagehound.errors import PageError
from pagehound.record import Change, Record, Value, is_empty
from pagehound.store.site_pages import SitePage
from pagehound.store.watches import StoredWatch
from pagehound.watch import alerts, saves
from pagehound.watch.judge import Finding, Occasion
from pagehound.watch.memory import Memory
from pagehound.watch.report import Report
from pagehound.watch.result import CheckResult, Outcome
from pagehound.watch.site.survey import Seen, Survey
from pagehound.watch.state import PageState, SiteState, WatchState
from pagehound.watch.steps import Steps

DEFAULT_MAX_PAGES = 10_000
_FAILURES_NAMED = 10
_NO_PAGE = ("redirect", "url", "blank")


def check_site(
    stored: StoredWatch, occasion: Occasion, state: WatchState, overrides: Mapping[str, Any], memory: Memory
) -> Steps[Report]:
    plan, first = occasion.plan, state.site is None or state.site.start != stored.url
    given = plan.watch.crawl if isinstance(plan.watch.crawl, CrawlSettings) else CrawlSettings()
    settings = msgspec.structs.replace(
        given, max_pages=given.max_pages or DEFAULT_MAX_PAGES, next=given.next or plan.watch.next
    )
    url, options = plan.target(overrides)
    survey = Survey(occasion, Course(url, settings, options), memory, state.page.repaired, fresh=first)
    yield survey.start
    _require_start(survey)
    report = Report(stored, occasion, CheckResult(stored.name, stored.url, "unchanged"), state, None)
    tally = _Tally(report, survey, memory, first)
    tally.count_pages()
    tally.count_rules()
    tally.conclude(settings)
    return report


def _require_start(survey: Survey) -> None:
    """If the start page fails, the site has, and no other page is judged by this check."""
    start = [page for page in survey.seen.values() if page.depth == 0]
    error = start[-1].error if start else PageError("http", "the start page was not reached")
    if error and not (error.kind == "blank" and len(survey.seen) > len(start) and not start[-1].state.has_text):
        raise error


class _Tally:
    """Turns a survey into its report."""

    def __init__(self, report: Report, survey: Survey, memory: Memory, first: bool) -> None:
        self._report = report
        self._survey = survey
        self._memory = memory
        self._first = first
        self._plan = report.occasion.plan
        self._live: list[Seen] = []
        self._failing: list[Seen] = []
        self._alerting: list[Change] = []
        self._notices: list[str] = []
        self._reason: alerts.Reason | None = None

    def count_pages(self) -> None:
        survey, report = self._survey, self._report
        reachable = survey.reachable() if survey.frontier.standing.ended == "complete" else survey.seen.keys()
        if self._first:
            report.gone_pages += survey.stored_pages
        for key, page in survey.seen.items():
            gone = page.gone or (None if key in reachable else "nothing links to it")
            if gone and page.known:
                self._went(page, gone)
            elif not gone and page.finding:
                self._arrived(page, page.finding)
            elif not gone and page.known:
                self._failed(page)
            elif not gone and page.error and page.error.kind not in _NO_PAGE:
                self._failing.append(page)

    def _went(self, page: Seen, why: str) -> None:
        assert page.known
        self._report.gone_pages.append(page.url)
        found = self._memory.version(page.url, msgspec.json.decode(page.known.state, type=PageState).version)
        old = found[0].baseline if found else Record(page.url)
        change = Change("removed", url=page.url, old=_values(old), note=why)
        nothing = self._plan.template.failed(page.url, PageError("gone", why))
        self._note([change], "changed" if alerts.holds(self._plan, nothing, old, [change]) else None)

    def _arrived(self, page: Seen, finding: Finding) -> None:
        changes = [msgspec.structs.replace(change, url=page.url) for change in finding.changes]
        if not page.known and not self._first:
            finding.new = finding.new or Record(page.url)  # a file has no record
            changes, finding.first = [Change("added", url=page.url, new=_values(finding.new))], False
        if page.state.failures >= alerts.FAILURES_BEFORE_ALERT:
            self._notices.append(f"{page.url} works again")
            self._reason = self._reason or "notice"
        finding.changes, page.state.failures = changes, 0
        reason = alerts.reason_for(self._report.occasion, finding)
        self._note(changes, reason)
        if reason == "holds" and finding.new:
            self._notices.append(f"{page.url}: the condition holds")
        if page.version:
            self._report.add_version(page.version)
        self._keep(page)

    def _failed(self, page: Seen) -> None:
        page.state.failures += 1
        self._failing.append(page)
        if page.state.failures == alerts.FAILURES_BEFORE_ALERT:
            self._reason = self._reason or "notice"
        self._keep(page)

    def _keep(self, page: Seen) -> None:
        self._live.append(page)
        page.state.repaired = []
        row = SitePage(page.url, page.depth, msgspec.json.encode(page.state).decode(), page.links)
        if row != page.known:
            self._report.site_pages.append(row)

    def _note(self, changes: list[Change], reason: alerts.Reason | None) -> None:
        self._report.result.changes += changes
        if reason:
            self._alerting += changes
            self._reason = reason if self._reason in (None, "notice") or reason == "missing" else self._reason

    def count_rules(self) -> None:
        """Most rules match on only some of a site's pages. One is missing where it used to match, or everywhere."""
        state, template = self._report.state, self._plan.template
        read = [page for page in self._live if page.state.version]
        lost = {name: page.url for page in reversed(read) for name, last in page.state.missing.items() if last}
        nowhere = [name for name in template.rules if read and all(name in page.state.missing for page in read)]
        for name in nowhere:
            if name not in lost and name not in state.page.missing:
                where: dict[str, Any] = {"field" if name in template.fields else "group": name}
                self._note([Change("missing", old=None, new=None, note="on any page", **where)], "missing")
        state.page = PageState(missing=dict.fromkeys([*lost, *nowhere], 0))
        state.site = SiteState(self._report.stored.url, bool(state.site and state.site.limited), lost)

    def conclude(self, settings: CrawlSettings) -> None:
        report, result, site = self._report, self._report.result, self._report.state.site
        assert site
        limited = self._survey.frontier.standing.ended == "max_pages"
        if limited and not site.limited:
            self._notices.append(
                f"the crawl stops at {settings.max_pages:,} pages; raise `max_pages` to watch them all"
            )
            self._reason = self._reason or "notice"
        site.limited = limited
        failing = f", {len(self._failing):,} failing" * bool(self._failing)
        report.summary = f"{len(self._live):,} page{'s' * (len(self._live) != 1)}{' (the limit)' * limited}{failing}"
        outcome: Outcome = "first" if self._first else "changed" if result.changes else "unchanged"
        result.outcome, result.message = outcome, self._message(result.changes)
        told = msgspec.structs.replace(result, changes=self._alerting, message=self._message(self._alerting))
        report.alert(self._reason, told=told)
        if outcome != "unchanged":
            report.log()
        savings = [saving for page in self._live if page.finding for saving in page.finding.saves]
        savings = [
            each for each in savings if outcome != "unchanged" or self._plan.saves[each.number][0].after == "check"
        ]
        times = report.occasion.times(report.occasion.moment(report.occasion.now))
        report.outbox += saves.outbox_items(report.stored.id, self._plan, savings, times)

    def _message(self, changes: list[Change]) -> str | None:
        lines = [self._report.summary if self._first else None, describe(changes, self._plan.template)]
        told = {changed_rule(change) for change in self._report.result.changes if change.kind == "missing"}
        lines += [f"{name}: still finds nothing" for name in self._report.state.page.missing if name not in told]
        return "\n".join(filter(None, (*lines, *self._notices[-100:], *self._failure_lines()))) or None

    def _failure_lines(self) -> Iterator[str]:
        for page in self._failing[:_FAILURES_NAMED]:
            yield scrub(f"{page.url} failed: {page.error}", self._report.stored.settings)
        if len(self._failing) > _FAILURES_NAMED:
            yield f"… and {len(self._failing) - _FAILURES_NAMED:,} more pages failed"


def _values(record: Record) -> Value:
    """A page's fields, but not its whole text."""
    return {name: value for name, value in record.fields.items() if not is_empty(value) and value != record.text}
