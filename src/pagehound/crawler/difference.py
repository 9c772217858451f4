"""How two crawls differ, in their pages and in what the rules that they share found."""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from pagehound.compare.ignore import Ignore
from pagehound.compare.rows import row_changes
from pagehound.crawler.results import Results
from pagehound.crawler.scope import host_of, key_of, path_of
from pagehound.export.columns import built_in
from pagehound.record import Change, Record, Value

_CHUNK = 500
_COMPARED = ("title", "description", "h1", "canonical", "redirects")


def differences(old: Results, new: Results) -> Iterator[Change]:
    """Crawls of two hosts, such as a site and its staging copy, are matched by path."""
    old_place, new_place = _places(old), _places(new)
    before = {key_of(old_place(record.url)): number for number, record in enumerate(old.records())}
    records = new.records()
    while chunk := list(islice(records, _CHUNK)):
        numbers = [before.pop(key_of(new_place(record.url)), None) for record in chunk]
        partners = old.numbered([number for number in numbers if number is not None])
        for record, number in zip(chunk, numbers, strict=True):
            if number is None:
                yield Change("added", url=record.url)
                continue
            partner = next(partners)
            changes = [*_own_changes(partner, record, old_place, new_place), *_rule_changes(partner, record, new)]
            yield from (replace(change, url=record.url) for change in changes)
    yield from (Change("removed", url=record.url) for record in old.numbered(list(before.values())))


def _places(results: Results) -> Callable[[Value], Value]:
    """Takes the crawl's own origin off a URL, or off each in a list."""
    home = results.crawl.standing.home
    start = f"{home.partition(':')[0]}://{host_of(home)}/" if home else None

    def place(url: Value) -> Value:
        if isinstance(url, list):
            return list(map(place, url))
        return path_of(url) if start and url and url.startswith(start) else url

    return place


def _own_changes(
    old: Record, new: Record, old_place: Callable[[Value], Value], new_place: Callable[[Value], Value]
) -> Iterator[Change]:
    rules = {*new.fields, *new.groups, *new.searches}
    pairs: dict[str, tuple[Value, Value]] = {"status": (old.status, new.status)}
    if old.status == new.status:
        pairs["error"] = (old.error and old.error.kind, new.error and new.error.kind)
    if _has_page(old) == _has_page(new):
        pairs |= {name: (old.extra[name], new.extra[name]) for name in _COMPARED}
    for name, (was, now) in pairs.items():
        if was != now and (name not in ("canonical", "redirects") or old_place(was) != new_place(now)):
            yield Change("changed", field=built_in(name, rules), old=was, new=now)


def _rule_changes(old: Record, new: Record, results: Results) -> Iterator[Change]:
    if not (_has_page(old) and _has_page(new)):
        return
    for name, value in new.fields.items():
        if name in old.fields and old.fields[name] != value:
            yield Change("changed", field=name, old=old.fields[name], new=value)
    for spec in results.crawl.rules.specs.values():
        for name in filter(old.groups.__contains__, spec.groups):
            yield from row_changes(name, old, new, spec.groups[name].key, Ignore())
    for name, search in new.searches.items():
        if search and (was := old.searches.get(name)) and was.match != search.match:
            yield Change("changed", search=name, old=was.match, new=search.match)


def _has_page(record: Record) -> bool:
    return not (record.error or record.extra["redirects"])
