"""From a draft to settings that pass the checks of any watch. A part that fails them is left out."""

from collections.abc import Callable
from typing import Any

import msgspec

from pagehound.config.secrets import REFERENCE, masked
from pagehound.errors import ConfigError
from pagehound.importers.draft import Draft, Unfit
from pagehound.importers.sieve import SEES_MORE
from pagehound.watch.catalog import Catalog
from pagehound.watch.destinations import file_option
from pagehound.watch.settings import Settings, name_from

Admit = Callable[[Settings], object]
"""A further check of each watch, which raises a ConfigError with the key at fault."""

MAX_URL = 10_000
MAX_TITLE = 100
MAX_ITEMS = 100
_UNEXPANDED = "it holds a ${NAME}, and an import never reads the environment"
_SHAPE_THE_PAGE = ("headers", "cookies", "proxy", "render")
_HARMLESS_IN_TAGS = {"notify", "secret", "digest", "every", "jitter", "timezone", "keep"}
_WITHOUT = {
    "every": "the watch runs every hour",
    "active": "the watch runs at all hours",
    "timezone": "the watch runs at all hours",
    "timeout": "the default is used",
    "jitter": "the watch has none",
    "when": SEES_MORE,
    "ignore": SEES_MORE,
}


def vetted(draft: Draft, catalog: Catalog, admit: Admit | None) -> Settings:
    """Raises UsageError if the draft makes no watch."""
    if not draft.url.strip() or len(draft.url) > MAX_URL:
        raise Unfit(f"it has no URL, or one longer than {MAX_URL:,} characters")
    url = draft.url.strip().replace("${", "$%7B")
    _keep_environment_out(draft)
    _tidy_tags(draft, catalog)
    _vet_targets(draft)
    while True:
        try:
            settings = catalog.read({"name": tidy(draft.title) or name_from(url), "url": url} | draft.settings, None)
            catalog.library.plan(settings).check()
            if admit:
                admit(settings)
        except ConfigError as error:
            _leave_out(draft, error)
        else:
            return settings


def tidy(title: str) -> str:
    return "".join(filter(str.isprintable, " ".join(title[: MAX_TITLE * 10].split())))[:MAX_TITLE].strip()


def _keep_environment_out(draft: Draft) -> None:
    """Settings have no escape for `${NAME}`, so one that holds it cannot be stored."""
    settings = draft.settings
    if _refers([settings.get("body"), settings.get("method")]):
        raise Unfit(f"its request cannot be sent: {_UNEXPANDED}")
    for key in _SHAPE_THE_PAGE:
        if _refers(value := settings.pop(key, None)):
            draft.hold(key, _UNEXPANDED)
            value = dict(pair for pair in value.items() if not _refers(pair)) if key in ("headers", "cookies") else None
        draft.set(**{key: value})


def _refers(value: Any) -> bool:
    return bool(REFERENCE.search(msgspec.json.encode(value).decode()))


def _tidy_tags(draft: Draft, catalog: Catalog) -> None:
    """A tag of the store could send its credentials to an imported URL, or replace what is watched."""
    tags, given = [], list(dict.fromkeys(filter(None, map(tidy, draft.settings.pop("tags", ())))))
    for tag in given[:MAX_ITEMS]:
        if shared := sorted(catalog.library.tags.get(tag, {}).keys() - _HARMLESS_IN_TAGS):
            draft.omit(
                f"tag {tag}", f"your tag of that name sets {', '.join(shared)}; add it yourself if that is meant"
            )
        else:
            tags.append(tag)
    if given[MAX_ITEMS:]:
        draft.omit("some tags", f"only the first {MAX_ITEMS} are read")
    draft.set(tags=tags)


def _vet_targets(draft: Draft) -> None:
    targets, given = [], draft.settings.pop("notify", [])
    for target in given[:MAX_ITEMS]:
        if _refers(target):
            draft.omit("a notification URL", _UNEXPANDED)
        elif file_option(target):
            draft.omit(f"notification URL {masked(target)}", "it names a file to read; add it yourself if it is yours")
        else:
            targets.append(target)
    if given[MAX_ITEMS:]:
        draft.omit("some notification URLs", f"only the first {MAX_ITEMS} are read")
    draft.set(notify=targets)


def _leave_out(draft: Draft, error: ConfigError) -> None:
    key, settings = str(error.path[0]) if error.path else "", draft.settings
    if key == "notify" and len(error.path) > 1 and settings.get(key):
        del settings[key][int(error.path[1])]
        draft.omit("a notification URL", error.message)
    elif key in _SHAPE_THE_PAGE and settings.pop(key, None):
        draft.hold(key, error.message)
    elif key in _WITHOUT and settings.pop(key, None):
        draft.omit(key, f"{error.message}; {_WITHOUT[key]}")
        if key == "timezone":
            settings.pop("active", None)
    else:
        raise Unfit(error.message if key == "url" else str(error))
