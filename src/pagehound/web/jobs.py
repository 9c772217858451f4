"""What the server has its workers do with pages and rules."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from pagehound.errors import PageError, PagehoundError, UsageError
from pagehound.rules.scope import Progress
from pagehound.rules.spec import TemplateSpec
from pagehound.rules.template import Past, Template
from pagehound.watch.destinations import Limits, check_destinations
from pagehound.watch.review import messages
from pagehound.watch.settings import Settings
from pagehound.watch.state import KeptPage
lazy from pagehound.hound import Hound
lazy from pagehound.importers import importer
lazy from pagehound.suggest.template import template_for


class Extracted(Struct):
    record: dict[str, Any]
    """As `pagehound extract` prints it."""
    misses: dict[str, str]
    """For each rule that matched nothing, how far it got."""
    messages: dict[str, list[str]]
    """Each field that has a message, as HTML."""


def extract(kept: KeptPage, template: Template, progress: Progress) -> Extracted:
    now = datetime.now().astimezone()
    record = template.extract(kept.open(), now=now, past=Past(), explain=True, progress=progress)
    return Extracted(record.to_dict(), record.misses, messages(template, record, now))


def suggest(kept: KeptPage, examples: dict[str, str], groups: bool, progress: Progress) -> TemplateSpec:
    try:
        return template_for(kept.open(), list(examples.items()), [], groups).spec
    except UsageError as error:
        raise PageError("suggest", str(error).partition("; show what")[0]) from None


def mend(store: str, how: str, name: str, dry_run: bool, progress: Progress) -> Any:
    """`noise` or `repair`. Both read kept pages, and so run here, with a connection of their own."""
    try:
        with Hound(store) as hound:
            return (hound.noise if how == "noise" else hound.repair)(name, dry_run=dry_run)
    except PagehoundError as error:
        return UsageError(str(error))


def import_upload(store: str, limits: Limits, content: bytes, name: str, dry_run: bool, progress: Progress) -> Any:
    def admit(settings: Settings) -> None:
        progress(None, 0)  # the time limit is for each entry
        check_destinations(settings, {}, limits)

    try:
        with Hound(store) as hound:
            return importer.import_upload(hound.database, content, name, dry_run=dry_run, admit=admit)
    except PagehoundError as error:
        return UsageError(str(error))
