"""The functions that need no store."""

import os
from collections.abc import AsyncIterator, Generator, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any
lazy import asyncio
lazy from concurrent.futures import ThreadPoolExecutor
lazy from tempfile import TemporaryDirectory

from pagehound.config.typed import read
from pagehound.fetch.options import FetchOptions
from pagehound.page import Page
from pagehound.pipeline.extract import Extraction, extract_all
from pagehound.pipeline.sources import Source
from pagehound.record import Record
from pagehound.rules.template import Rules, Template
lazy from pagehound.crawler.settings import course_of
lazy from pagehound.hound import Hound
lazy from pagehound.pipeline.extract import load_page
lazy from pagehound.pipeline.pool import Pool
lazy from pagehound.suggest.template import template_for


def extract(
    sources: Source | Iterable[Source],
    template: Rules | None = None,
    *,
    now: datetime | None = None,
    base_url: str | None = None,
    workers: int | None = None,
    **fetching: Any,
) -> Iterator[Record]:
    """A record for each URL, file, page of a folder or `Page`, in order. A failure is its record's `error`."""
    extraction = Extraction(Template.of(template), read(fetching, FetchOptions), now, base_url)
    return extract_all([sources] if isinstance(sources, str | os.PathLike | Page) else sources, extraction, workers)


def aextract(
    sources: Source | Iterable[Source], template: Rules | None = None, **options: Any
) -> AsyncIterator[Record]:
    return in_thread(extract(sources, template, **options))


def crawl(
    url: str | Iterable[str],
    template: Rules | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    name: str | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Iterator[Record]:
    """A record for each page of a site, or each URL of a list. The crawl is kept only if a `store` is given."""
    start, rules = url if isinstance(url, str) else list(url), Template.of(template)
    course_of(start, settings)  # a mistake is told now, not at the first record

    def records() -> Iterator[Record]:
        with TemporaryDirectory(prefix="pagehound-") as folder, Pool(workers) as pool:
            pool.warm_up("pagehound.crawler.work")
            with open(store or f"{folder}/crawl.db") as hound:
                keep = bool(store)
                yield from hound.crawls.start(start, rules, name=name, keep_pages=keep, pool=pool, **settings)

    return records()


def acrawl(url: str | Iterable[str], template: Rules | None = None, **options: Any) -> AsyncIterator[Record]:
    return in_thread(crawl(url, template, **options))


def suggest_template(
    source: Source,
    examples: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    *,
    counter: Iterable[tuple[str, str]] = (),
    groups: bool = False,
    **fetching: Any,
) -> Template:
    """A template that extracts the examples' values, or with `groups` the page's repeating records."""
    pairs = list(examples.items() if isinstance(examples, Mapping) else examples)
    return template_for(load_page(source, read(fetching, FetchOptions)), pairs, list(counter), groups)


def open(store: str | os.PathLike[str] | None = None) -> Hound:
    """The store at this path, else at `$PAGEHOUND_STORE`, else in the user's data folder."""
    return Hound(store)


async def in_thread[T](items: Iterator[T]) -> AsyncIterator[T]:
    """Advance a blocking iterator without blocking the event loop."""
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    try:
        while (item := await loop.run_in_executor(thread, next, items, None)) is not None:
            yield item
    finally:
        if isinstance(items, Generator):
            thread.submit(items.close)
        thread.shutdown(wait=False)
