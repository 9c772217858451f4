"""What an import did, or in a dry run would do."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

Outcome = Literal["created", "present", "skipped"]


class Omission(Struct, frozen=True):
    """Something that did not come over, under the name that the other tool has for it."""

    what: str
    why: str


class Imported(Struct):
    """One entry of the file. No password or token is in it."""

    name: str
    url: str
    outcome: Outcome
    """`present` if the store has the watch already, and `skipped` if the entry makes no watch."""
    settings: list[str] = []
    """The keys that came over, besides `name` and `url`."""
    versions: int = 0
    omissions: list[Omission] = []


class ImportReport(Struct):
    source: str
    """The kind of file, such as `changedetection.io` or `OPML`."""
    dry_run: bool
    watches: list[Imported] = []
    notes: list[str] = []
    """About the file as a whole."""

    def count(self, outcome: Outcome) -> int:
        return sum(watch.outcome == outcome for watch in self.watches)

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = msgspec.to_builtins(self)
        return result
