"""What `crawl` and `results` both print: a crawl's pages, and its summary."""

import shlex
from collections.abc import Iterable
lazy import re

import click

from pagehound.cli.options import Given
from pagehound.cli.output import write_records
from pagehound.cli.terminal import count, tell
from pagehound.errors import UsageError
lazy from pagehound.compare.condition.names import columns_of
lazy from pagehound.config.typed import nearest
lazy from pagehound.crawler.checks import CHECKS, PAGE_COLUMNS, SITE_COLUMNS
lazy from pagehound.crawler.results import fitted
lazy from pagehound.crawler.stored import CrawlStatus
lazy from pagehound.record import Layout, Record

columns_option = click.option(
    "--columns", metavar="NAMES", help="The rules and built-in columns to show, with commas between them, or `all`."
)
ENDINGS = {
    "running": "still running",
    "stopped": "stopped before its end",
    "complete": "ended because no link was left to follow",
    "max_pages": "ended at the page limit (--max-pages)",
    "start_failed": "ended because the start URL failed",
}
_REASONS = {
    "excluded": "by --include or --exclude",
    "robots": "by robots.txt",
    "depth": "deeper than --depth",
    "trap": "that seemed to lead on for ever (--ignore-traps follows them)",
}
_EVIDENCE = {
    "broken": ("linked_from",),
    **dict.fromkeys(("redirect", "redirect_chain", "redirect_loop"), ("redirects", "linked_from")),
    **{f"duplicate_{name}": (name,) for name in ("title", "description", "h1")},
    **dict.fromkeys(("canonical_elsewhere", "bad_canonical"), ("canonical",)),
    "slow": ("seconds",),
    "heavy": ("size",),
}


def shown_layout(rules: Layout, given: Given, *, streamed: bool = False) -> Layout:
    """A table shows the rules, or with none the columns of an audit, and the built-in columns that were asked about."""
    built_in = PAGE_COLUMNS + SITE_COLUMNS
    if given["columns"] == "all":
        return Layout(rules.fields, rules.groups, rules.searches, extra=built_in)
    columns = columns_of(Layout(rules.fields, rules.groups, rules.searches, extra=(*built_in, *CHECKS)))
    if given["columns"]:
        names = [name.strip() for name in given["columns"].split(",")]
        for name in set(names) - columns.keys():
            raise UsageError(f"--columns: there is no column {name!r}; {nearest(name, columns)}")
        chosen = [columns[name] for name in names]
        groups = {each.group or each.name for each in chosen if each.kind in ("group", "cell")}
        rules = Layout(
            tuple(each.name for each in chosen if each.kind == "field"),
            {name: cells for name, cells in rules.groups.items() if name in groups},
            tuple(each.name for each in chosen if each.kind == "search"),
        )
        extra = [each.name for each in chosen if each.kind == "extra"]
    else:
        words = re.findall(r"[\w.]+", f"{given.get('where') or ''} {given.get('sort') or ''}")
        extra = [columns[word].name for word in words if word in columns and columns[word].kind == "extra"]
        extra = [shown for name in extra for shown in _EVIDENCE.get(name, (name,))]
        if not (rules.fields or rules.groups or rules.searches) and not set(extra) - set(CHECKS):
            extra = ["depth", "title", *["checks"] * (not streamed)]
    extra = ["checks" if name in CHECKS else name for name in extra]
    return Layout(rules.fields, rules.groups, rules.searches, extra=tuple(dict.fromkeys(extra)))


def write_pages(records: Iterable[Record], rules: Layout, given: Given, *, streamed: bool = False) -> None:
    layout = shown_layout(rules, given, streamed=streamed)

    def narrowed(record: Record) -> Record:
        record.extra = {name: record.extra.get(name) for name in layout.extra}
        return fitted(record, layout)

    write_records(map(narrowed, records) if given["columns"] else records, layout, given)


def tell_standing(status: CrawlStatus, took: str = "") -> None:
    failed = f", {status.failed:,} failed" * bool(status.failed)
    tell(f"{status.name}: {count(status.pages, 'page')}{took}{failed}; {ENDINGS[status.state]}")
    parts = [f"{count(number, 'URL')} {_REASONS[reason]}" for reason, number in status.left_out.items()]
    parts += [f"{count(status.queued, 'URL')} still queued"] * bool(status.queued)
    if parts:
        tell(f"left out: {', '.join(parts)}; --left-out lists them in `pagehound results`")


def tell_checks(status: CrawlStatus) -> None:
    if failed := {name: pages for name, pages in (status.checks or {}).items() if pages}:
        tell("checks: " + ", ".join(f"{name} {pages:,}" for name, pages in failed.items()))
        tell(f"see them with: pagehound results {shlex.quote(status.name)} --where {next(iter(failed))}")
