"""Messages for the user. They go to standard error, and no page's text can steer the terminal through them."""

import os
import re
import shutil
import sys
from typing import TextIO

import click

lazy from pagehound.export import printable

_MARKED = re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}", re.DOTALL)


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def width() -> int | None:
    """None when the output is not a terminal."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def safe(text: str) -> str:
    if text.isprintable():
        return text
    return "\n".join(map(printable, text.split("\n")))


def tell(text: str, label: str = "", colour: str = "yellow") -> None:
    prefix = click.style(f"{label}: ", fg=colour) if label else ""
    clear = "\r\x1b[K" if has_colour(sys.stderr) else ""  # a progress bar may be on the line
    click.echo(clear + prefix + safe(text), err=True, color=has_colour(sys.stderr))


def warn(text: str) -> None:
    tell(text, "warning")


def complain(text: str) -> None:
    tell(text, "error", "red")


def show(text: str) -> None:
    """Text that is already safe, with its colours if the output can show them."""
    clear = "\r\x1b[K" if has_colour(sys.stdout) and has_colour(sys.stderr) else ""
    click.echo(clear + text, color=has_colour(sys.stdout))


def with_marks(text: str) -> str:
    """Colour what a difference marks as removed and added. The marks stay, for those who see no colour."""
    return _MARKED.sub(lambda mark: click.style(mark[0], fg="red" if mark[2] is None else "green"), safe(text))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
