"""The kinds of job in the queue."""

CHECKS = "checks"
SUSPECTS = "suspects"
"""Checks over which workers have died. A worker has one such job at a time."""
CRAWL = "crawl"
PAGES = "pages"
ANSWERS = "answers for "
"""Followed by the claimant that waits for them."""
RENDERED = "rendered "


def needing(kind: str, browser: bool) -> str:
    return RENDERED * browser + kind


def within_reach(kind: str, browser: bool) -> list[str]:
    return [kind, RENDERED + kind] if browser else [kind]
