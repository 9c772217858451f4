"""The command that brings another tool's watches over."""

from collections.abc import Iterable
from typing import Any

import click

from pagehound.cli.options import open_store, store_option
from pagehound.cli.output import report_option, write_report
from pagehound.cli.terminal import count, safe, show, tell
lazy from pagehound.importers.report import Imported, ImportReport

_COLOURS = {"created": "green", "present": None, "skipped": "red"}
_INDENT = " " * 9


@click.command("import")
@click.argument("file", type=click.Path())
@click.option("--dry-run", is_flag=True, help="Show what would come over, and store nothing.")
@report_option
@store_option
def import_(file: str, dry_run: bool, **given: Any) -> None:
    """Create watches from another tool's file.

    FILE is a changedetection.io backup or data folder, a urlwatch or webchanges job file, a Distill export,
    browser bookmarks, OPML, or a list of URLs as text, CSV or xlsx. Nothing is fetched or run, and importing
    twice adds nothing.

    \b
    Examples:
      pagehound import changedetection-backup.zip --dry-run
      pagehound import ~/.config/urlwatch/urls.yaml
    """
    report = open_store(given).import_file(file, dry_run=dry_run)
    write_report(report.watches, given, _show_entries)
    for note in report.notes:
        tell(note, "note")
    tell(_summary(report))


def _show_entries(entries: Iterable[Imported]) -> None:
    for entry in entries:
        outcome = click.style(f"{entry.outcome:{len(_INDENT)}}", fg=_COLOURS[entry.outcome])
        show(outcome + _line(f"{entry.name}  {entry.url}"))
        brought = entry.settings + [count(entry.versions, "version")] * bool(entry.versions)
        if brought and entry.outcome == "created":
            show(f"{_INDENT}with {', '.join(brought)}")
        for omission in entry.omissions:
            text = omission.why if entry.outcome == "skipped" else f"without {omission.what}: {omission.why}"
            show(_INDENT + click.style(_line(text), fg="yellow"))


def _line(text: str) -> str:
    return safe(text.strip().replace("\n", " "))


def _summary(report: ImportReport) -> str:
    partly = sum(bool(entry.omissions) for entry in report.watches if entry.outcome == "created")
    created = f"{count(report.count('created'), 'watch', 'watches')} {'would be ' * report.dry_run}created"
    parts = [created + f" ({partly:,} with omissions)" * bool(partly)]
    parts += [f"{report.count('present'):,} already there", f"{report.count('skipped'):,} skipped"]
    if report.dry_run:
        return f"{report.source}: {', '.join(parts)}. Nothing was stored."
    return f"{report.source}: {', '.join(parts)}." + " `pagehound check` takes baselines." * bool(
        report.count("created")
    )
