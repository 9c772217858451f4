"""Keeping an edit through the web from reading the environment, or from sending a secret to a new place."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pagehound.config.secrets import REFERENCE
from pagehound.config.typed import normal_key
from pagehound.errors import ConfigError
from pagehound.fetch.target import parse_target
from pagehound.watch.library import Library
from pagehound.watch.masks import KeyPath, shown, texts_in
from pagehound.watch.settings import Settings, with_tags
from pagehound.watch.status import HIDDEN

_SENT = ("url", "method", "body", "headers", "cookies", "auth", "proxy", "render")
"""The settings that go out with a request."""

Typed = Mapping[str, Collection[str]]
"""For each tag, the settings that the same request spelled out, which are therefore no secret to its sender."""


def refuse_variables(given: object, before: object = None) -> None:
    """A `${NAME}` may only stay where it was."""
    known = {(_without_indexes(path), text) for path, text in texts_in(before)}
    for path, text in texts_in(given):
        if (found := REFERENCE.search(text)) and (_without_indexes(path), text) not in known:
            fix = "write the value out, or set it with `pagehound edit` or `apply`"
            raise ConfigError(f"{found[0]} is not filled in when it comes through the web; {fix}", *path)


def guard_secrets(
    settings: Settings, before: Settings, library: Library, kept: list[KeyPath], typed: Typed
) -> list[str]:
    """Keep what the web cannot see from being sent to a place that the web chose."""
    old, new = with_tags(before, library.tags), with_tags(settings, library.tags)
    exposed = _exposed(old, new)
    for tag in settings.get("tags", ()):
        keys = exposed if tag in before.get("tags", ()) else [*_SENT, *["secret"] * bool(settings.get("notify"))]
        if _holds_secret(library.tags.get(tag, {}), set(keys) - set(typed.get(tag, ()))):
            fix = "use `pagehound edit` for this change"
            raise ConfigError(f"the tag {tag!r} holds a secret, which would go to a new place; {fix}", "tags")
    other_site = _route(old).site != _route(new).site
    for path in kept:
        if other_site and path[0] in _SENT and path[0] != "proxy":
            raise ConfigError("this secret would now be sent to another place; type it again, or remove it", *path)
    return [note for key in exposed for note in _drop_variables(settings, key)]


def typed_out(given: Settings) -> set[str]:
    """The settings that were given whole, with no mask and no `${NAME}`."""
    return {
        normal_key(key)
        for key, value in given.items()
        if not _has_variable(value) and not any(HIDDEN in text for _, text in texts_in(value))
    }


def guard_tagged(own: Settings, before: Mapping[str, Settings], after: Mapping[str, Settings], typed: Typed) -> None:
    """Refuse a change of tags that would send a watch's secrets, or those of its tags, to a new place."""
    exposed = set(_exposed(with_tags(own, before), with_tags(own, after)))
    layers = [(after.get(tag, {}), exposed - set(typed.get(tag, ()))) for tag in own.get("tags", ())]
    if any(_holds_secret(layer, keys) for layer, keys in [(own, exposed), *layers]):
        fix = "use `pagehound apply` for this change"
        raise ConfigError(f"the watch {own['name']!r} has a secret, which would go to a new place; {fix}")


def _exposed(old: Settings, new: Settings) -> list[str]:
    """The settings that someone new would get to see."""
    moved = _route(old) != _route(new)
    return [*_SENT] * moved + ["secret"] * bool(set(new.get("notify", ())) - set(old.get("notify", ())))


def _holds_secret(settings: Settings, keys: Collection[str]) -> bool:
    part = {key: value for key, value in settings.items() if key in keys}
    return shown(part) != part or _has_variable(part)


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


def _without_indexes(path: KeyPath) -> KeyPath:
    return tuple(step for step in path if isinstance(step, str))
