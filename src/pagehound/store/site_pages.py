"""Queries on the pages that a site watch knows."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, delete, insert, select

from pagehound.store.tables import site_pages

_CHUNK = 5000


class SitePage(Struct):
    url: str
    depth: int | None
    """None for a page that only a sitemap leads to."""
    state: str
    links: bytes


def of_watch(connection: Connection, watch_id: int) -> dict[str, SitePage]:
    query = select(*(site_pages.c[name] for name in SitePage.__struct_fields__))
    query = query.where(site_pages.c.watch_id == watch_id).order_by(site_pages.c.depth.nulls_last(), site_pages.c.url)
    return {row.url: SitePage(*row) for row in connection.execute(query)}


def replace(connection: Connection, watch_id: int, pages: Sequence[SitePage], gone: Sequence[str]) -> None:
    urls = [*gone, *(page.url for page in pages)]
    for start in range(0, len(urls), _CHUNK):
        chunk = site_pages.c.url.in_(urls[start : start + _CHUNK])
        connection.execute(delete(site_pages).where(site_pages.c.watch_id == watch_id, chunk))
    if pages:
        connection.execute(
            insert(site_pages), [{"watch_id": watch_id, **msgspec.structs.asdict(page)} for page in pages]
        )
