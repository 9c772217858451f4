"""A view of a crawl's results: its columns, filters and order. The table, the API and the export share it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pagehound.crawler.results import Query, fitted
from pagehound.errors import ConfigError, UsageError, under
from pagehound.record import Layout, Record

Tab = Literal["all", "pages", "checks", "search", "extraction"]

_PAGE_COLUMNS = ("title", "depth", "content_type", "size", "seconds", "inlinks", "redirects")
_CHECK_COLUMNS = ("checks", "title", "redirects", "linked_from")


class View(Struct, frozen=True, kw_only=True):
    tab: Tab = "all"
    """Which columns. `checks` also keeps only the pages that fail one."""
    check: str | None = None
    matched: str | None = None
    """Only the pages on which this rule matched."""
    unmatched: str | None = None
    q: str | None = None
    """Only the URLs that hold this."""
    where: str | None = None
    sort: str | None = None
    """A column's name, after a `-` for descending order."""

    def columns(self, layout: Layout) -> Layout:
        return {
            "all": layout,
            "pages": Layout(extra=_PAGE_COLUMNS),
            "checks": Layout(extra=_CHECK_COLUMNS),
            "search": Layout(searches=layout.searches),
            "extraction": Layout(layout.fields, layout.groups),
        }[self.tab]

    def condition(self, layout: Layout) -> str:
        """All of its filters. Each is checked on its own, so that an error points into what the user wrote."""
        quoted = (self.q or "").replace("\\", "\\\\").replace('"', '\\"')
        unmatched = "`{}` == false" if self.unmatched in layout.searches else "not `{}`"
        parts = {
            "tab": self.tab == "checks" and not self.check and "page.checks",
            "check": self.check and f"page.`{self.check}`",
            "matched": self.matched and f"`{self.matched}`",
            "unmatched": self.unmatched and unmatched.format(self.unmatched),
            "q": quoted.strip() and f'page.url contains "{quoted}"',
            "where": self.where and self.where.strip(),
        }
        given = {key: part for key, part in parts.items() if isinstance(part, str) and part}
        for key, part in given.items():
            with under(key):
                Query.of(layout, part, None)
        try:
            Query.of(layout, None, self.sort)
        except UsageError as error:
            raise ConfigError(str(error), "sort") from None
        return " and ".join(f"({part})" for part in given.values())


def narrowed(record: Record, columns: Layout) -> Record:
    return replace(fitted(record, columns), extra={name: record.extra.get(name) for name in columns.extra})
