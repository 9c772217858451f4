"""`pagehound serve`."""

import signal
import time
from typing import TYPE_CHECKING, Any

import click

from pagehound.cli.check import show_result
from pagehound.cli.options import fetch_settings, open_store, politeness_options, store_option
from pagehound.cli.output import write_report
from pagehound.cli.terminal import tell, warn

if TYPE_CHECKING:
    from pagehound.watch.result import CheckResult


@click.command()
@click.option("--format", "-f", type=click.Choice(["table", "jsonl"]), help="How to print the results of checks.")
@click.option("--verbose", "-v", is_flag=True, help="Print unchanged checks too.")
@politeness_options
@store_option
def serve(verbose: bool, **given: Any) -> None:
    """Check each watch when it is due and deliver its alerts, until Ctrl-C."""

    def on_result(result: "CheckResult") -> None:
        if verbose or result.outcome != "unchanged":
            write_report([result], given, lambda _: show_result(result, time.strftime("%d %b %H:%M:%S  ")))

    scheduler = open_store(given).scheduler(on_result, warn, **fetch_settings(given))
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: scheduler.stop())
    tell("Checking watches as they come due. Ctrl-C stops.")
    scheduler.run()
