"""`pagehound results`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click
lazy from msgspec import UNSET

from pagehound.cli.crawl_output import ENDINGS, columns_option, shown_layout, tell_standing, write_pages
from pagehound.cli.options import Given, open_store, store_option
from pagehound.cli.output import output_for, output_options, write_records, write_report, write_rows
from pagehound.cli.progress import Progress
from pagehound.cli.rules import Command, rule_options, template_from
from pagehound.cli.terminal import count, tell, warn
from pagehound.errors import UsageError
lazy from pagehound.cli.crawl_tally import CrawlTally
lazy from pagehound.compare.records import changed_rule
lazy from pagehound.crawler.checks import CHECKS
lazy from pagehound.crawler.crawls import Crawls
lazy from pagehound.crawler.results import Query, fitted
lazy from pagehound.crawler.stored import CrawlStatus, RuleSets
lazy from pagehound.pipeline.pool import Pool
lazy from pagehound.record import Layout, Record
lazy from pagehound.rules.template import Template

_VIEWS = ("checks", "inlinks", "left_out", "compare", "delete")
_COUNTS = ("check", "pages", "meaning")


@click.command(cls=Command)
@click.argument("name", required=False)
@click.option("--where", metavar="EXPR", help="Only the pages for which this holds, such as 'price < 100' or broken.")
@click.option("--sort", metavar="COLUMN", help="Order by this column, or descending by -COLUMN.")
@columns_option
@rule_options
@click.option("--drop", "dropped", multiple=True, metavar="NAME", help="Take this rule out of the crawl.")
@click.option("--checks", is_flag=True, help="Count the pages that fail each built-in check.")
@click.option("--inlinks", metavar="URL", help="List the pages that link to this URL.")
@click.option("--left-out", is_flag=True, help="List the URLs that were not fetched, and why.")
@click.option("--compare", metavar="EARLIER", help="List what has changed since another crawl.")
@click.option("--delete", is_flag=True, help="Delete the crawl and its pages.")
@output_options
@store_option
def results(name: str | None, **given: Any) -> None:
    """Filter and export a stored crawl, or run new rules on its pages. With no NAME, list the crawls.

    \b
    Examples:
      pagehound results shop --where 'price < 100' --sort price -o cheap.csv
      pagehound results shop --where broken
      pagehound results shop --contains sale 'On sale' --where sale
      pagehound results shop --compare shop-march
    """
    template, views = template_from(given), [view for view in _VIEWS if given[view]]
    filters = [key for key in ("where", "sort", "columns") if given[key]]
    if views and len(asked := views + filters) > 1:
        raise UsageError(f"--{asked[0]} and --{asked[1]} do not go together".replace("_", "-"))
    if name is None:
        if views or filters or template or given["dropped"] or given["output"]:
            raise UsageError("name a crawl; `pagehound results` alone lists them")
        write_report(open_store(given).crawls.all(), given, _list)
        return
    with Pool() as pool:
        if template:
            pool.warm_up("pagehound.crawler.work")
        crawls = open_store(given).crawls
        if given["delete"]:
            crawls.delete(name)
            tell(f"deleted the crawl {name}")
            return
        if not views:
            _check_request(crawls, name, template, given)
        if given["dropped"]:
            crawls.drop_rules(name, *given["dropped"])
        if template:
            _add_rules(crawls, name, template, pool)
    if views:
        _write_view(crawls, name, given)
    else:
        _write_table(crawls, name, given)


def _check_request(crawls: Crawls, name: str, template: Template | None, given: Given) -> None:
    """Refuse a bad condition or format before the crawl's rules are changed."""
    rules = crawls.results(name).crawl.rules.without(given["dropped"])
    layout = (rules.adding(template) if template else rules).layout
    Query.of(layout, given["where"], given["sort"])
    output_for(given, shown_layout(layout, given))


def _add_rules(crawls: Crawls, name: str, template: Template, pool: Pool) -> None:
    def on_page() -> None:
        progress.done += 1

    with Progress(crawls.status(name).pages, "pages") as progress:
        crawls.add_rules(name, template, pool=pool, on_page=on_page)
    tally = CrawlTally(layout := RuleSets().adding(template).layout)
    for record in crawls.results(name).records():
        record.error, record.misses = None, {}  # these are about the crawl, not the new rules
        tally.add(fitted(record, layout))
    tally.report()


def _write_table(crawls: Crawls, name: str, given: Given) -> None:
    table, status, shown = crawls.results(name), crawls.status(name), 0

    def counted(records: Iterable[Record]) -> Iterator[Record]:
        nonlocal shown
        for record in records:
            shown += 1
            yield record

    write_pages(counted(table.records(given["where"], given["sort"])), table.crawl.rules.layout, given)
    if given["where"]:
        tell(f"{shown:,} of {count(status.pages, 'page')}")
    if status.state in ("running", "stopped"):
        warn(f"the crawl is not whole: {ENDINGS[status.state]}, with {count(status.queued, 'URL')} queued")


def _write_view(crawls: Crawls, name: str, given: Given) -> None:
    table = crawls.results(name)
    if given["compare"]:
        _write_changes(crawls, given["compare"], name, given)
    elif given["left_out"]:
        records = (Record(url, fields={"reason": reason}) for url, reason in table.left_out())
        write_records(records, Layout(("reason",)), given)
    elif given["inlinks"]:
        write_pages(table.inlinks(given["inlinks"]), table.crawl.rules.layout, given)
    else:
        status = crawls.status(name)
        if status.checks is None or given["output"]:
            raise UsageError("--checks prints a summary of a crawl that is not running; it takes no -o")
        tell_standing(status)
        rows = [{"check": check, "pages": pages, "meaning": CHECKS[check]} for check, pages in status.checks.items()]
        write_report(
            rows, given, lambda rows: write_rows(_COUNTS, ([str(row[key]) for key in _COUNTS] for row in rows))
        )


def _write_changes(crawls: Crawls, old: str, new: str, given: Given) -> None:
    layout = Layout(("change", "column", "key", "old", "new"))

    def rows() -> Iterator[Record]:
        for change in changes:
            values = change.kind, changed_rule(change) or None, change.key, change.old, change.new
            pairs = zip(layout.fields, values, strict=True)
            yield Record(change.url, fields={name: None if value is UNSET else value for name, value in pairs})

    changes = crawls.compare(old, new)
    write_records(rows(), layout, given)
    for status in map(crawls.status, (old, new)):
        if status.state != "complete":
            warn(f"{status.name} may lack pages that the site had: {ENDINGS[status.state]}")


def _list(statuses: Iterable[CrawlStatus]) -> None:
    rows = [
        (each.name, each.url, each.state, f"{each.pages:,}", f"{each.failed:,}", f"{each.started:%Y-%m-%d %H:%M}")
        for each in statuses
    ]
    if rows:
        write_rows(("name", "url", "state", "pages", "failed", "started"), rows)
    else:
        tell("there are no crawls yet; start one with `pagehound crawl URL`")
