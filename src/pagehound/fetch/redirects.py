"""Where a redirect leads, and whether it is followed."""

from msgspec.structs import replace

from pagehound.errors import PageError
from pagehound.fetch.messages import Again, Request, Response
from pagehound.fetch.target import parse_target
from pagehound.page.urls import resolve

STATUSES = frozenset({301, 302, 303, 307, 308})


def destination(url: str, location: str) -> str:
    """The absolute URL of a Location header. As in a browser, it inherits a fragment if it has none."""
    found = resolve(location, url)
    if found is None:
        raise PageError("redirect", "the site redirects to a malformed URL; the fault is the site's")
    return found if "#" in found else found + "".join(url.partition("#")[1:])


def follow(request: Request, response: Response, location: str) -> Again:
    target, chain = parse_target(location), (*request.redirects, response.url)
    if target is None:
        scheme = location.partition(":")[0]
        raise PageError("redirect", f"the site redirects to a {scheme}: URL; only http and https are fetched")
    # A second visit is no loop yet: sites set a cookie and send the browser back.
    if chain.count(target.url) > 1:
        raise PageError("redirect", f"the site redirects in a loop at {target.shown}; it may want a login or cookies")
    if len(chain) > request.options.max_redirects:
        raise PageError(
            "redirect",
            f"more than {request.options.max_redirects} redirects, the last to {target.shown}; "
            "use the final URL, or raise `max_redirects`",
        )
    status, method = response.status, request.method
    as_get = (status == 303 and method != "HEAD") or (status in (301, 302) and method == "POST")
    return Again(
        replace(
            request,
            url=location,
            origin=request.origin or request.url,
            from_public=request.from_public or response.public,
            session=response.session,
            redirects=chain,
            spent=response.elapsed,
            as_get=request.as_get or as_get,
        )
    )
