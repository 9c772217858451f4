"""The command line. Its modules import the rest of Pagehound lazily, to start quickly."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from pagehound import __version__
from pagehound.cli.terminal import complain
from pagehound.errors import OutputError, PagehoundError, UsageError
lazy from pagehound.config.typed import nearest

_SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Extract": {"extract": ("extract",), "suggest": ("suggest",)},
    "Crawl": {"crawl": ("crawl",), "results": ("results",)},
    "Watch": {
        "manage": ("add", "edit", "apply", "dump", "pause", "resume", "remove"),
        "importing": ("import",),
        "status": ("list", "show"),
        "check": ("check", "outbox", "notify-test"),
        "serve": ("serve",),
        "worker": ("worker",),
        "past": ("diff", "history", "noise", "repair"),
    },
    "Other": {"upkeep": ("demo", "doctor", "backup", "copy"), "schema": ("schema",)},
}
_MODULES = {name: module for section in _SECTIONS.values() for module, names in section.items() for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"pagehound.cli.{_MODULES[cmd_name]}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"there is no command {args[0]!r}; {nearest(args[0], _MODULES)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = [self.get_command(ctx, name) for names in modules.values() for name in names]
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:11}", each.get_short_help_str(90)) for each in commands if each])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="pagehound %(version)s")
@click.option("--store", metavar="PATH", hidden=True)
def pagehound(store: str | None) -> None:
    """Extract the parts of web pages that matter, watch them, and see exactly what changed.

    Start with `pagehound demo`. Each command has its own --help.
    """


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    try:
        return int(pagehound.main(arguments, prog_name="pagehound", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        complain("interrupted")
        return 130
    except PagehoundError as error:
        complain(str(error))
        return 2 if isinstance(error, UsageError | OutputError) else 1


def main() -> None:
    gc.set_threshold(20_000)  # imports and pages make thousands of objects, and next to no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old console shows ? for what it lacks
    try:
        status = run()
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(f"{error.filename or 'cannot write the output'}: {error.strerror}")
        os._exit(1)  # flushing the output again would fail again
    gc.freeze()  # spares the last collection
    sys.exit(status)
