"""The demo: real commands, run against the shop in a store that is thrown away."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from pagehound.demo.shop import Shop

TEMPLATE = """\
groups:
  products:
    css: .product
    key: name
    fields:
      name: {css: .name, limit: 1}
      price: {css: .price, limit: 1, as: price}
      stock: {css: .stock, limit: 1}
"""


def tour(run: Callable[[Sequence[str]], int], show: Callable[[str], None]) -> int:
    """Gives the worst exit status of its commands."""
    statuses = []

    def step(title: str) -> None:
        show("\n" + click.style(title, bold=True))

    def command(*words: str) -> None:
        show(click.style(f"$ pagehound {shlex.join(words)}", fg="cyan"))
        hidden = ["-f", "table"] * (words[0] != "add") + ["--proxy", "none"]
        statuses.append(run(["--store", "demo.db", *words, *hidden]))

    with Shop() as shop, TemporaryDirectory(prefix="pagehound-demo-") as folder, chdir(folder):
        Path("shop.yaml").write_text(TEMPLATE, encoding="utf-8")
        step(f"1. A shop is running at {shop.url}. The template shop.yaml says what matters in it.")
        show(TEMPLATE.rstrip())
        command("extract", shop.url, "-t", "shop.yaml")
        step("2. Watch the catalogue with that template, and the terms as a whole. The first check is the baseline.")
        command("add", shop.url, "--name", "catalogue", "-t", "shop.yaml")
        command("add", f"{shop.url}terms", "--name", "terms")
        command("check")
        step("3. The shop changes. Check again.")
        shop.change()
        command("check")
    step("Now try a page of your own: pagehound add URL, then pagehound check.")
    return max(statuses)
