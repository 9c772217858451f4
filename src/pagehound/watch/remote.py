"""Settings that come through the web. They read no file and no environment variable, and write to one folder."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from pagehound.config.secrets import REFERENCE, masked
from pagehound.config.typed import normal_key
from pagehound.errors import ConfigError, under
from pagehound.fetch.addresses import is_public
from pagehound.fetch.dns import system_lookup
from pagehound.fetch.options import NO_PROXY
from pagehound.fetch.target import parse_target
from pagehound.store.database import Database
from pagehound.watch.catalog import Catalog, find, settings_of
from pagehound.watch.library import Library
from pagehound.watch.masks import KeyPath, shown, texts_in, unmasked
from pagehound.watch.plan import Plan
from pagehound.watch.settings import Settings, read_settings, with_tags

_SENT = ("url", "method", "body", "headers", "cookies", "auth", "proxy", "render")
"""The settings that go out with a request."""
_LOCAL_NOTIFIERS = ("dbus", "kde", "qt", "glib", "gio", "gnome", "macosx", "swiftdialog", "windows", "syslog")
_FILE_OPTION = re.compile(r"[?&;][\s+]*(template|keyfile|subfile|pgp\w*)[\s+]*=", re.IGNORECASE)
_HOST_NOTIFIERS = re.compile(r"(https?|jsons?|xmls?|forms?|mailtos?|apprises?|gotifys?|hassios?|mqtts?)", re.IGNORECASE)


class Limits(Struct, frozen=True):
    output: Path
    """The folder that saves stay in."""
    private: bool
    """Whether private addresses may be named."""


class Saved(Struct):
    name: str
    notes: list[str] = []


@dataclass(slots=True)
class Remote:
    """A store as the web may change it."""

    database: Database
    limits: Limits

    def settings(self, name: str) -> Settings:
        """A watch's own settings, with secrets hidden."""
        return shown(self._stored(name))

    def add(self, given: Settings) -> Saved:
        settings, notes = self.admit(given)
        with self.database.write() as connection:
            return Saved(Catalog(connection).add(settings), notes)

    def edit(self, name: str, given: Settings) -> Saved:
        """A setting that is None goes back to its default."""
        before = self._stored(name)
        settings, notes = self.admit(given, before)
        with self.database.write() as connection:
            (stored,) = find(connection, [name])
            if settings_of(stored) != before:
                raise ConfigError("the watch was edited elsewhere just now; save again")
            Catalog(connection).edit(stored, settings, before.keys() - settings.keys())
        return Saved(settings["name"], notes)

    def retag(self, names: Sequence[str], tag: str, *, on: bool) -> None:
        with self.database.write() as connection:
            catalog = Catalog(connection)
            for stored in find(connection, names):
                before = settings_of(stored)
                tags = [each for each in before.get("tags", ()) if each != tag] + [tag] * on
                catalog.put(stored, _admitted({"tags": tags}, before, catalog.library, self.limits)[0], applied=None)
            catalog.flush()

    def plan(self, given: Settings, watch: str | None = None) -> Plan:
        """How a watch would be fetched and read with these edits. Nothing is stored."""
        settings, _ = self.admit(given, None if watch is None else self._stored(watch))
        plan = self._library().plan({"name": "preview"} | settings)
        plan.check()
        return plan

    def rules(self, given: Settings) -> Plan:
        """For a page that is not fetched."""
        return self._library().plan(read_settings(given))

    def admit(self, given: Settings, before: Settings | None = None) -> tuple[Settings, list[str]]:
        """The settings to store, and what the user should know. It may look up names, so it holds no lock."""
        return _admitted(given, before or {}, self._library(), self.limits)

    def _library(self) -> Library:
        with self.database.read() as connection:
            return Library(connection)

    def _stored(self, name: str) -> Settings:
        with self.database.read() as connection:
            return settings_of(find(connection, [name])[0])


def refuse_variables(given: object, before: object = None) -> None:
    """A `${NAME}` may only stay where it was."""
    known = {(_without_indexes(path), text) for path, text in texts_in(before)}
    for path, text in texts_in(given):
        if (found := REFERENCE.search(text)) and (_without_indexes(path), text) not in known:
            fix = "write the value out, or set it with `pagehound edit` or `apply`"
            raise ConfigError(f"{found[0]} is not filled in when it comes through the web; {fix}", *path)


def check_destinations(settings: Settings, before: Settings, limits: Limits) -> None:
    """Refuse what the server must not be made to reach. What was set before stays allowed."""
    for index, target in enumerate(settings.get("notify", ())):
        if target not in before.get("notify", ()):
            with under("notify", index):
                _check_notifier(target, limits)
    if not limits.private:
        _check_addresses({key: value for key, value in settings.items() if value != before.get(key)})


def _check_notifier(target: str, limits: Limits) -> None:
    scheme, _, rest = target.strip().partition("://")
    if not scheme.lower().startswith("http"):
        fix = "so it can only be set with `pagehound edit` or `apply`"
        if scheme.lower() in _LOCAL_NOTIFIERS:
            raise ConfigError(f"{scheme}:// uses a program on the server, {fix}")
        if option := _FILE_OPTION.search(unquote(target)):
            raise ConfigError(f"`{option[1]}=` may name a file on the server, {fix}")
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
    except (OSError, UnicodeError):
        return
    if not all(is_public(ip_address(address)) for address in addresses):
        raise ConfigError(f"{target.hostname} is a private address; start the server with --allow-private to allow it")


def _admitted(given: Settings, before: Settings, library: Library, limits: Limits) -> tuple[Settings, list[str]]:
    unset = {normal_key(key) for key, value in given.items() if value is None}
    edits = {normal_key(key): value for key, value in given.items() if value is not None}
    # Their masks are recognised by the list items that hold them, which must first have their stored form.
    edits |= read_settings({key: edits[key] for key in edits.keys() & {"render", "notify"}})
    edits, restored = unmasked(edits, before)
    edits = read_settings(edits)
    refuse_variables(edits, before)
    settings = {key: value for key, value in before.items() if key not in unset} | edits
    if "name" not in settings and before:
        settings["name"] = before["name"]
    if edits.get("name", "") in (".", ".."):
        raise ConfigError("needs more than dots", "name")
    if "save" in edits:
        settings["save"] = list(_saves(edits["save"], before.get("save", []), limits.output))
    check_destinations(settings, before, limits)
    masks = shown(before)
    kept = restored + [(key,) for key in settings.keys() & before.keys() - edits.keys() if masks[key] != before[key]]
    return settings, _guard_secrets(settings, before, library, kept)


def _guard_secrets(settings: Settings, before: Settings, library: Library, kept: list[KeyPath]) -> list[str]:
    """Keep what the web cannot see from being sent to a place that the web chose."""
    old, new = with_tags(before, library.tags), with_tags(settings, library.tags)
    moved = _route(old) != _route(new)
    exposed = [*_SENT] * moved + ["secret"] * bool(set(new.get("notify", ())) - set(old.get("notify", ())))
    for tag in settings.get("tags", ()):
        keys = exposed if tag in before.get("tags", ()) else [*_SENT, *["secret"] * bool(settings.get("notify"))]
        shared = {key: value for key, value in library.tags.get(tag, {}).items() if key in keys}
        if shown(shared) != shared or _has_variable(shared):
            fix = "use `pagehound edit` for this change"
            raise ConfigError(f"the tag {tag!r} holds a secret, which would go to a new place; {fix}", "tags")
    other_site = _route(old).site != _route(new).site
    for path in kept:
        if other_site and path[0] in _SENT and path[0] != "proxy":
            raise ConfigError("this secret would now be sent to another place; type it again, or remove it", *path)
    return [note for key in exposed for note in _drop_variables(settings, key)]


def _drop_variables(settings: Settings, key: str) -> list[str]:
    value = settings.get(key)
    names = dict.fromkeys(name[0] for _, text in texts_in(value) for name in REFERENCE.finditer(text))
    if names and key == "url":
        raise ConfigError("holds a ${NAME}, so how it is reached can only change with `pagehound edit`", "url")
    if names and isinstance(value, dict) and key != "render":
        settings[key] = {name: text for name, text in value.items() if not _has_variable([name, text])}
    elif names:
        del settings[key]
    return [f"{name} was dropped from `{key}`, as it would have gone to a new place" for name in names]


def _has_variable(value: object) -> bool:
    return any(REFERENCE.search(text) for _, text in texts_in(value))


class _Route(NamedTuple):
    """What decides who gets to see a request."""

    site: tuple[object, ...]
    pages: tuple[object, ...]


def _route(settings: Settings) -> _Route:
    get, target = settings.get, parse_target(settings.get("url", "").strip())
    steps = settings["render"].get("steps") if isinstance(get("render"), dict) else None
    hosts = [value for name, value in get("headers", {}).items() if name.lower() == "host"]
    site = target.origin if target else get("url"), hosts, get("proxy"), get("verify_tls", True), steps
    return _Route(site, (get("url"), get("next"), get("crawl", False) is False))


def _check_addresses(edits: Settings) -> None:
    if edits.get("allow_private"):
        raise ConfigError("needs a server that was started with --allow-private", "allow_private")
    with under("url"):
        _check_public(edits.get("url", ""))
    if edits.get("proxy") not in (None, NO_PROXY):
        with under("proxy"):
            _check_public(f"http://{edits['proxy'].strip().rpartition('://')[2]}")


def _saves(given: list[Settings], before: list[Settings], output: Path) -> Iterable[Settings]:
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
    except (OSError, RuntimeError):
        return False


def _without_indexes(path: KeyPath) -> KeyPath:
    return tuple(step for step in path if isinstance(step, str))
