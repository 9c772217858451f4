"""Another tool's text snapshots as a watch's first versions.

They are history only. That tool lays text out in its own way, so the first check takes a baseline of its own.
"""

from collections import Counter
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Connection

from pagehound.compare.describe import describe, summarise
from pagehound.compare.ignore import Ignore
from pagehound.compare.records import compare
from pagehound.importers.draft import Draft, Unfit
from pagehound.page.text import tidy_lines
from pagehound.record import Record
from pagehound.rules.template import TEXT, Template
from pagehound.store import history, watches
from pagehound.store.history import Base, NewChange, NewVersion
from pagehound.store.packing import pack
from pagehound.store.watches import StoredWatch
from pagehound.watch.result import CheckResult
from pagehound.watch.state import KeptPage, Version, WatchState


@dataclass(slots=True)
class Past:
    """Packed, and not yet tied to a watch."""

    versions: list[NewVersion] = field(default_factory=list)
    changes: list[NewChange] = field(default_factory=list)

    def store(self, connection: Connection, stored: StoredWatch) -> None:
        for row in (*self.versions, *self.changes):
            row.watch_id = stored.id  # type: ignore[attr-defined]
        history.add(connection, self.versions, self.changes)
        changed_at = self.changes[-1].time if len(self.changes) > 1 else None
        state = WatchState(versions=len(self.versions)).to_json()
        watches.change(connection, [{"watch_id": stored.id, "state": state, "changed_at": changed_at}])


def past_of(draft: Draft, name: str, url: str) -> Past:
    past, template, lost = Past(), Template(), Counter[str]()
    old: Record | None = None
    base: Base | None = None
    for snapshot in sorted(draft.snapshots, key=lambda snapshot: snapshot.time):
        try:
            raw = snapshot.text()
        except Unfit as reason:
            lost[str(reason)] += 1
            continue
        text, number = tidy_lines(raw), len(past.versions) + 1
        record = Record(url, fields={TEXT: text}, text=text)
        page = KeptPage(url, None, "text/plain; charset=utf-8", raw.encode())
        content = Version([page], template.json, record).to_bytes()
        base_number, data = history.packed(content, base)
        base = base if base_number else Base(number, content, len(data))
        past.versions.append(NewVersion(0, "", number, snapshot.time, True, base_number, data))
        result = _result(name, url, old, record, template)
        past.changes.append(NewChange(0, number, snapshot.time, result.outcome, pack(msgspec.json.encode(result))))
        old = record
    for why, count in lost.items():
        draft.omit(f"{count:,} of {len(draft.snapshots):,} snapshots", why)
    return past


def _result(name: str, url: str, old: Record | None, new: Record, template: Template) -> CheckResult:
    if old is None:
        return CheckResult(name, url, "first", summarise(new, template))
    changes = compare(old, new, template, Ignore()).changes
    return CheckResult(name, url, "changed" if changes else "unchanged", describe(changes, template), None, changes)
