"""The built-in checks and columns of a crawl, by name."""

from enum import IntFlag, auto

SLOW_SECONDS = 2
HEAVY_BYTES = 2_000_000


class Check(IntFlag):
    """The values are in the store: add new ones at the end."""

    broken = auto()
    redirect = auto()
    redirect_chain = auto()
    redirect_loop = auto()
    missing_title = auto()
    duplicate_title = auto()
    missing_description = auto()
    duplicate_description = auto()
    missing_h1 = auto()
    duplicate_h1 = auto()
    multiple_h1 = auto()
    duplicate_content = auto()
    noindex = auto()
    canonical_elsewhere = auto()
    bad_canonical = auto()
    missing_alt = auto()
    mixed_content = auto()
    slow = auto()
    heavy = auto()
    orphan = auto()


CHECKS = {
    "broken": "The URL failed, or answered with a status of 400 or more",
    "redirect": "The URL redirects",
    "redirect_chain": "It takes two or more redirects to reach a page",
    "redirect_loop": "The redirects lead in a circle",
    "missing_title": "The page has no title",
    "duplicate_title": "Another page has the same title",
    "missing_description": "The page has no meta description",
    "duplicate_description": "Another page has the same meta description",
    "missing_h1": "The page has no h1",
    "duplicate_h1": "Another page has the same first h1",
    "multiple_h1": "The page has more than one h1",
    "duplicate_content": "Another page has the same text",
    "noindex": "A meta tag or header keeps the page out of search engines",
    "canonical_elsewhere": "The page names another URL as canonical",
    "bad_canonical": "Its canonical links disagree, are invalid, or lead to a URL that cannot be indexed",
    "missing_alt": "An image has no alt attribute",
    "mixed_content": "An https page loads something over http",
    "slow": f"The answer took more than {SLOW_SECONDS} s",
    "heavy": f"The page is larger than {HEAVY_BYTES // 1_000_000} MB",
    "orphan": "A sitemap names the page, and no page links to it",
}
PAGE_COLUMNS = ("depth", "content_type", "size", "seconds", "title", "description", "h1", "canonical", "redirects")
"""Known as soon as a page is fetched."""
SITE_COLUMNS = ("inlinks", "linked_from", "checks")
"""Known once the crawl has ended or stopped."""
