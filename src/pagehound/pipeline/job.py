"""The unit of work that a worker process does."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from pagehound.errors import PageError
from pagehound.fetch.messages import Request, Response, status_error
lazy from pagehound.page import Page


class Job(Struct):
    """Fetch `request`, if there is one, and call `work(response, *arguments, progress)` with the answer.

    With no request the call is `work(*arguments, progress)`. `work` is a module's function, and all of the job
    must pickle. The job's result is what `work` returns, or the PageError that stopped it.
    """

    work: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    request: Request | None = None
    patient: bool = False
    """Wait for a host that asks for a pause longer than the page's time limit, instead of failing."""


def page_of(response: Response) -> Page:
    """The page in a response, unless the response is an HTTP error."""
    if response.status >= 400:
        raise status_error(response)
    if response.status >= 300:
        raise PageError("http", f"HTTP {response.status}: the site sent no page and no place to go", response.status)
    return Page(response.body, response.url, response.content_type, response.status)
