"""A page's repeating records, such as table rows, product cards and posts, as the groups of a template."""

from pagehound.suggest.groups.around import group_around
from pagehound.suggest.groups.ranking import needs_noscript, suggest_groups

__all__ = ["group_around", "needs_noscript", "suggest_groups"]
