"""What a crawl covers, as the user sets it."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from pagehound.config.typed import nearest, read
from pagehound.errors import ConfigError, under
from pagehound.fetch.options import FetchOptions, check_url
lazy from pagehound.rules.join import next_rule


class CrawlSettings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    max_pages: int | None = None
    depth: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore_robots: bool = False
    sitemaps: bool | tuple[str, ...] = True
    """The sitemaps to read once the links run out. `true` means the site's own, unless `depth` or `next` is set."""
    next: str | None = None
    """The selector of the only link to follow."""
    check_external: bool = False
    ignore_traps: bool = False

    def __post_init__(self) -> None:
        if self.max_pages is not None and self.max_pages < 1:
            raise ConfigError("must be at least 1; leave it out for no limit", "max_pages")
        if self.depth is not None and self.depth < 0:
            raise ConfigError("must be at least 0, which is the start page alone", "depth")
        for key, globs in (("include", self.include), ("exclude", self.exclude)):
            if not all(glob.strip() for glob in globs):
                raise ConfigError("is empty; give a glob such as /blog/*", key)
        with under("sitemaps"):
            for url in self.named_sitemaps:
                if not url.startswith("/"):
                    check_url(url)
        if self.next is not None:
            with under("next"):
                next_rule(self.next)

    @property
    def named_sitemaps(self) -> tuple[str, ...]:
        return () if isinstance(self.sitemaps, bool) else self.sitemaps


class Course(Struct, frozen=True, omit_defaults=True):
    """All that decides which pages a crawl asks for, and how."""

    url: str
    """The start. Credentials, cookies and headers go to its origin only."""
    settings: CrawlSettings = CrawlSettings()
    options: FetchOptions = FetchOptions()
    listed: bool = False
    """Only the URLs that were queued at the start are fetched, on any host."""


def course_of(url: str | Sequence[str], given: Mapping[str, Any]) -> Course:
    """`given` mixes the keys of CrawlSettings and FetchOptions. Anything but a single URL is a list."""
    own = {key: value for key, value in given.items() if key in CrawlSettings.__struct_fields__}
    for key in given.keys() - own.keys() - set(FetchOptions.__struct_fields__):
        known = CrawlSettings.__struct_fields__ + FetchOptions.__struct_fields__
        raise ConfigError(f"unknown setting; {nearest(key, known)}", key)
    options = read({key: value for key, value in given.items() if key not in own}, FetchOptions)
    if not url:
        raise ConfigError("there is no URL to crawl")
    listed = not isinstance(url, str)
    return Course(check_url(url if isinstance(url, str) else url[0]), read(own, CrawlSettings), options, listed)
