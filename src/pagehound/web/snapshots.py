"""Pages that were fetched for the editor, kept for a while so that picks and previews need no further request."""

import secrets
import threading
from collections import OrderedDict

from msgspec import Struct

from pagehound.config.secrets import REFERENCE, scrub
from pagehound.fetch.messages import Request, Response
from pagehound.fetch.options import FetchOptions
from pagehound.page import Page
from pagehound.pipeline.job import page_of
from pagehound.rules.scope import Progress
from pagehound.watch.state import KeptPage
from pagehound.web.problems import not_found
lazy from pagehound.suggest.groups import needs_noscript

_MAX_COUNT = 32
_MAX_BYTES = 64_000_000


class Snapshot(Struct):
    page: KeptPage
    kind: str
    noscript: bool
    """Its content lies in `<noscript>`."""
    public: bool
    options: FetchOptions

    def asset_request(self, url: str, *, private: bool) -> Request:
        """A style or an image is fetched as the page was, but with none of its credentials."""
        own = self.options
        options = FetchOptions(
            proxy=own.proxy,
            verify_tls=own.verify_tls,
            allow_private=own.allow_private and private,
            timeout=10,
            retries=0,
            max_bytes=8_000_000,
        )
        return Request(url, options, from_public=self.public or not private)


def take(response: Response, options: FetchOptions, settings: str, progress: Progress) -> Snapshot:
    """In a worker. A page may repeat what it was sent, so the value of each `${NAME}` in `settings` is taken out."""
    page = page_of(response)
    source = page.source  # it raises for a file that is no page
    if REFERENCE.search(settings):
        body = page.body if page.kind == "pdf" else scrub(source, settings)
        page = Page(body, scrub(response.url, settings), page.content_type, page.status)
    kept = KeptPage(page.url, page.status, page.content_type, page.body)
    return Snapshot(kept, page.kind, needs_noscript(page), response.public, options)


class Snapshots:
    """The least recently used ones make room."""

    def __init__(self) -> None:
        self._kept = OrderedDict[str, Snapshot]()
        self._lock = threading.Lock()

    def add(self, snapshot: Snapshot) -> str:
        name = secrets.token_hex(12)
        with self._lock:
            self._kept[name] = snapshot
            while len(self._kept) > 1 and (len(self._kept) > _MAX_COUNT or self._size() > _MAX_BYTES):
                self._kept.popitem(last=False)
        return name

    def __getitem__(self, name: str) -> Snapshot:
        with self._lock:
            if name not in self._kept:
                raise not_found("such snapshot any more; load the page again")
            self._kept.move_to_end(name)
            return self._kept[name]

    def _size(self) -> int:
        return sum(len(snapshot.page.body) for snapshot in self._kept.values())
