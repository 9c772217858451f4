"""What another tool compares of a page, as a template and `ignore` rules.

Whatever cannot be expressed is left out in a way that makes the watch see more, never less.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from pagehound.importers import selectors
from pagehound.importers.draft import Draft, Unfit
from pagehound.importers.selectors import Selector

SEES_MORE = "the watch may report more than before"
_BEYOND_TEXT = re.compile(r"/\s*@|attribute::|::attr|comment\(|\b(script|style|meta|link|head|title|noscript)\b")


@dataclass(slots=True)
class Sieve:
    draft: Draft
    source: bool = False
    """HTML is compared, in place of visible text."""
    selection: list[Selector] = field(default_factory=list)
    removed: list[tuple[str, Selector]] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    regexes: list[str] = field(default_factory=list)
    presets: list[str] = field(default_factory=list)
    by_lines: bool = False
    """A rule hides or picks lines."""
    widened: bool = False
    """More is watched than the other tool selected, so its rules about the text no longer apply."""
    tests: list[str] = field(default_factory=list)
    """Conditions on the field `text` that must hold, besides a change, for an alert."""

    @property
    def is_json(self) -> bool:
        return any(selector.kind == "json" for selector in self.selection)

    def select(self, what: str, given: list[Selector]) -> None:
        """Watch what any of the selectors matches, or the whole page if one of them is of no use."""
        usable = []
        for selector in given:
            try:
                usable.append(selectors.checked(selector))
            except Unfit as reason:
                self.widen(f"{what} {selector.expression}", str(reason), source=sees_beyond_text(selector))
        if not self.widened:
            self.selection = selectors.joined(usable)

    def widen(self, what: str, why: str, *, source: bool) -> None:
        self.widened, self.source = True, self.source or source
        scope = "selection" if self.selection else "page"
        self.draft.omit(what, f"{why}; the whole {scope}'s {'source' if self.source else 'text'} is watched instead")

    def lose(self, what: str, why: str) -> None:
        self.draft.omit(what, f"{why}; {SEES_MORE}")

    def check_lines(self, *, picking: bool) -> None:
        """Raise Unfit unless a rule that hides lines, or one that picks them, can follow those so far."""
        if self.widened:
            raise Unfit("it applies to a selection that did not come over")
        if picking and self.is_json:
            raise Unfit("a JSON value has no lines")

    def removable(self) -> list[str]:
        """Pagehound removes before it selects, and a page's source is never changed."""
        kept = []
        for what, selector in self.removed:
            try:
                if self.source and not self.selection:
                    raise Unfit("elements cannot be removed from a page's source")
                kept.append(selectors.as_css(selector))
            except Unfit as reason:
                self.lose(f"{what} {selector.expression}", str(reason))
        return kept

    def finish(self) -> None:
        template: dict[str, Any] = {}
        if fields := self._fields():
            template["fields"] = fields
        elif self.tests or self.phrases or self.regexes:
            template["changes"] = "text"  # with no rules, a feed would give rows in place of text
        if removed := self.removable():
            template["remove"] = list(dict.fromkeys(removed))
        ignore = {"text": self.phrases, "regex": self.regexes, "presets": self.presets}
        self.draft.set(template=template, ignore={key: rules for key, rules in ignore.items() if rules})
        if self.tests:  # on their own, they might hold at the first check
            changed = " or ".join(f"changed({name})" for name in fields or ["text"])
            self.draft.set(when=" and ".join([f"({changed})" if len(fields) > 1 else changed, *self.tests]))

    def _fields(self) -> dict[str, dict[str, Any]]:
        if not self.selection:
            return {"text": {"regex": "(?s).+"}} if self.source else {}
        rules = map(self._rule, self.selection)
        return {f"text{number}" if number > 1 else "text": rule for number, rule in enumerate(rules, 1)}

    def _rule(self, selector: Selector) -> dict[str, str]:
        """A match's text is one line, so a rule that hides a line would otherwise hide the whole match."""
        if selector.kind == "json":
            return {"json": selector.expression}
        if self.source:
            return {selector.kind: selector.expression, "keep": "html"}
        return {selector.kind: selector.expression} | ({"keep": "lines"} if self.by_lines else {})


def sees_beyond_text(selector: Selector) -> bool:
    return selector.kind == "json" or bool(_BEYOND_TEXT.search(selector.expression))
