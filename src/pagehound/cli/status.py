"""`pagehound list` and `pagehound show`."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import click

from pagehound.cli.options import open_store, store_option
from pagehound.cli.output import report_option, write_report, write_rows, write_text
from pagehound.cli.terminal import safe, show, tell
lazy from pagehound.config.yamlfile import to_yaml
lazy from pagehound.watch.status import Status

_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def relative(moment: datetime | None) -> str:
    if moment is None:
        return ""
    seconds = moment.timestamp() - time.time()
    size, unit = next((pair for pair in _UNITS if abs(seconds) >= pair[0]), _UNITS[-1])
    amount = f"{round(abs(seconds) / size)} {unit}"
    return f"in {amount}" if seconds > 0 else f"{amount} ago"


def _state(status: Status) -> str:
    words = ["paused"] * status.paused + [status.health] * (
        not status.paused or status.health in ("missing", "failing")
    )
    return ", ".join(words + [f"{status.undelivered:,} undelivered"] * bool(status.undelivered))


def _troubles(status: Status) -> list[str]:
    troubles = [f"failed {status.failures}×: {status.error.message}"] if status.error else []
    troubles += [f"finds nothing: {', '.join(status.missing)}"] if status.missing else []
    return troubles + ([f"undelivered: {status.delivery_error}"] if status.delivery_error else [])


def _table(statuses: Iterable[Status]) -> None:
    def row(status: Status) -> list[str]:
        latest = "\n".join([*_troubles(status), *(status.summary or status.url).split("\n")[:4]])
        return [
            status.name,
            _state(status),
            status.every,
            relative(status.checked_at),
            relative(status.changed_at),
            latest,
        ]

    write_rows(["name", "state", "every", "checked", "changed", "latest"], map(row, statuses))


@click.command("list")
@click.option("--tag", metavar="TAG", help="Only the watches with this tag.")
@report_option
@store_option
def list_(tag: str | None, **given: Any) -> None:
    """List the watches with their health and latest values."""
    statuses = open_store(given).watches(tag)
    if not statuses:
        tell(f"No watch has the tag {tag!r}." if tag else "There are no watches yet; `pagehound add URL` makes one.")
    write_report(statuses, given, _table if statuses else lambda _: None)


@click.command("show")
@click.argument("name")
@report_option
@store_option
def show_(name: str, **given: Any) -> None:
    """Show one watch: its health, latest values and settings."""
    hound = open_store(given)
    status, settings = hound.status(name), hound.settings(name)

    def readable(_: object) -> None:
        show(f"{click.style(safe(name), bold=True)}  {safe(status.url)}")
        facts = [("state", _state(status)), *(("", trouble) for trouble in _troubles(status))]
        facts += [
            ("checked", relative(status.checked_at) or "never"),
            ("changed", relative(status.changed_at) or "never"),
        ]
        facts += [("due", relative(status.due_at)), ("latest", status.summary or "")]
        for label, text in facts:
            if text:
                show(f"  {label:9}" + safe(text).replace("\n", "\n" + " " * 11))
        write_text("\n" + to_yaml(settings))

    write_report([status.to_dict() | {"settings": settings}], given, readable)
