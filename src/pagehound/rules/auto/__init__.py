"""The `auto:` fields: values that are found with no selector, and are null when unsure."""

from typing import Literal

from pagehound.page import Page
from pagehound.record import Value
from pagehound.rules.auto.subject import Subject
lazy from pagehound.rules.auto.author import author_of
lazy from pagehound.rules.auto.availability import availability_of
lazy from pagehound.rules.auto.currency import currency_of
lazy from pagehound.rules.auto.price import price_of
lazy from pagehound.rules.auto.published import published_of
lazy from pagehound.rules.auto.title import title_of

__all__ = ["auto_value"]


def auto_value(
    page: Page,
    what: Literal["price", "currency", "availability", "title", "author", "published"],
    *,
    remove: str = "",
    noscript: bool = False,
) -> Value:
    """What an HTML page says of the one product or article that it is about."""
    if page.kind != "html":
        return None
    subject = Subject(page, page.tree(noscript=noscript, remove=remove), noscript)
    if what in ("title", "author", "published"):
        return {"title": title_of, "author": author_of, "published": published_of}[what](subject)
    return {"price": price_of, "currency": currency_of, "availability": availability_of}[what](subject)
