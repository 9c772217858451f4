"""`pagehound serve`."""

import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import click

from pagehound.cli.check import show_result
from pagehound.cli.options import fetch_settings, open_store, politeness_options, store_option
from pagehound.cli.output import write_report
from pagehound.cli.terminal import tell, warn
lazy from pagehound.watch.result import CheckResult
lazy from pagehound.web.server import Listening, Server

_SWITCH_SECONDS = 0.0002
"""A request gives up the interpreter at each row that it reads, and busy checks would keep it 5 ms each time."""


@click.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen (127.0.0.1).")
@click.option("--port", default=8642, type=click.IntRange(0, 65535), metavar="N", help="0 takes a free one (8642).")
@click.option("--allow-host", "allow_hosts", multiple=True, metavar="NAME", help="Also answer to this host name.")
@click.option("--allow-private", is_flag=True, help="Let the web name private addresses, though others can reach it.")
@click.option(
    "--output-folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where watches made on the web may save (`output`, beside the store).",
)
@click.option("--format", "-f", type=click.Choice(["table", "jsonl"]), help="How to print the results of checks.")
@click.option("--verbose", "-v", is_flag=True, help="Print unchanged checks too.")
@politeness_options
@store_option
def serve(verbose: bool, allow_private: bool, **given: Any) -> None:
    """Run the web UI, the REST API and the feeds, and check each watch when it is due, until Ctrl-C.

    \b
    Examples:
      pagehound serve
      pagehound serve --host 0.0.0.0 --allow-host hound.example.org
    """
    printing = threading.Lock()

    def on_result(result: CheckResult) -> None:
        if verbose or result.outcome != "unchanged":
            with printing:
                write_report([result], given, lambda _: show_result(result, time.strftime("%d %b %H:%M:%S  ")))

    listening = Listening(
        host=given["host"],
        port=given["port"],
        allow_hosts=given["allow_hosts"],
        allow_private=allow_private,
        output=given["output_folder"],
    )
    hound, fetching = open_store(given), fetch_settings(given)
    sys.setswitchinterval(_SWITCH_SECONDS)
    with Server(hound, listening, on_result, fetching) as server:
        scheduler = hound.scheduler(server.service.report, warn, **fetching)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: scheduler.stop())
        tell(f"Pagehound is at {server.link}")
        tell("Checking watches as they come due. Ctrl-C stops.")
        scheduler.run()
