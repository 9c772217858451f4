"""A whole template for a page, from examples or from what the page offers."""

from collections.abc import Sequence
from typing import Any, get_args

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.rules.spec import Auto
from pagehound.rules.template import Template
lazy from pagehound.suggest.examples import learn
lazy from pagehound.suggest.groups import needs_noscript, suggest_groups


def template_for(
    page: Page, examples: Sequence[tuple[str, str]], counter: Sequence[tuple[str, str]], groups: bool
) -> Template:
    """With neither examples nor `groups`: the `auto` fields that the page has, and its best group."""
    if counter and not examples:
        raise UsageError("a counter-example narrows an example; give one of those too")
    data: dict[str, Any] = learn(page, examples, counter) if examples else {}
    if not examples and not groups:
        data["fields"] = _auto_fields(page)
    if groups or not examples:
        taken = {*data.get("fields", ()), *data.get("groups", ())}
        found = suggest_groups(page) if groups else suggest_groups(page, 1)
        data["groups"] = data.get("groups", {}) | {name: group for name, group in found.items() if name not in taken}
        data["noscript"] = data.get("noscript", bool(found) and needs_noscript(page))
    if not any(data.values()):
        raise UsageError("the page has no repeating records; show what you want with --example NAME VALUE")
    return Template.from_dict(data)


def _auto_fields(page: Page) -> dict[str, dict[str, str]]:
    fields = {what: {"auto": what} for what in get_args(Auto)}
    values = Template.from_dict({"fields": fields}).extract(page).fields
    return {name: field for name, field in fields.items() if values[name] is not None}
