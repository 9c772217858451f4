"""What a check reads of its watch's past, only when it needs to."""

from dataclasses import dataclass

from pagehound.store import history, site_pages
from pagehound.store.database import Database
from pagehound.watch.state import Version


@dataclass(slots=True)
class Memory:
    database: Database
    watch_id: int

    def version(self, page: str, number: int) -> tuple[Version, history.Base] | None:
        with self.database.read() as connection:
            found = history.version(connection, self.watch_id, page, number)
        return (Version.of(found[0]), found[1]) if found else None

    def site_pages(self) -> dict[str, site_pages.SitePage]:
        with self.database.read() as connection:
            return site_pages.of_watch(connection, self.watch_id)
