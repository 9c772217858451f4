"""`pagehound worker`."""

import signal
import time
from typing import Any

import click

from pagehound.cli.check import show_result
from pagehound.cli.options import fetch_settings, open_store, politeness_options, store_option
from pagehound.cli.output import write_report
from pagehound.cli.terminal import tell, warn
lazy from pagehound.watch.result import CheckResult


@click.command()
@click.option("--processes", type=click.IntRange(1, 256), metavar="N", help="Processes that read pages (one a core).")
@click.option("--no-browser", is_flag=True, help="Leave rendered pages to other workers.")
@click.option("--saves", is_flag=True, help="Write saved files on this machine from now on.")
@click.option(
    "--lease",
    type=click.FloatRange(1, 3600),
    metavar="SECONDS",
    help="How long a silent worker keeps its work (30). Give every worker the same.",
)
@click.option("--format", "-f", type=click.Choice(["table", "jsonl"]), help="How to print the results of checks.")
@click.option("--verbose", "-v", is_flag=True, help="Print unchanged checks too.")
@politeness_options
@store_option
def worker(verbose: bool, no_browser: bool, saves: bool, processes: int | None, **given: Any) -> None:
    """Check, crawl and deliver from a PostgreSQL store, beside any number of other workers, until Ctrl-C.

    \b
    Example:
      pagehound worker --store postgresql://hound@db.example.org/hound
    """

    def on_result(result: CheckResult) -> None:
        if verbose or result.outcome != "unchanged":
            write_report([result], given, lambda _: show_result(result, time.strftime("%d %b %H:%M:%S  ")))

    hound, fetching = open_store(given), fetch_settings(given)
    running = hound.worker(on_result, warn, processes=processes, browser=not no_browser, saves=saves, **fetching)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: running.stop())
    tell(
        f"Working on {hound.database} as {running.name}, with {'a' if running.browser else 'no'} browser. Ctrl-C stops."
    )
    running.run()
