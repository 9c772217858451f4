"""URLs as a browser reads them."""

import ada_url


def resolve(href: str, base: str | None) -> str | None:
    """The absolute form of a link, or None if it has none."""
    try:
        return ada_url.join_url(base, href) if base and "://" in base else ada_url.normalize_url(href)
    except ValueError:
        return None
