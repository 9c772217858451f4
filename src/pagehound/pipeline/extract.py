"""Run one template over any number of sources."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice

from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch.messages import Request, Response
from pagehound.fetch.options import FetchOptions
from pagehound.page import Page
from pagehound.pipeline.job import Job, page_of
from pagehound.pipeline.sources import Source, expand_folders, is_url, read_file
from pagehound.record import Record
from pagehound.rules.scope import Progress
from pagehound.rules.template import Template
lazy from pagehound.fetch.target import parse_target
lazy from pagehound.pipeline.pool import Pool

_SMALL_BYTES = 2_000_000


class Extraction(Struct, frozen=True):
    template: Template
    options: FetchOptions
    now: datetime | None = None
    base_url: str | None = None
    """Where the files among the sources came from, for their relative links."""
    explain: bool = True


def extract_all(sources: Iterable[Source], extraction: Extraction, workers: int | None = None) -> Iterator[Record]:
    """A record for each source, in the order given."""
    sources = expand_folders(sources)
    head = list(islice(sources, 2))
    if len(head) == 1 and _is_safe_here(head[0], extraction.template):
        job = _job(head[0], extraction)
        try:
            yield job.work(*job.arguments, None)
        except PageError as error:
            yield extraction.template.failed(_name(head[0]), error)
        return
    with Pool(workers) as pool:
        for name, result in pool.map((_name(source), _job(source, extraction)) for source in chain(head, sources)):
            yield extraction.template.failed(name, result) if isinstance(result, PageError) else result


def load_page(source: Source, options: FetchOptions, base_url: str | None = None) -> Page:
    """One source's page. Raises PageError."""
    if isinstance(source, Page):
        return source
    if not is_url(source):
        return read_file(os.fspath(source), options.max_bytes, base_url)
    with Pool(1) as pool:
        ((_, result),) = pool.map([(None, Job(_page_only, request=Request(str(source).strip(), options)))])
    if isinstance(result, PageError):
        raise result
    page: Page = result
    return page


def _is_safe_here(source: Source, template: Template) -> bool:
    """A worker takes longer to start than one small page takes, unless a rule could run away unstoppably."""
    if is_url(source) or any(sign in template.json for sign in ('"xpath":', '"json":', ":has(", "~")):
        return False
    try:
        return (len(source.body) if isinstance(source, Page) else os.stat(source).st_size) < _SMALL_BYTES  # noqa: PTH116
    except OSError, ValueError:
        return True


def _name(source: Source) -> str | None:
    if isinstance(source, Page):
        return source.url
    if is_url(source):
        target = parse_target(str(source))
        return target.url if target else str(source).strip()
    return os.fspath(source)


def _job(source: Source, extraction: Extraction) -> Job:
    if is_url(source):
        return Job(_from_response, (_name(source), extraction), Request(str(source).strip(), extraction.options))
    if not isinstance(source, Page):
        name = os.fspath(source)
        if name.startswith(("/dev/", "/proc/")):  # a worker does not have this process's pipes
            with suppress(PageError):
                source = read_file(name, extraction.options.max_bytes)
        if not isinstance(source, Page):
            return Job(_from_file, (name, extraction))
    return Job(_from_page, (Page(source.body, source.url, source.content_type, source.status), extraction))


def _from_response(response: Response, name: str, extraction: Extraction, progress: Progress) -> Record:
    record = _from_page(page_of(response), extraction, progress)
    if record.url != name:
        record.url, record.extra = name, {"final_url": response.url}
    return record


def _from_file(name: str, extraction: Extraction, progress: Progress | None) -> Record:
    record = _from_page(read_file(name, extraction.options.max_bytes, extraction.base_url), extraction, progress)
    record.url = name
    return record


def _from_page(page: Page, extraction: Extraction, progress: Progress | None) -> Record:
    return extraction.template.extract(page, now=extraction.now, explain=extraction.explain, progress=progress)


def _page_only(response: Response, progress: Progress) -> Page:
    return page_of(response)
