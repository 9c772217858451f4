"""`pagehound extract`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any
lazy from datetime import datetime

import click

from pagehound.cli.options import Given, fetch_now, fetch_options
from pagehound.cli.output import format_of, output_for, output_options, write_records
from pagehound.cli.progress import Progress
from pagehound.cli.rules import Command, rule_options, template_from
from pagehound.cli.terminal import count, tell
from pagehound.errors import UsageError
lazy from pagehound.cli.tally import Tally
lazy from pagehound.config.urllist import read_url_list
lazy from pagehound.page import Page
lazy from pagehound.pipeline.extract import Extraction, extract_all
lazy from pagehound.pipeline.sources import Source, expand_folders
lazy from pagehound.record import Layout, Record
lazy from pagehound.rules.template import Template

base_url_option = click.option("--base-url", metavar="URL", help="Where a file came from, for its relative links.")


@click.command(cls=Command)
@click.argument("sources", nargs=-1, metavar="SOURCE...", type=click.Path(readable=False))
@click.option("--urls", type=click.File("rb"), metavar="FILE", help="A list of URLs: one a line, or a CSV file.")
@rule_options
@output_options
@base_url_option
@click.option("--now", metavar="TIME", help="The time for date macros, such as 2027-03-07T09:05.")
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Worker processes (one a core).")
@fetch_options
def extract(sources: tuple[str, ...], **given: Any) -> int:
    """Run rules on URLs, files, folders, or - for standard input.

    \b
    Examples:
      pagehound extract https://shop.example/lamp --css price .price --limit price 1 --as price price
      pagehound extract saved/ -t shop.yaml -o prices.xlsx
    """
    template, options = template_from(given) or Template(), fetch_now(given)
    output_for(given, template.layout if given["group"] else template.layout_of([]))
    extraction = Extraction(template, options, _time(given["now"]), given["base_url"])
    pages, tally = _pages(sources, given, options.max_bytes), Tally()
    with Progress(len(pages), "pages") as progress:
        records = tally.counting(extract_all(pages, extraction, given["workers"]), progress)
        write_records(*with_layout(records, template, given), given)
    tally.report()
    if tally.pages > 1:
        tell(
            f"{count(tally.pages, 'page')} in {progress.seconds:.1f} s"
            + f", {tally.failed:,} failed" * bool(tally.failed)
        )
    return int(tally.failed > 0)


def with_layout(records: Iterator[Record], template: Template, given: Given) -> tuple[Iterator[Record], Layout]:
    """With no rules, a feed gives other columns than a page. Few records decide; many get both."""
    if not template.is_plain or format_of(given) in ("json", "jsonl"):
        return records, template.layout
    head = list(islice(records, 50))
    return chain(head, records), template.layout_of(head) if len(head) < 50 else template.layout


def source_from(name: str, max_bytes: int, base_url: str | None) -> Source:
    if name != "-":
        return name
    if len(body := sys.stdin.buffer.read(max_bytes + 1)) > max_bytes:
        raise UsageError(f"standard input is larger than the limit of {max_bytes:,} bytes (--max-bytes)")
    return Page(body, base_url or "-")


def _pages(sources: tuple[str, ...], given: Given, max_bytes: int) -> list[Source]:
    pages = list(expand_folders(source_from(name, max_bytes, given["base_url"]) for name in sources))
    if given["urls"]:
        pages += read_url_list(given["urls"])
    if not pages:
        raise UsageError("name a URL, a file, a folder or - for standard input, or give --urls FILE")
    return pages


def _time(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise UsageError(f"--now {text}: expected a time such as 2027-03-07T09:05:03") from None
