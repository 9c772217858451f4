"""`pagehound check`, and the commands for what it delivers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import click

from pagehound.cli.options import fetch_settings, open_store, politeness_options, store_option
from pagehound.cli.output import format_of, report_option, write_report, write_rows
from pagehound.cli.progress import Progress
from pagehound.cli.status import relative
from pagehound.cli.terminal import complain, count, safe, show, tell, warn, with_marks
lazy from pagehound.pipeline.pool import Pool
lazy from pagehound.watch.result import CheckResult
lazy from pagehound.watch.status import Waiting

_COLOURS = {"first": "cyan", "changed": "yellow", "failed": "red", "unchanged": None}
_FEW = 20


def show_result(result: CheckResult, prefix: str = "") -> None:
    outcome = click.style(f"{result.outcome:9}", fg=_COLOURS[result.outcome], dim=result.outcome == "unchanged")
    message = "\n" + with_marks(result.message) if result.message else ""
    show(f"{prefix}{outcome}  {click.style(safe(result.watch), bold=True)}" + message.replace("\n", "\n" + " " * 11))


def _readable(results: Iterable[CheckResult], many: bool) -> None:
    for result in results:
        if not many or result.outcome != "unchanged" or result.message:
            show_result(result)


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--due", is_flag=True, help="Only the watches whose time has come. For cron.")
@click.option("--tag", metavar="TAG", help="Only the watches with this tag.")
@report_option
@politeness_options
@store_option
def check(names: tuple[str, ...], due: bool, tag: str | None, **given: Any) -> int:
    """Check watches once, then deliver every alert and save that is waiting.

    \b
    Examples:
      pagehound check
      pagehound check --due -f jsonl
    """
    pool = click.get_current_context().with_resource(Pool())
    if not due:
        pool.warm_up("pagehound.watch.observe", workers=1 if len(names) == 1 else None)
    hound, outcomes, troubles = open_store(given), Counter[str](), list[str]()
    checks = hound.round(*names, tag=tag, due=due, pool=pool, **fetch_settings(given))

    def counted() -> Iterator[CheckResult]:
        for result in checks:
            outcomes[result.outcome] += 1
            progress.done, progress.failed = progress.done + 1, outcomes["failed"]
            if result.error or "finds nothing" in (result.message or ""):
                troubles.append(f"{result.watch}: {result.message}")
            yield result

    with Progress(checks.total, "watches") as progress:
        write_report(counted(), given, partial(_readable, many=checks.total > _FEW))
    for note in checks.notes + (troubles[:_FEW] if format_of(given) != "table" else []):
        warn(note)
    if outcomes.total() > 1:
        tell(
            f"{count(outcomes.total(), 'watch', 'watches')}: "
            + ", ".join(f"{n:,} {name}" for name, n in outcomes.items())
        )
    elif not checks.total and not due:
        tell("There is nothing to check; `pagehound add URL` makes a watch.")
    waiting = hound.deliver()
    report_undelivered(waiting)
    return int(bool(outcomes["failed"] or waiting))


def report_undelivered(waiting: list[Waiting]) -> None:
    for (kind, target, error), number in Counter((item.kind, item.target, item.error) for item in waiting).items():
        complain(f"{count(number, kind)} for {target} will be tried again: {error or 'another process is at it'}")


@click.command()
@click.option("--drop", type=int, multiple=True, metavar="ID", help="Give up on this item for good.")
@click.option("--retry", is_flag=True, help="Try everything now.")
@report_option
@store_option
def outbox(drop: tuple[int, ...], retry: bool, **given: Any) -> int:
    """List the alerts and saves that have not arrived yet."""
    hound = open_store(given)
    hound.drop_waiting(*drop)
    failed = hound.deliver() if retry else []
    if not (waiting := hound.waiting()):
        tell("Nothing is waiting.")

    def row(item: Waiting) -> list[str]:
        state = f"held for the digest {relative(item.held_until)}" if item.held_until else item.error or "not tried yet"
        return [str(item.id), item.watch, item.kind, item.target, relative(item.time), str(item.attempts), state]

    header = ["id", "watch", "kind", "target", "since", "tries", "state"]
    write_report(waiting, given, lambda items: write_rows(header, map(row, items)) if waiting else None)
    return int(bool(failed))


@click.command("notify-test")
@click.argument("target", metavar="NAME|URL")
@store_option
def notify_test(target: str, **given: Any) -> int:
    """Send a test alert to a URL, or to each of a watch's.

    \b
    Example:
      pagehound notify-test 'mailtos://me:${MAIL_PASSWORD}@example.org'
    """
    errors = open_store(given).test_alert(target)
    for shown, error in errors.items():
        complain(f"{shown}: {error}") if error else tell(f"Sent to {shown}.")
    return int(any(errors.values()))
