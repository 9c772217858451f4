"""The commands that create, change and remove watches."""

import os
import shlex
import sys
from typing import Any

import click

from pagehound.cli.crawl import crawl_options, crawl_settings
from pagehound.cli.options import Given, fetch_options, fetch_settings, open_store, store_option, together
from pagehound.cli.output import write_text
from pagehound.cli.rules import Command, has_inline_rules, rule_options, template_from
from pagehound.cli.terminal import complain, count, tell, warn
from pagehound.errors import UsageError
lazy from pagehound.config.typed import normal_key
lazy from pagehound.config.yamlfile import from_yaml, to_yaml
lazy from pagehound.hound import Hound

watch_options = together(
    click.option("--name", metavar="NAME", help="By default it is made from the URL."),
    click.option("--every", metavar="TIME", help="An interval such as 30m, or a cron expression (1h)."),
    click.option("--when", metavar="EXPR", help="Alert only if this holds, such as 'price < 100'."),
    click.option("--notify", multiple=True, metavar="URL", help="A webhook or an Apprise URL for alerts."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="A tag, which may carry shared settings."),
    click.option("--ignore", multiple=True, metavar="RULE", help="dates, times, numbers, order, case, or 'css: .ad'."),
    click.option("--next", metavar="SELECTOR", help="Follow this link through a list's pages."),
    click.option("--crawl", is_flag=True, help="Watch the whole site."),
    crawl_options,
    click.option("--save", multiple=True, metavar="FILE", help="Append the record to this file at each change."),
    click.option("--timezone", metavar="ZONE", help="For the schedule and date macros, such as Europe/Paris."),
    click.option("--set", nargs=2, multiple=True, metavar="KEY YAML", help="Any other key of a watch file."),
)
names_argument = click.argument("names", nargs=-1, required=True, metavar="NAME...")


def _settings(given: Given) -> dict[str, Any]:
    keys = ("name", "url", "every", "when", "notify", "tags", "next", "save", "timezone")
    settings = {key: given[key] for key in keys if given.get(key) not in (None, ())} | fetch_settings(given)
    if (crawl := crawl_settings(given)) or given["crawl"]:
        settings["crawl"] = crawl or True
    if given["ignore"]:
        pairs = (rule.partition(":") for rule in given["ignore"])
        settings["ignore"] = [{kind: rule.strip()} if rule else kind for kind, _, rule in pairs]
    return settings | {normal_key(key): from_yaml(value) for key, value in given["set"]}


@click.command(cls=Command)
@click.argument("address", metavar="URL")
@watch_options
@rule_options
@fetch_options
@store_option
def add(address: str, **given: Any) -> None:
    """Store a watch. With no rules it watches the page's visible text.

    \b
    Examples:
      pagehound add https://example.org/terms --every 1d
      pagehound add https://shop.example/lamp --price --when 'price < 100' --notify https://hooks.example/in
    """
    settings: dict[str, Any] = {"url": address, "template": template_from(given)} | _settings(given)
    name = open_store(given).add(**settings)
    tell(f"Added {name}. `pagehound check {shlex.quote(name)}` takes its baseline.")


@click.command(cls=Command)
@click.argument("watch", metavar="NAME")
@click.option("--url", metavar="URL", help="Watch this URL from now on.")
@watch_options
@click.option("--unset", multiple=True, metavar="KEY", help="Put a setting back to its default.")
@rule_options
@click.option("--drop", multiple=True, metavar="NAME", help="Remove this rule.")
@fetch_options
@store_option
def edit(watch: str, **given: Any) -> None:
    """Change a watch's settings or rules. With no options, open it in your editor.

    A rule replaces the one of the same name, and the others stay.

    \b
    Example:
      pagehound edit lamp --every 30m --css price .new-price
    """
    hound, settings = open_store(given), _settings(given)
    if given["template"] or has_inline_rules(given):
        settings["template"] = template_from(given, hound.template(watch))
        if not given["template"] and isinstance(shared := hound.settings(watch).get("template"), str):
            warn(f"{watch} gets its own copy of the rules, and no longer follows {shared}")
    if settings or given["unset"]:
        hound.edit(watch, unset=[key.replace("-", "_") for key in given["unset"]], **settings)
    elif not _edit_in_editor(hound, watch):
        tell("Nothing was changed.")
        return
    tell(f"Edited {settings.get('name', watch)}.")


def _edit_in_editor(hound: Hound, name: str) -> bool:
    """A mistake opens the editor again, with what was typed."""
    (before,) = hound.dump(name)["watches"]
    if not sys.stdin.isatty() and not ({"VISUAL", "EDITOR"} & os.environ.keys()):
        raise UsageError("say what to change, such as --every 30m; `pagehound edit --help` lists the options")
    text: str | None = to_yaml(before)
    unchanged = from_yaml(to_yaml(before))
    while (text := click.edit(text, extension=".yaml")) is not None:
        try:
            if not isinstance(after := from_yaml(text), dict):
                raise UsageError("expected `key: value` lines")
            changed = {key: value for key, value in after.items() if value != unchanged.get(key)}
            hound.edit(name, unset=[key for key in before if after.get(key) is None], **changed)
        except UsageError as error:
            if not sys.stdin.isatty():
                raise
            complain(str(error))
            click.confirm("Edit it again?", default=True, abort=True, err=True)
        else:
            return True
    return False


@click.command()
@click.argument("file", type=click.Path())
@click.option("--force", is_flag=True, help="Also overwrite edits that were made elsewhere.")
@store_option
def apply(file: str, force: bool, **given: Any) -> None:
    """Create or update the watches of a YAML file, by name.

    \b
    Example:
      pagehound apply watches.yaml
    """
    report = open_store(given).apply(file, force=force)
    for note in report.notes:
        warn(note)
    tell(f"{len(report.created):,} created, {len(report.updated):,} updated, {len(report.unchanged):,} unchanged.")


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--output", "-o", type=click.Path(), metavar="FILE", help="Write to this file.")
@store_option
def dump(names: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Write watches as a file that `apply` reads.

    \b
    Example:
      pagehound dump -o watches.yaml
    """
    write_text(to_yaml(open_store(given).dump(*names)), output)


@click.command()
@names_argument
@store_option
def pause(names: tuple[str, ...], **given: Any) -> None:
    """Stop checking watches for now."""
    open_store(given).pause(*names)
    tell(f"Paused {count(len(set(names)), 'watch', 'watches')}.")


@click.command()
@names_argument
@store_option
def resume(names: tuple[str, ...], **given: Any) -> None:
    """Check paused watches again."""
    open_store(given).resume(*names)
    tell(f"Resumed {count(len(set(names)), 'watch', 'watches')}.")


@click.command()
@names_argument
@click.option("--purge", is_flag=True, help="Delete the history and anything undelivered too, for good.")
@store_option
def remove(names: tuple[str, ...], purge: bool, **given: Any) -> None:
    """Stop watching. The history stays, unless --purge."""
    open_store(given).remove(*names, purge=purge)
    tell(f"Removed {count(len(set(names)), 'watch', 'watches')}; the history is {'deleted' if purge else 'kept'}.")
