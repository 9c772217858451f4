"""What a watch remembers from one check to the next."""

from datetime import datetime
from typing import Self

import msgspec
from msgspec import Struct

from pagehound.page import Page
from pagehound.record import Failure, Record, Value


class PageState(Struct, omit_defaults=True):
    """Small, as every check reads and writes it. The values themselves are in the last `Version`."""

    version: int = 0
    """The number of the page's last kept version; 0 before its first check."""
    plan: str = ""
    body: str = ""
    record: str = ""
    content: str = ""
    """This and the three above are digests, which let an unchanged page skip most of the work."""
    etag: str | None = None
    last_modified: str | None = None
    downloaded_at: float = 0
    stale_validators: bool = False
    """The site has sent other values under the same ETag or date, so its 304 means nothing."""
    has_text: bool = False
    missing: dict[str, int] = {}
    """Each rule that finds nothing, with the last version in which it matched, or 0."""
    repaired: list[str] = []
    """Rules whose new selector continues the old one's values."""
    messages: dict[str, tuple[Value, datetime]] = {}
    known: list[str] = []
    """Digests of recent records, for `damp`."""
    failures: int = 0
    """In a row, of a site's page."""


class SiteState(Struct, omit_defaults=True):
    start: str
    limited: bool = False
    """The last crawl ended at `max_pages`, which has been told."""
    missing_on: dict[str, str] = {}
    """For each rule that has stopped matching, a page where it has."""


class WatchState(Struct, omit_defaults=True):
    page: PageState = msgspec.field(default_factory=PageState)
    site: SiteState | None = None
    """Set once a site watch has its baseline. `page` then only names the missing and repaired rules."""
    versions: int = 0
    """The last number given to a check that left something in the history."""
    failures: int = 0
    """In a row."""
    error: Failure | None = None
    when: str | None = None
    """The condition at the last check that worked."""
    pages: int = 0
    """How many `next` led through."""
    session: bytes | None = None

    @classmethod
    def of(cls, text: str) -> Self:
        return msgspec.json.decode(text, type=cls)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()


class KeptPage(Struct):
    url: str | None
    status: int | None
    content_type: str | None
    body: bytes

    def open(self) -> Page:
        return Page(self.body, self.url, self.content_type, self.status)


class Version(Struct):
    """A page as one check saw it. A list that is followed with `next` has several pages."""

    pages: list[KeptPage]
    template: str
    record: Record
    last_good: Record | None = None
    """While a rule is missing: the record with that rule's last good value."""
    saved: dict[str, Record] = {}
    """For each `save`, the record that it last wrote from."""

    @property
    def baseline(self) -> Record:
        return self.last_good or self.record

    @classmethod
    def of(cls, content: bytes) -> Self:
        pages, rest = msgspec.msgpack.decode(content, type=tuple[list[KeptPage], bytes])
        return msgspec.structs.replace(msgspec.json.decode(rest, type=cls), pages=pages)

    def to_bytes(self) -> bytes:
        """Values go as JSON, which has no largest number, and pages as they are."""
        return msgspec.msgpack.encode((self.pages, msgspec.json.encode(msgspec.structs.replace(self, pages=[]))))
