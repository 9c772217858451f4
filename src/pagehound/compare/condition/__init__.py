"""The language of `when` and `--where`. It reads values and compares them, and cannot run code."""

from collections.abc import Sequence

from pagehound.compare.condition.evaluate import holds
from pagehound.compare.condition.parser import Parser
from pagehound.compare.condition.scope import Scope
from pagehound.record import Change, Layout, Record

__all__ = ["Condition"]


class Condition:
    """A condition whose names are all in `layout`. Only a watch's may ask about the previous check."""

    def __init__(self, source: str, layout: Layout, *, watch: bool) -> None:
        self.source = source
        self.tree = Parser(source, layout, watch).parse()

    def holds(self, new: Record, old: Record | None = None, changes: Sequence[Change] = ()) -> bool:
        """Raises PageError if a regular expression overruns its time."""
        return holds(self.tree, Scope(new, old, changes))
