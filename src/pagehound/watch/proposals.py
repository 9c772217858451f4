"""A new selector for a rule that has gone missing, found in a worker and told with the change."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec

from pagehound.compare.describe import brief
from pagehound.compare.records import changed_rule
from pagehound.errors import PageError, UsageError
from pagehound.pipeline.job import Job
from pagehound.record import Change
from pagehound.rules.scope import Progress
from pagehound.rules.template import Template
from pagehound.watch.observe import Detail
from pagehound.watch.plan import Plan
from pagehound.watch.state import KeptPage, Version
from pagehound.watch.steps import Steps
lazy from pagehound.suggest.repair import Repair, can_repair, propose


def propose_all(
    template: Template, rules: Sequence[str], old: KeptPage, new: KeptPage, progress: Progress | None
) -> dict[str, Repair | None]:
    """None stands for an element that is gone. A rule with no selector to mend is left out."""
    before, after = old.open(), new.open()
    repairs = {}
    for rule in rules:
        with suppress(UsageError):  # it did not match on the old page either
            if can_repair(template, rule):
                repairs[rule] = propose(template, rule, before, after)
    return repairs


def in_words(repair: Repair | None) -> str:
    if repair is None:
        return "the element seems to be gone from the page"
    is_group = isinstance(repair.value, list) and repair.value and isinstance(repair.value[0], dict)
    return f"`{repair.css}` gives {f'{len(repair.value)} rows' if is_group else brief(repair.value)}"


def with_proposals(
    changes: list[Change],
    plan: Plan,
    previous: Version | None,
    detail: Detail,
    missing: dict[str, int],
    proposed: set[str],
) -> Steps[list[Change]]:
    unconverted = {problem.field for problem in detail.record.problems}
    lost = [changed_rule(change) for change in changes if change.kind == "missing"]
    lost = [rule for rule in lost if missing.get(rule) and rule not in unconverted | proposed]
    proposed.update(lost)
    if not lost or previous is None:
        return changes
    try:
        repairs = yield Job(propose_all, (plan.template, lost, previous.pages[0], detail.pages[0]))
    except PageError:  # the alert matters more than the proposal
        return changes

    def noted(change: Change) -> Change:
        if change.kind != "missing" or changed_rule(change) not in repairs:
            return change
        repair = repairs[changed_rule(change)]
        advice = in_words(repair)
        if repair:
            advice = f"proposed repair: {advice}; accept it with `pagehound repair {plan.watch.name}`"
        return msgspec.structs.replace(change, note="; ".join(filter(None, (change.note, advice))))

    return [noted(change) for change in changes]
