"""`pagehound suggest`."""

from typing import Any
lazy import json

import click

from pagehound.cli.extract import base_url_option, source_from
from pagehound.cli.options import fetch_now, fetch_options
from pagehound.cli.output import write_text
from pagehound.cli.terminal import tell
lazy from pagehound.compare.describe import summarise
lazy from pagehound.config.yamlfile import to_yaml
lazy from pagehound.pipeline.extract import load_page
lazy from pagehound.suggest.next_page import next_link
lazy from pagehound.suggest.template import template_for


@click.command()
@click.argument("source", type=click.Path(readable=False))
@click.option("--example", nargs=2, multiple=True, metavar="NAME VALUE", help="A value that the field should give.")
@click.option("--not", "counter", nargs=2, multiple=True, metavar="NAME VALUE", help="One that it should not give.")
@click.option("--groups", is_flag=True, help="Find the page's repeating records, best first.")
@click.option("--output", "-o", type=click.Path(), metavar="FILE", help="Write the template to this file.")
@base_url_option
@fetch_options
def suggest(source: str, **given: Any) -> None:
    """Write a template from example values, or from a page's repeating records.

    \b
    Examples:
      pagehound suggest https://shop.example/lamp --example price 19.99 --example title "Desk lamp"
      pagehound suggest https://forum.example/t/1 --groups -o posts.yaml
    """
    options = fetch_now(given)
    page = load_page(source_from(source, options.max_bytes, given["base_url"]), options, given["base_url"])
    template = template_for(page, given["example"], given["counter"], given["groups"])
    text = to_yaml(template.to_dict())
    if template.groups and (link := next_link(page)):
        text += f"# The next page is {json.dumps(link.url)}. To follow it in a watch:\n# next: {json.dumps(link.css)}\n"
    write_text(text, given["output"])
    tell("On this page it gives:\n  " + summarise(template.extract(page), template).replace("\n", "\n  "))
