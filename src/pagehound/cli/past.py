"""The commands that work from a watch's history."""

from typing import Any

import click
lazy import msgspec
lazy from msgspec.structs import replace

from pagehound.cli.options import open_store, store_option
from pagehound.cli.output import format_of, output_options, write_records, write_report, write_text
from pagehound.cli.progress import Progress
from pagehound.cli.rules import Command, rule_options, template_from
from pagehound.cli.terminal import safe, show, tell, with_marks
lazy from pagehound.cli.tally import Tally
lazy from pagehound.config.yamlfile import to_yaml
lazy from pagehound.watch.history import EXTRA_COLUMNS
lazy from pagehound.watch.proposals import in_words

dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would be done.")


@click.command()
@click.argument("name")
@click.option("--from", "old", type=int, metavar="VERSION", help="A version from `history`.")
@click.option("--to", "new", type=int, metavar="VERSION", help="By default the newest.")
@click.option("--text", is_flag=True, help="Compare the page's whole visible text, whatever the rules.")
@click.option("--page", default="", metavar="URL", help="In a site watch, compare this page.")
@click.option(
    "--format", "-f", type=click.Choice(["table", "jsonl", "json"]), default="table", help="Readable by default."
)
@store_option
def diff(name: str, old: int | None, new: int | None, text: bool, page: str, **given: Any) -> None:
    """Show a watch's last change, or what differs between two versions.

    \b
    Examples:
      pagehound diff terms
      pagehound diff terms --from 1 --to 4
    """
    if (found := open_store(given).diff(name, old, new, text=text, page=page)) is None:
        tell(f"{name} has no change yet.")
        return

    def readable(_: object) -> None:
        span = f"version {found.old_version} ({found.old_time}) → {found.new_version} ({found.new_time})"
        show(f"{click.style(safe(name), bold=True)}  {click.style(span, dim=True)}")
        show(with_marks(found.message) or "No difference.")

    write_report([found], given, readable)


@click.command(cls=Command)
@click.argument("name")
@rule_options
@output_options
@store_option
def history(name: str, **given: Any) -> None:
    """Give a watch's records over time. RULES run on its kept pages, with no network.

    \b
    Examples:
      pagehound history lamp -o prices.csv
      pagehound history lamp --css rating .stars
    """
    template, past, tally = template_from(given), open_store(given).past(name), Tally()
    if not past.entries:
        tell(f"{name} has no history yet; `pagehound check` takes its baseline.")
    if template is None:
        any_layout = format_of(given) in ("json", "jsonl")
        write_records(past.records(), past.current_layout() if any_layout else past.layout(), given)
        return
    with Progress(len(past.entries), "versions") as progress:
        layout = replace(template.layout_of([]), extra=EXTRA_COLUMNS)
        write_records(tally.counting(past.replayed(template), progress), layout, given)
    tally.report()


@click.command()
@click.argument("name")
@dry_run_option
@store_option
def noise(name: str, dry_run: bool, **given: Any) -> None:
    """Turn a watch's last change into the narrowest rule that would have ignored it."""
    added = open_store(given).noise(name, dry_run=dry_run)
    tell(f"{name} would ignore:" if dry_run else f"{name} now ignores:")
    write_text(to_yaml({"ignore": msgspec.json.decode(msgspec.json.encode(added))}))


@click.command()
@click.argument("name")
@dry_run_option
@store_option
def repair(name: str, dry_run: bool, **given: Any) -> int:
    """Accept a new selector for each rule that a redesign broke. The history goes on."""
    hound = open_store(given)
    missing, repairs = hound.status(name).missing, hound.repair(name, dry_run=dry_run)
    if not missing:
        tell(f"No rule of {name} is missing.")
    for rule in missing:
        verdict = (
            in_words(repairs[rule]) if rule in repairs else "there is nothing to go by; change it with `pagehound edit`"
        )
        show(safe(f"{rule}: {verdict}"))
    if any(repairs.values()):
        tell(
            "Nothing was changed." if dry_run else f"Repaired {name}. Its next check goes on from the last good values."
        )
    return int(not all(repairs.get(rule) for rule in missing))
