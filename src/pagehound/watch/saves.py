"""What a check has to save."""

from pathlib import PurePath
from typing import NamedTuple

import msgspec
import xxhash

from pagehound.compare.ignore import Ignore
from pagehound.compare.rows import row_changes
from pagehound.deliver.save import PendingSave, Save
from pagehound.fetch.target import parse_target
from pagehound.record import Record
from pagehound.rules.macros import Times
from pagehound.rules.template import Template
from pagehound.store.outbox import NewItem
from pagehound.watch.observe import Detail
from pagehound.watch.plan import Plan


class Saving(NamedTuple):
    number: int
    """Which of the watch's saves."""
    record: Record


def records_to_save(plan: Plan, detail: Detail, saved: dict[str, Record], changed: bool) -> list[Saving]:
    """`saved` holds what each save last wrote from, and is brought up to date."""
    own_records, savings, keys = iter(detail.save_records), [], set()
    for index, (save, template) in enumerate(plan.saves):
        record = detail.record if save.template is None else next(own_records)
        key = xxhash.xxh3_64_hexdigest(msgspec.json.encode([save, template.json]))
        keys.add(key)
        if not changed and not plan.saves_unchanged(save):
            continue
        sifted = [name for name in record.groups if _rows_wanted(save, template, name) != "all"]
        if not sifted or record.error:
            savings.append(Saving(index, record))
            continue
        if fresh := _news(save, template, saved.get(key), record, sifted, plan.watch.ignore):
            savings.append(Saving(index, fresh))
        saved[key] = _remembered(saved.get(key), record, sifted)
    for key in saved.keys() - keys:
        del saved[key]
    return savings


def _rows_wanted(save: Save, template: Template, group: str) -> str:
    return save.rows or ("changed" if save.mode == "append" and template.key_of(group) else "all")


def _news(
    save: Save, template: Template, old: Record | None, new: Record, sifted: list[str], ignore: Ignore
) -> Record | None:
    """The record with only the rows that are wanted, or None if that leaves nothing to write."""
    if old is None:
        return new
    groups = dict(new.groups)
    for name in sifted:
        kinds = ("added",) if _rows_wanted(save, template, name) == "added" else ("added", "changed")
        changes = row_changes(name, old, new, template.key_of(name), ignore)
        groups[name] = [change.new for change in changes if change.kind in kinds]
    rest = new.fields, new.searches, new.highlighted
    rest_counts = any(rest) and (save.after == "check" or rest != (old.fields, old.searches, old.highlighted))
    return msgspec.structs.replace(new, groups=groups) if any(groups.values()) or rest_counts else None


def _remembered(old: Record | None, new: Record, sifted: list[str]) -> Record:
    """A group that is empty for a while keeps its rows here, so that they are not written again."""
    kept = msgspec.structs.replace(new, groups=dict(new.groups), identity=dict(new.identity), text=None, misses={})
    for name in sifted:
        if old and not new.groups[name]:
            kept.take(name, old)
    return kept


def outbox_items(watch_id: int, plan: Plan, savings: list[Saving], times: Times) -> list[NewItem]:
    target = parse_target(plan.watch.url)
    variables = {"name": plan.watch.name, "host": target.hostname if target else ""}
    items = []
    for index, (save, template) in enumerate(plan.saves):
        if not (records := [saving.record for saving in savings if saving.number == index]):
            continue
        extra = {"time": times.fetched.isoformat(timespec="seconds")} if save.time else {}
        records = [msgspec.structs.replace(record, extra=extra, text=None, identity={}) for record in records]
        layout = msgspec.structs.replace(template.layout_of(records), extra=tuple(extra))
        given = plan.watch.template if save.template is None else save.template
        variables["template"] = PurePath(given).stem if isinstance(given, str) else plan.watch.name
        pending = msgspec.json.encode(PendingSave(variables, times, layout, records, bool(plan.watch.crawl)))
        items.append(NewItem(watch_id, "save", msgspec.json.encode(save).decode(), pending, times.fetched.timestamp()))
    return items
