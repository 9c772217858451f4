"""`pagehound schema`."""

lazy import json

import click

from pagehound.cli.output import write_text
lazy from pagehound.watch.schemas import template_schema, watch_file_schema


@click.command()
@click.argument("kind", type=click.Choice(["template", "watches"]))
def schema(kind: str) -> None:
    """Print the JSON Schema of a template or a watch file, for your editor.

    \b
    Example:
      pagehound schema template > template.schema.json
    """
    write_text(json.dumps(template_schema() if kind == "template" else watch_file_schema(), indent=2) + "\n")
