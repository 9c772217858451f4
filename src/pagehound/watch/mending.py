"""Edits that Pagehound works out from a watch's history: silencing noise, and repairing a rule."""

from collections.abc import Iterator

import msgspec

from pagehound.compare.ignore import Ignore
from pagehound.compare.noise import narrowest_ignore
from pagehound.compare.records import text_name
from pagehound.errors import UsageError
from pagehound.record import Change, Value
from pagehound.rules.template import Template, template_from_json
from pagehound.store import watches
from pagehound.store.database import Database
from pagehound.store.shared import StoredTemplate
from pagehound.watch.catalog import Catalog, find
from pagehound.watch.history import History
from pagehound.watch.memory import Memory
from pagehound.watch.proposals import propose_all
from pagehound.watch.state import PageState, WatchState
lazy from pagehound.suggest.repair import Repair, mended


def silence(database: Database, name: str, *, dry_run: bool = False) -> Ignore:
    """Add the narrowest rules that would have hidden the last change, and give just those."""
    past = History(database, name)
    if (last := past.last_change()) is None:
        raise UsageError(f"{name!r} has reported no change yet")
    current = past.watch.ignore
    wider = narrowest_ignore(list(_pairs(past, last[0], last[1].changes)), current)
    if wider is None:
        raise UsageError(f"no narrow rule would hide the last change of {name!r}; set `ignore` or `when` by hand")
    if wider == current:
        raise UsageError(f"the last change of {name!r} is already ignored")
    if not dry_run:
        with database.write() as connection:
            (stored,) = find(connection, [name])
            Catalog(connection).edit(stored, {"ignore": msgspec.json.decode(msgspec.json.encode(wider))})
    added = {
        key: [rule for rule in getattr(wider, key) if rule not in getattr(current, key)]
        for key in Ignore.__struct_fields__
    }
    return msgspec.convert(added, Ignore)


def _pairs(past: History, number: int, changes: list[Change]) -> Iterator[tuple[Value, Value]]:
    came, went = ([change for change in changes if change.kind == kind] for kind in ("added", "removed"))
    if len(came) != len(went) or any(c.kind == "missing" or c.search or not (c.field or c.group) for c in changes):
        raise UsageError("the last change is no noise that a rule can hide: a row, a page or a match came or went")
    rows = [(old.old, new.new) for old, new in zip(went, came, strict=True)]
    for change in changes:
        if change.kind == "changed" and change.group:
            rows += [(change.old, change.new)] if not change.field and not change.note else []
        elif change.kind == "changed":
            yield _compared_values(past, number, change)
    yield from (
        (old.get(column), value) for old, new in rows for column, value in new.items() if old.get(column) != value
    )


def _compared_values(past: History, number: int, change: Change) -> tuple[Value, Value]:
    """A change holds only the passages of a text, and a pattern's message in place of its parameters."""
    page, field = change.url or "", change.field or ""
    if (earlier := past.before(page, number)) is None:
        return change.old, change.new
    old, new = past.version(page, earlier.number), past.version(page, number)
    if field == text_name(template_from_json(new.template)):
        return old.baseline.text, new.record.text
    return old.baseline.identity.get(field, change.old), new.record.identity.get(field, change.new)


def repairs_for(database: Database, name: str) -> dict[str, Repair | None]:
    """A proposal for each missing rule, from the last page where it matched and the newest one."""
    past = History(database, name)
    watch, template = WatchState.of(past.stored.state), past.library.plan(past.stored.settings).template
    pages = Memory(database, past.stored.id).site_pages() if watch.site else {}
    repairs: dict[str, Repair | None] = {}
    for rule in watch.page.missing:
        url = watch.site.missing_on.get(rule, "") if watch.site else ""
        state = msgspec.json.decode(pages[url].state, type=PageState) if url else watch.page
        if state.missing[rule] and rule not in watch.page.repaired:
            old, new = past.version(url, state.missing[rule]), past.version(url, state.version)
            repairs |= propose_all(template, [rule], old.pages[0], new.pages[0], None)
    return repairs


def accept(database: Database, name: str, repairs: list[Repair]) -> None:
    """Put the new selectors in the watch's template; in a shared one, for every watch that uses it."""
    with database.write() as connection:
        catalog, (stored,) = Catalog(connection), find(connection, [name])
        given = catalog.library.watch(stored.settings).template
        spec = template_from_json(catalog.library.specs[given]).spec if isinstance(given, str) else given
        assert spec
        for repair in repairs:
            spec = mended(spec, repair)
        template, users = Template(spec), [stored]
        if isinstance(given, str):
            file_spec = catalog.library.templates[given].file_spec
            catalog.library.put_template(connection, StoredTemplate(given, template.json, file_spec))
            users += [other for other in watches.mentioning(connection, given) if other.id != stored.id]
        else:
            catalog.edit(stored, {"template": template.to_dict()})
        for user in users:
            state = WatchState.of(user.state)
            state.page.repaired += [repair.rule for repair in repairs if repair.rule in template.rules]
            watches.change(connection, [{"watch_id": user.id, "state": state.to_json()}])
