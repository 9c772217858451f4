"""Whether a check raises an alert, and what the alert says. No I/O."""

import html
import uuid
from collections.abc import Sequence
from typing import Literal

import msgspec

from pagehound.compare.describe import describe, has_message
from pagehound.config.secrets import masked
from pagehound.deliver.alert import Alert
from pagehound.deliver.alerting import PendingAlert
from pagehound.errors import PagehoundError
from pagehound.record import Change, Record
from pagehound.store.outbox import NewItem
from pagehound.watch.judge import Finding, Occasion
from pagehound.watch.plan import Plan
from pagehound.watch.result import CheckResult
from pagehound.watch.settings import schedule_of
lazy from pagehound.deliver.channels import check_target, send

Reason = Literal["changed", "holds", "missing", "failing", "recovered", "notice"]

FAILURES_BEFORE_ALERT = 2
_TITLES: dict[Reason, str] = {
    "changed": "{} changed",
    "holds": "{}: the condition holds",
    "missing": "{}: a rule finds nothing",
    "failing": "{} is failing",
    "recovered": "{} works again",
    "notice": "{} needs a look",
}


def reason_for(occasion: Occasion, finding: Finding) -> Reason | None:
    """Why one page's finding is worth an alert."""
    if any(change.kind == "missing" for change in finding.changes):
        return "missing"
    plan, changed = occasion.plan, bool(finding.changes) and not finding.familiar
    if finding.new is None or not (finding.first or changed or occasion.new_condition):
        return None
    if not plan.watch.when:
        return "changed" if changed else None
    if not holds(plan, finding.new, finding.old, finding.changes):
        return None
    return "changed" if changed else "holds"


def holds(plan: Plan, new: Record, old: Record | None, changes: Sequence[Change]) -> bool:
    """A condition that cannot be answered, as when a template file has lost a field, hides no change."""

    def with_text(record: Record) -> Record:
        return msgspec.structs.replace(record, fields={"text": record.text} | record.fields)

    try:
        condition = plan.condition
        return condition is None or condition.holds(with_text(new), with_text(old) if old else None, changes)
    except PagehoundError:
        return True


def outbox_items(
    watch_id: int, occasion: Occasion, result: CheckResult, reason: Reason, markup: str | None = None
) -> list[NewItem]:
    watch = occasion.plan.watch
    moment = occasion.moment(occasion.now).isoformat(timespec="seconds")
    payload = result.to_dict() | {"reason": reason, "time": moment}
    title = _TITLES[reason].format(watch.name)
    alert = Alert(str(uuid.uuid4()), watch.name, result.url, title, result.message or "", markup, payload)
    data = msgspec.json.encode(PendingAlert(alert, watch.secret))
    held = schedule_of(watch.digest, watch.timezone).next_due("digest", occasion.now) if watch.digest else None
    return [NewItem(watch_id, "alert", target, data, occasion.now, held) for target in dict.fromkeys(watch.notify)]


def markup_of(occasion: Occasion, finding: Finding) -> str | None:
    """The changes as HTML, if a message template has a say in them."""
    template, record = occasion.plan.template, finding.new
    if record is None or not any(has_message(template, change.field) for change in finding.changes):
        return None
    times, parts = occasion.times(occasion.moment(occasion.now)), []
    for change in finding.changes:
        message = template.fields[change.field or ""].message if has_message(template, change.field) else None
        if message and change.kind == "changed" and isinstance(change.new, str):
            parts.append(message.render(record.identity[change.field or ""], times, "html"))
        else:
            parts.append(html.escape(describe([change], template)).replace("\n", "<br>"))
    return "<br>".join(parts)


def send_trial(name: str, url: str, targets: Sequence[str], secret: str | None) -> dict[str, str | None]:
    """Each target, masked, with the cause of its failure or None."""
    text = "This is a test alert from Pagehound."
    payload = CheckResult(name, url, "unchanged", text).to_dict() | {"reason": "test"}
    alert = Alert(str(uuid.uuid4()), name, url, f"{name}: test alert", text, None, payload)
    errors: dict[str, str | None] = {}
    for target in targets:
        check_target(target)
        try:
            send(target, [alert], secret=secret)
            errors.setdefault(masked(target), None)
        except PagehoundError as error:
            errors[masked(target)] = str(error)
    return errors
