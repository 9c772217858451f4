"""A crawl's jobs and their results as they travel through the queue."""

import io
import pickle
from importlib import import_module
from typing import Any

from msgspec import Struct

from pagehound.errors import PageError

_ALLOWED = {
    "msgspec._utils": {"rebuild"},
    "pagehound.crawler.frontier": {"Entry"},
    "pagehound.crawler.journey": {"_arrive", "_nothing"},
    "pagehound.crawler.links": {"LinkRule", "Links"},
    "pagehound.crawler.robots": {"_text"},
    "pagehound.crawler.sitemaps": {"Sitemap", "read_sitemap"},
    "pagehound.crawler.work": {"Task", "read_page"},
    "pagehound.errors": {"PageError"},
    "pagehound.fetch.messages": {"Request", "Response"},
    "pagehound.pipeline.job": {"Job"},
    "pagehound.rules.template": {"template_from_json"},
    "pagehound.store.crawl_rows": {"Body", "CrawledPage", "Part", "Summary"},
}
_SETTINGS = "pagehound.fetch.options"
"""Any model of this module is allowed too."""


class Parcel(Struct, array_like=True):
    address: str
    """The kind of job under which the results are awaited."""
    items: list[tuple[int, bytes]]


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name in _ALLOWED.get(module, ()):
            return super().find_class(module, name)
        found = vars(import_module(_SETTINGS)).get(name) if module == _SETTINGS else None
        if isinstance(found, type) and issubclass(found, Struct):
            return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a crawl")


def wrap(item: object) -> bytes:
    return pickle.dumps(item, 5)


def unwrap(data: bytes) -> Any:
    """What cannot be read, or names anything but a crawl's own functions and types, becomes a PageError."""
    try:
        return _Unpickler(io.BytesIO(data)).load()
    except (pickle.UnpicklingError, EOFError, AttributeError, TypeError, ValueError) as error:
        return PageError("bug", f"a job in the queue was refused ({error}); run the same version on every machine")
