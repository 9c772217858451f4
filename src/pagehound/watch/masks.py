"""Settings with their secrets hidden, and those secrets put back when the settings return from a form."""

import re
from collections.abc import Iterator
from typing import Any

from pagehound.errors import ConfigError
from pagehound.watch.settings import Settings
from pagehound.watch.status import HIDDEN, without_secrets

KeyPath = tuple[str | int, ...]

_LOGIN = re.compile(r"^(\s*https?://)([^/?#]+)@", re.IGNORECASE)
_MASKED_KEYS = ("url", "auth", "secret", "headers", "cookies", "proxy", "notify", "render")


def shown_url(url: str) -> str:
    """Without the login that is written out in it."""
    return _LOGIN.sub(lambda found: found[0] if "${" in found[2] else f"{found[1]}{HIDDEN}@", url)


def shown(settings: Settings) -> Settings:
    hidden = without_secrets(settings)
    return hidden | {"url": shown_url(hidden["url"])} if "url" in hidden else hidden


def texts_in(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each text, and each key, with its place."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(key, (*path, key))
            yield from texts_in(item, (*path, key))


def unmasked(given: Settings, stored: Settings) -> tuple[Settings, list[KeyPath]]:
    """`given` with the stored secret in place of each mask, and the places of those."""
    masks, places = shown(stored), []

    def restore(value: Any, mask: Any, secret: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            mask, secret = (each if isinstance(each, dict) else {} for each in (mask, secret))
            return {key: restore(item, mask.get(key), secret.get(key), (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            pairs = list(zip(mask, secret, strict=True)) if isinstance(mask, list) else []
            return [restore(item, *_take(pairs, item, value), (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or HIDDEN not in value or value == secret:
            return value
        if value != mask:
            raise ConfigError(f"{HIDDEN} stands for a hidden secret; to change this, type all of it again", *path)
        places.append(path)
        return secret

    restored = {
        key: restore(given[key], masks.get(key), stored.get(key), (key,)) for key in given.keys() & _MASKED_KEYS
    }
    return given | restored, places


def _take(pairs: list[tuple[Any, Any]], item: Any, items: list[Any]) -> tuple[Any, Any]:
    """The mask and secret of a list's item. Where lookalikes have gone, nobody can tell which one stayed."""
    alike = [pair for pair in pairs if pair[0] == item]
    if not alike or (len(alike) > items.count(item)):
        return None, None
    pairs.remove(alike[0])
    return alike[0]
