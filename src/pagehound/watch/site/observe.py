"""The part of a site check that runs in a worker."""

from pagehound.crawler.links import LinkRule, Links, links_of
from pagehound.errors import PageError
from pagehound.fetch.messages import Response
from pagehound.pipeline.job import page_of
from pagehound.rules.scope import Progress
from pagehound.watch.observe import Observation, Probe, body_digest, observe_page, unread


def observe_in_site(
    response: Response, probe: Probe, rule: LinkRule, progress: Progress
) -> tuple[Observation | PageError, Links | None]:
    """The links are None if the stored ones still hold. A blank page fails, but its links count: it may be frames."""
    if response.skipped or (response.status == 304 and probe.body):
        return unread(response, probe), None
    page = page_of(response)
    if body_digest(page) == probe.body:
        return unread(response, probe), None
    links = links_of(page, rule, progress)
    try:
        return observe_page(page, response, probe, progress), links
    except PageError as error:
        return error, links if error.kind == "blank" and not probe.has_text else None
