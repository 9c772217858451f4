"""Extract the parts of web pages that matter, watch them, and see exactly what changed."""

lazy from pagehound.api import acrawl, aextract, crawl, extract, open, suggest_template
lazy from pagehound.errors import ConfigError, OutputError, PageError, PagehoundError, StoreError, UsageError
lazy from pagehound.hound import Hound
lazy from pagehound.page import Page
lazy from pagehound.record import Change, Record
lazy from pagehound.rules.template import Template
lazy from pagehound.watch.result import CheckResult

__version__ = "0.1.0"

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
