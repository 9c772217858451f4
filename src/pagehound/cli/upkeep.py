"""`pagehound demo`, `doctor`, `backup` and `copy`."""

import platform
from typing import Any

import click

from pagehound import __version__
from pagehound.cli.options import Given, open_store, store_option
from pagehound.cli.terminal import count, safe, show, tell
from pagehound.errors import PagehoundError, UsageError
lazy from pagehound.cli import run
lazy from pagehound.demo.tour import tour
lazy from pagehound.fetch.browser_setup import browser_problem
lazy from pagehound.hound import Hound
lazy from pagehound.store.copying import need_content


@click.command()
def demo() -> int:
    """Extract from a small shop on this machine, change it, and see the change reported."""
    return tour(run, show)


@click.command()
@store_option
def doctor(**given: Any) -> int:
    """Say what works here, what is missing, and how to get it."""

    def line(good: bool | None, subject: str, text: str) -> None:
        label, colour = {True: ("ok", "green"), None: ("missing", "yellow"), False: ("problem", "red")}[good]
        show(f"{click.style(f'{label:8}', fg=colour)}{subject:11}{safe(text)}")

    line(True, "pagehound", f"{__version__} on Python {platform.python_version()}, {platform.system()}")
    problem = browser_problem()
    line(None if problem else True, "--render", problem or "Playwright and Chromium are there")
    try:
        hound = open_store(given)
        hound.database.verify()
        statuses = hound.watches()
    except PagehoundError as error:
        line(False, "store", str(error))
        return 1
    line(True, "store", str(hound.database))
    ill = [status.name for status in statuses if status.health in ("missing", "failing") or status.delivery_error]
    advice = f", of which {len(ill):,} need a look: see `pagehound list`" if ill else ""
    line(not ill, "watches", count(len(statuses), "watch", "watches") + advice)
    return int(bool(ill))


@click.command()
@click.argument("file", type=click.Path())
@store_option
def backup(file: str, **given: Any) -> None:
    """Write a whole copy of the store as a SQLite file, even while it is in use.

    \b
    Example:
      pagehound backup monday.db
    """
    if "://" in file:
        raise UsageError("a backup is a file; `pagehound copy` writes to a database")
    _source(given).backup(file)
    tell(f"Wrote {file}. To use it, give it as --store.")


@click.command()
@click.argument("target")
@store_option
def copy(target: str, **given: Any) -> None:
    """Copy the whole store into an empty one, from SQLite to PostgreSQL or back.

    \b
    Examples:
      pagehound copy postgresql://hound@db.example.org/hound
      pagehound copy --store monday.db postgresql://hound@db.example.org/restored
    """
    hound = _source(given)
    hound.copy_to(target)
    tell(f"Copied {hound.database}, which keeps all of its data. To use the copy, give it as --store.")


def _source(given: Given) -> Hound:
    hound = open_store(given)
    need_content(hound.database)
    return hound
