"""Where settings from the web or an import may send a request, an alert or a file."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from msgspec import Struct

from pagehound.config.secrets import masked
from pagehound.errors import ConfigError, under
from pagehound.fetch.addresses import is_public
from pagehound.fetch.dns import system_lookup
from pagehound.fetch.options import NO_PROXY
from pagehound.fetch.target import parse_target
from pagehound.watch.settings import Settings

_LOCAL_NOTIFIERS = ("dbus", "kde", "qt", "glib", "gio", "gnome", "macosx", "swiftdialog", "windows", "syslog")
_FILE_OPTION = re.compile(r"[?&;][\s+:-]*(template|\w*file|\w*path|pgp\w*)[\s+]*=", re.IGNORECASE)
_HOST_NOTIFIERS = re.compile(r"(https?|jsons?|xmls?|forms?|mailtos?|apprises?|gotifys?|hassios?|mqtts?)", re.IGNORECASE)


class Limits(Struct, frozen=True):
    output: Path
    """The folder that saves stay in."""
    private: bool
    """Whether private addresses may be named."""


def check_destinations(settings: Settings, before: Settings, limits: Limits) -> None:
    """Refuse what the server must not be made to reach. What was set before stays allowed."""
    for index, target in enumerate(settings.get("notify", ())):
        if target not in before.get("notify", ()):
            with under("notify", index):
                _check_notifier(target, limits)
    if not limits.private:
        _check_addresses({key: value for key, value in settings.items() if value != before.get(key)})


def file_option(target: str) -> str | None:
    """The option that would have a notifier read a file. A webhook's query is only sent on."""
    found = None if target.strip().lower().startswith("http") else _FILE_OPTION.search(unquote(target))
    return found[1] if found else None


def _check_notifier(target: str, limits: Limits) -> None:
    scheme, _, rest = target.strip().partition("://")
    fix = "so it can only be set with `pagehound edit` or `apply`"
    if scheme.lower() in _LOCAL_NOTIFIERS:
        raise ConfigError(f"{scheme}:// uses a program on the server, {fix}")
    if option := file_option(target):
        raise ConfigError(f"`{option}=` may name a file on the server, {fix}")
    if limits.private:
        return
    # Many notifiers have a token in place of a host, which must not go to a name server.
    address = parse_target(f"http://{rest}")
    if address and (_HOST_NOTIFIERS.fullmatch(scheme) or address.hostname in masked(target).lower()):
        _check_public(address.href)
    for relay in re.findall(r"[?&;]smtp=([^&;]+)", unquote(target), re.IGNORECASE):
        _check_public(f"http://{relay}")


def _check_public(url: str) -> None:
    """A name that does not resolve is let through, and fails when it is fetched."""
    if (target := parse_target(url.strip())) is None:
        return
    try:
        addresses = system_lookup(target.hostname)
    except OSError, UnicodeError:
        return
    if not all(is_public(ip_address(address)) for address in addresses):
        raise ConfigError(f"{target.hostname} is a private address; start the server with --allow-private to allow it")


def _check_addresses(edits: Settings) -> None:
    if edits.get("allow_private"):
        raise ConfigError("needs a server that was started with --allow-private", "allow_private")
    with under("url"):
        _check_public(edits.get("url", ""))
    if edits.get("proxy") not in (None, NO_PROXY):
        with under("proxy"):
            _check_public(f"http://{edits['proxy'].strip().rpartition('://')[2]}")


def confined_saves(given: list[Settings], before: list[Settings], output: Path) -> Iterable[Settings]:
    """Those that were set elsewhere stay as they are."""
    for index, save in enumerate(given):
        if save in before:
            yield save
            continue
        file, inside = save["file"], f"files are saved inside {output}"
        if save.get("folder", str(output)) != str(output):
            raise ConfigError(f"cannot be chosen through the web; {inside}", "save", index, "folder")
        parts = PureWindowsPath(file)  # it knows both kinds of slash
        if parts.anchor or ".." in parts.parts or file.startswith("~") or not _is_inside(file, output):
            raise ConfigError(f"must be a relative path without `..`; {inside}", "save", index, "file")
        yield save | {"folder": str(output)}


def _is_inside(file: str, folder: Path) -> bool:
    try:
        return (folder / file).resolve().is_relative_to(folder.resolve())
    except OSError, RuntimeError:
        return False
