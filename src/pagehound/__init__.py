"""Extract the parts of web pages that matter, watch them, and see exactly what changed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagehound.api import acrawl, aextract, crawl, extract, open, suggest_template
    from pagehound.errors import ConfigError, OutputError, PageError, PagehoundError, StoreError, UsageError
    from pagehound.hound import Hound
    from pagehound.page import Page
    from pagehound.record import Change, Record
    from pagehound.rules.template import Template
    from pagehound.watch.result import CheckResult

__version__ = "0.1.0"

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "api": ("acrawl", "aextract", "crawl", "extract", "open", "suggest_template"),
    "errors": ("ConfigError", "OutputError", "PageError", "PagehoundError", "StoreError", "UsageError"),
    "hound": ("Hound",),
    "page": ("Page",),
    "record": ("Change", "Record"),
    "rules.template": ("Template",),
    "watch.result": ("CheckResult",),
}
__all__ = [
    "Change",
    "CheckResult",
    "ConfigError",
    "Hound",
    "OutputError",
    "Page",
    "PageError",
    "PagehoundError",
    "Record",
    "StoreError",
    "Template",
    "UsageError",
    "acrawl",
    "aextract",
    "crawl",
    "extract",
    "open",
    "suggest_template",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"pagehound.{module}"), name)
    raise AttributeError(f"module 'pagehound' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
