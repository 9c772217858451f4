"""The URLs that a crawl has met, and how far it has come."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from pagehound.crawler.scope import digest, key_of
from pagehound.fetch.target import parse_target

UNLINKED = 2**29
"""The depth of a page that only a sitemap names. Pages that it links to count on from here."""
LEFT_OUT = 2**30
"""What `Frontier.depths` has for a URL that is not to be fetched."""
_MAX_NOTES = 20

Reason = Literal["excluded", "robots", "depth", "trap"]
Ending = Literal["complete", "max_pages", "start_failed"]


class Entry(Struct, frozen=True, gc=False):
    url: str
    key: int
    depth: int
    """0 for a URL that the user named, and for where it redirects to."""
    public: bool = False
    """A public page led here."""

    @property
    def clicks(self) -> int | None:
        return self.depth if self.depth < UNLINKED else None


class Standing(Struct):
    """With the queue, all that a traversal needs to go on."""

    pages: int = 0
    failed: int = 0
    queued: int = 0
    """After the page limit has ended a crawl, these are left out too."""
    left_out: dict[Reason, int] = {}
    ended: Ending | None = None
    notes: list[str] = []
    home: str | None = None
    """Where the start URL led."""
    public: bool = False
    session: bytes | None = None
    cut_off: Entry | None = None
    """A redirect's target that the page limit kept out. It comes first if the limit is raised."""
    sitemaps: list[str] | None = None
    sitemaps_read: int = 0
    variants: dict[str, int] = {}

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MAX_NOTES:
            self.notes.append(text)


class Frontier:
    """A queue in memory. A subclass may keep it elsewhere, by overriding `push`, `pop`, `passed` and `set_aside`."""

    def __init__(self) -> None:
        self.standing = Standing()
        self.depths: dict[int, int] = {}
        """By key, for every URL met so far."""
        self._queue: deque[Entry] = deque()

    def begin(self, urls: Iterable[str], *, from_public: bool = False) -> None:
        """Queue the start URL, or a list. `from_public` refuses private addresses even for these."""
        named: set[str] = set()
        for given in urls:
            target = parse_target(given)
            url = target.url.partition("#")[0] if target else given
            if url not in named:
                named.add(url)
                key = digest(f"listed {url}") if key_of(url) in self.depths else key_of(url)  # each gets its row
                self.add(Entry(target.href.partition("#")[0] if target else given, key, 0, from_public))

    def add(self, entry: Entry) -> None:
        self.depths[entry.key] = entry.depth
        self.standing.queued += 1
        self.push(entry)

    def leave_out(self, entry: Entry, reason: Reason) -> None:
        self.depths[entry.key] = LEFT_OUT
        self.standing.left_out[reason] = self.standing.left_out.get(reason, 0) + 1
        self.set_aside(entry, reason)

    def take_back(self) -> None:
        """A redirect has led to a URL that was too deep, or seemed a trap."""
        counts = self.standing.left_out
        reason: Reason = "depth" if counts.get("depth") else "trap"
        counts[reason] = max(counts.get(reason, 0) - 1, 0)

    def push(self, entry: Entry) -> None:
        self._queue.append(entry)

    def pop(self) -> Entry | None:
        """First in, first out."""
        return self._queue.popleft() if self._queue else None

    def passed(self) -> None:
        """The oldest entry that `pop` gave has been dealt with."""

    def set_aside(self, entry: Entry, reason: Reason) -> None:
        """A URL has been left out."""
