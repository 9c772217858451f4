"""Options that several commands share: the store, and how to fetch."""

from collections.abc import Callable
from typing import Any

import click

from pagehound.cli.terminal import tell
from pagehound.errors import StoreError, UsageError
lazy from pagehound.config.typed import read
lazy from pagehound.config.yamlfile import from_yaml
lazy from pagehound.fetch.browser_setup import browser_problem
lazy from pagehound.fetch.options import FetchOptions
lazy from pagehound.fetch.variables import expanded
lazy from pagehound.hound import Hound
lazy from pagehound.store.database import LEASE_SECONDS

Given = dict[str, Any]
"""A command's options, by name."""


def together[F: Callable[..., Any]](*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


store_option = click.option(
    "--store", metavar="PATH", help="A file or a postgresql:// URL ($PAGEHOUND_STORE, or a file in your data folder)."
)

politeness_options = together(
    click.option("--per-host", type=int, metavar="N", help="Requests at once to one host (4)."),
    click.option("--delay", type=float, metavar="SECONDS", help="Pause between requests to one host (0)."),
    click.option("--timeout", type=float, metavar="SECONDS", help="Time for one page, retries included (30)."),
    click.option("--retries", type=int, metavar="N", help="Further tries after a passing failure (2)."),
    click.option("--header", "-H", "headers", multiple=True, metavar="'NAME: VALUE'", help="Send this header."),
    click.option("--proxy", metavar="URL", help="An http, https or socks5 proxy, or `none`."),
    click.option("--render", is_flag=True, default=None, help="Load the page in Chromium and run its scripts."),
)
fetch_options = together(
    politeness_options,
    click.option("--wait-for", metavar="SELECTOR", help="Render, and wait for this element."),
    click.option("--scroll", type=int, metavar="N", help="Render, and scroll to the end up to N times."),
    click.option("--step", "steps", multiple=True, metavar="YAML", help="Render, and do this: 'click: .accept'."),
    click.option("--cookie", "cookies", multiple=True, metavar="NAME=VALUE", help="Send this cookie."),
    click.option("--auth", metavar="USER:PASSWORD", help="Basic authentication."),
    click.option("--method", "-X", metavar="METHOD", help="GET, or POST if there is a body."),
    click.option("--body", metavar="TEXT", help="The request's body."),
    click.option("--max-bytes", type=int, metavar="N", help="The largest page, unpacked (50,000,000)."),
    click.option("--max-redirects", type=int, metavar="N", help="Redirects to follow (10)."),
    click.option("--verify-tls/--no-verify-tls", default=None, help="Check certificates (yes)."),
    click.option("--allow-private", is_flag=True, default=None, help="Let public pages lead to private addresses."),
)
_PLAIN_KEYS = (
    *("per_host", "delay", "timeout", "retries", "proxy", "render", "auth", "method", "body"),
    *("max_bytes", "max_redirects", "verify_tls", "allow_private"),
)


def fetch_settings(given: Given) -> dict[str, Any]:
    """The fetch options that were given, as a watch file names them."""
    settings = {key: given[key] for key in _PLAIN_KEYS if given.get(key) is not None}
    if given.get("headers"):
        settings["headers"] = dict(_pair(text, ":", "--header 'Name: value'") for text in given["headers"])
    if given.get("cookies"):
        parts = (part for text in given["cookies"] for part in text.split(";") if part.strip())
        settings["cookies"] = dict(_pair(part, "=", "--cookie name=value") for part in parts)
    render = {key: given[key] for key in ("wait_for", "scroll", "steps") if given.get(key)}
    if "steps" in render:
        render["steps"] = [from_yaml(step) for step in render["steps"]]
    return settings | {"render": render} if render else settings


def fetch_now(given: Given) -> FetchOptions:
    """The options for a command that fetches at once."""
    if not (settings := fetch_settings(given)):
        return FetchOptions()
    options = expanded(read(settings, FetchOptions))
    if options.render and (problem := browser_problem()):
        raise UsageError(problem)
    return options


def _pair(text: str, sign: str, usage: str) -> tuple[str, str]:
    name, found, value = text.partition(sign)
    if not found:
        raise UsageError(f"a `{sign}` is missing; write {usage}")
    return name.strip(), value.strip()


def open_store(given: Given) -> Hound:
    """The store, until the command ends."""
    context = click.get_current_context()
    location = given.get("store") or context.find_root().params.get("store")
    try:
        hound = context.with_resource(Hound(location, lease=given.get("lease") or LEASE_SECONDS))
    except StoreError as error:
        raise UsageError(str(error)) from None
    if old_copy := hound.database.old_copy:
        tell(f"upgraded the store {hound.database}; for an earlier Pagehound it is kept as {old_copy}")
    return hound
