"""`pagehound crawl`."""

import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any
lazy from pathlib import Path

import click

from pagehound.cli.crawl_output import columns_option, shown_layout, tell_checks, tell_standing, write_pages
from pagehound.cli.options import Given, fetch_now, fetch_options, fetch_settings, open_store, store_option, together
from pagehound.cli.output import output_for, output_options
from pagehound.cli.progress import Progress
from pagehound.cli.rules import Command, rule_options, template_from
from pagehound.cli.terminal import tell, warn
from pagehound.errors import ConfigError, UsageError
lazy from pagehound.cli.crawl_tally import CrawlTally
lazy from pagehound.config.urllist import read_url_list
lazy from pagehound.crawler.crawls import Crawls
lazy from pagehound.crawler.run import Run
lazy from pagehound.pipeline.pool import Pool
lazy from pagehound.record import Layout
lazy from pagehound.rules.template import Template

crawl_options = together(
    click.option("--max-pages", type=int, metavar="N", help="End after this many pages."),
    click.option("--depth", type=int, metavar="N", help="Go at most this many clicks from the start."),
    click.option("--include", multiple=True, metavar="GLOB", help="Fetch only these paths, such as '/blog/*'."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Fetch none of these paths."),
    click.option("--ignore-robots", is_flag=True, help="Disregard robots.txt. For your own site."),
    click.option("--sitemap", "sitemaps", multiple=True, metavar="URL", help="Read this sitemap, not the site's own."),
    click.option("--no-sitemaps", is_flag=True, help="Follow links only."),
    click.option("--ignore-traps", is_flag=True, help="Follow links that seem to lead on for ever."),
)
_KEYS = ("max_pages", "depth", "include", "exclude", "ignore_robots", "sitemaps", "ignore_traps")


def crawl_settings(given: Given) -> dict[str, Any]:
    """The `crawl_options` that were given, as CrawlSettings names them."""
    settings = {key: given[key] for key in _KEYS if given[key] is not False and given[key] not in (None, ())}
    return settings | {"sitemaps": False} if given["no_sitemaps"] else settings


@click.command(cls=Command)
@click.argument("url", required=False)
@click.option("--name", metavar="NAME", help="What to store the crawl as. By default its host and the date.")
@click.option("--resume", metavar="NAME", help="Go on with a crawl that was stopped, or that --max-pages ended.")
@click.option("--urls", type=click.File("rb"), metavar="FILE", help="Fetch only the URLs of this list.")
@click.option("--next", metavar="SELECTOR", help="Follow only this next-page link.")
@crawl_options
@click.option("--check-external", is_flag=True, help="Also ask for the status of links to other sites.")
@rule_options
@output_options
@columns_option
@click.option("--quiet", "-q", is_flag=True, help="Only store the pages, and print the summary.")
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Worker processes (one a core).")
@click.option("--hand-over", is_flag=True, help="Leave the crawl to the workers of a PostgreSQL store, and return.")
@click.option("--recall", metavar="NAME", help="Stop a crawl that was handed over. It can be resumed.")
@fetch_options
@store_option
def crawl(url: str | None, **given: Any) -> int:
    """Run rules and the built-in checks on every page of a site.

    \b
    Examples:
      pagehound crawl https://shop.example/ --name shop --css price .price -o prices.xlsx
      pagehound crawl https://example.org/ --include '/blog/*' --lacks no_author 'Written by'
      pagehound crawl --resume shop
    """
    if given["recall"] is not None:
        open_store(given).recall(given["recall"])
        tell(f"stopped; go on with: pagehound crawl --resume {shlex.quote(given['recall'])} --hand-over")
        return 0
    if given["hand_over"] and (given["output"] or given["format"] or given["columns"]):
        raise UsageError("a crawl that is handed over prints no pages; get them later with `pagehound results`")
    if [url, given["resume"], given["urls"]].count(None) != 2:
        raise UsageError("give one of a URL to start from, --urls FILE, or --resume NAME")
    with Pool(given["workers"]) as pool:
        pool.warm_up("pagehound.crawler.work")
        template = template_from(given)
        fetch_now(given)
        if not given["resume"]:
            _check_output(given, template)
        hound = open_store(given)
        crawls = hound.crawls
        if given["hand_over"]:
            hound.need_workers()
        try:
            run = (
                _resumed(crawls, template, pool, given) if given["resume"] else _new(crawls, url, template, pool, given)
            )
        except ConfigError as error:
            if len(error.path) != 1:
                raise
            raise UsageError(f"--{str(error.path[0]).replace('_', '-')}: {error.message}") from None
        with run:
            if not given["hand_over"]:
                return _follow(crawls, run, given)
    hound.hand_over(run.name)
    tell(f"handed the crawl to the workers; see it with: pagehound results {shlex.quote(run.name)}")
    if not hound.load().workers:
        warn("no worker is running; the crawl starts when `pagehound worker` does")
    return 0


def _check_output(given: Given, template: Template | None) -> None:
    """Before the crawl, which may take hours."""
    output_for(given, shown_layout(template.layout if template and not template.is_plain else Layout(), given))
    if given["output"] not in (None, "-") and not (folder := Path(given["output"]).parent).is_dir():
        raise UsageError(f"cannot write {given['output']}: there is no folder {folder}")


def _own_settings(given: Given) -> dict[str, Any]:
    return crawl_settings(given) | {key: given[key] for key in ("next", "check_external") if given[key]}


def _new(crawls: Crawls, url: str | None, template: Template | None, pool: Pool, given: Given) -> Run:
    start = read_url_list(given["urls"]) if url is None else url
    settings = _own_settings(given) | fetch_settings(given)
    return crawls.start(start, template, name=given["name"], variables=True, pool=pool, **settings)


def _resumed(crawls: Crawls, template: Template | None, pool: Pool, given: Given) -> Run:
    if template or given["name"] or _own_settings(given).keys() - {"max_pages"}:
        raise UsageError(
            "a resumed crawl keeps its name, scope and rules; only --max-pages and fetch options can change. "
            "Add rules with `pagehound results`"
        )
    return crawls.resume(given["resume"], max_pages=given["max_pages"], pool=pool, **fetch_settings(given))


def _follow(crawls: Crawls, run: Run, given: Given) -> int:
    """A file is written at the end, when every check is known. Standard output gets each page as it comes."""
    standing, before, tally = run.standing, run.standing.pages, CrawlTally(run.layout)
    run.on_note = warn
    output_for(given, shown_layout(run.layout, given))
    tell(f"{'resuming' if given['resume'] else 'storing'} the crawl as {run.name}")
    at_end = given["output"] not in (None, "-") or (given["columns"] and not given["quiet"])
    with _stopping_on_interrupt(run), Progress(None, "pages", lambda: f"{standing.queued:,} queued") as progress:
        records = tally.counting(run, progress)
        if at_end or given["quiet"]:
            for _ in records:
                pass
        else:
            earlier = crawls.results(run.name).numbered(range(before)) if before else ()
            write_pages(chain(earlier, records), run.layout, given, streamed=True)
    if at_end and standing.ended:
        write_pages(crawls.results(run.name).records(), run.layout, given)
    if not before:  # or else it would speak of only some of the pages
        tally.report()
    status = crawls.status(run.name)
    tell_standing(status, f" in {progress.seconds:.1f} s" * (not before))
    if not standing.ended:
        tell(f"go on with: pagehound crawl --resume {shlex.quote(run.name)}")
        return 130
    if standing.ended != "start_failed":
        tell_checks(status)
    return int(standing.ended == "start_failed" or bool(given["urls"] and standing.failed))


@contextmanager
def _stopping_on_interrupt(run: Run) -> Iterator[None]:
    """The first Ctrl-C lets the crawl store what it has. A second one does not wait."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        run.stop()
        restore()

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
