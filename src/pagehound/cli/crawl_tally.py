"""What a crawl's rules found, told at its end."""

from pagehound.cli.tally import Tally
from pagehound.cli.terminal import warn
from pagehound.record import Layout, Record, is_empty


class CrawlTally(Tally):
    """A rule that misses some pages is normal in a crawl. One that misses all of them is told."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self._unmatched = [*layout.fields, *layout.groups]
        self._why: dict[str, str] = {}

    def add(self, record: Record) -> None:
        self._unmatched = [name for name in self._unmatched if is_empty(record.value(name))]
        self._why, record.misses = self._why or record.misses, {}
        super().add(record)

    def report(self) -> None:
        super().report()
        for name in self._unmatched if self.pages > self.failed else ():
            why = f"; on the first, {self._why[name]}" if name in self._why else ""
            warn(f"{name} matched nothing on any page{why}")
