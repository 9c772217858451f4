"""Where a rule looks: a whole page, or one row of a group."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from turbohtml import Document, Element, Node

from pagehound.page import Page
from pagehound.page.text import collapse
from pagehound.record import Problem
from pagehound.rules.macros import Times
from pagehound.rules.spec import TemplateSpec

Progress = Callable[[str | None, float], None]
"""Told each rule's name and time limit as it starts, and None while the page itself is being read."""


@dataclass
class Reading:
    """One run of a template over one page."""

    page: Page
    spec: TemplateSpec
    times: Times
    progress: Progress | None
    problems: list[Problem] = field(default_factory=list)
    rule: str = ""
    deadline: float = 0.0
    message_times: Times | None = None
    """None while a rule is read for its identity, which no clock may touch."""

    def start(self, rule: str) -> None:
        self.rule = rule
        self.deadline = time.monotonic() + self.spec.rule_timeout
        if self.progress:
            self.progress(rule, self.spec.rule_timeout)

    def _off_the_clock(self, view: Callable[..., Any]) -> Any:
        if self.progress:
            self.progress(None, 0)
        result = view(noscript=self.spec.noscript, remove=", ".join(self.spec.remove))
        self.start(self.rule)
        return result

    @cached_property
    def tree(self) -> Document:
        tree: Document = self._off_the_clock(self.page.tree)
        return tree

    @cached_property
    def text(self) -> str:
        text: str = self._off_the_clock(self.page.text)
        return text

    @cached_property
    def flat_text(self) -> str:
        return self.text.replace("\n", " ")

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.001)


class Scope:
    """The whole page, as each kind of rule sees it."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    @property
    def node(self) -> Node:
        return self.reading.tree

    @property
    def html(self) -> str:
        return self.reading.page.source


class RowScope(Scope):
    """One occurrence of a group: an element, a JSON value, or a pattern's parameters."""

    def __init__(self, reading: Reading, item: Any) -> None:
        self.reading = reading
        self.item = item

    @property
    def node(self) -> Node:
        node: Node = self.item
        return node

    @property
    def html(self) -> str:
        return self.item.html if isinstance(self.item, Element) else str(self.item)


class Finder(Protocol):
    """Finds a rule's matches, in document order. It may give more than `limit`."""

    def find(self, scope: Scope, limit: int | None) -> list[Any]: ...

    def explain(self, scope: Scope) -> str:
        """How far the rule got, when it found nothing."""


def first_failing_step(steps: Iterator[str] | list[str], count: Callable[[str], int]) -> str:
    """Explain a miss from ever longer beginnings of a selector."""
    last, matches = "", 0
    for step in steps:
        if not (found := count(step)):
            if not last:
                return f"nothing matches `{collapse(step)}`"
            rest = collapse(step.removeprefix(last))
            return (
                f"`{collapse(last)}` has {matches} match{'es' * (matches > 1)}, but the next step, `{rest}`, has none"
            )
        last, matches = step, found
    return f"`{collapse(last)}` has no value here"
