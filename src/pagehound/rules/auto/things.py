"""What JSON-LD and microdata describe, in one shape."""

import html
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document, Element

from pagehound.page.text import collapse, text_of

_DEEPEST = 12
_LONGEST_TEXT = 2000


class Thing:
    """A schema.org item. Types and property names are in lower case, with no prefix."""

    def __init__(self, types: list[str], owner: Thing | None, role: str) -> None:
        self.types = {last_word(name) for name in types}
        self.owner = owner
        self.role = role
        """The owner's property that holds it."""
        self.values: dict[str, list[Thing | Element | str | float]] = {}

    def things(self, *names: str) -> list[Thing]:
        return [value for name in names for value in self.values.get(name, ()) if isinstance(value, Thing)]

    def texts(self, *names: str) -> Iterator[str]:
        for name in names:
            for value in self.values.get(name, ()):
                if not isinstance(value, Thing) and (text := as_text(value)):
                    yield text

    def text(self, *names: str) -> str | None:
        return next(self.texts(*names), None)

    def is_under(self, roles: frozenset[str]) -> bool:
        thing: Thing | None = self
        while thing and thing.role not in roles:
            thing = thing.owner
        return thing is not None


def last_word(name: str) -> str:
    """`instock` for `https://schema.org/InStock`."""
    return name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()


def as_text(value: Element | str | float) -> str:
    if isinstance(value, Element):
        written = value.attr("content") or value.attr("datetime") or value.attr("value")
        written = written or (value.attr("href") if value.tag == "link" else None)
        return collapse(written or (text_of(value) if len(value.text) <= _LONGEST_TEXT else ""))
    if isinstance(value, str):  # sites often escape JSON strings as if they were HTML
        return collapse(html.unescape(re.sub(r"&#\d{9,};?", "", value)))
    return str(value)


def json_ld_things(blocks: list[Any]) -> list[Thing]:
    things: list[Thing] = []
    _read_json(blocks, None, "", things, 0)
    described = {thing.text("@id"): thing for thing in things if len(thing.values) > 1 and thing.text("@id")}
    for thing in things:
        for values in thing.values.values():
            for index, value in enumerate(values):
                if isinstance(value, Thing) and len(value.values) == 1:
                    values[index] = described.get(value.text("@id"), value)
    return things


def _read_json(value: Any, owner: Thing | None, role: str, things: list[Thing], depth: int) -> None:
    if depth > _DEEPEST or value is None or isinstance(value, bool):
        return
    if isinstance(value, list):
        for item in value:
            _read_json(item, owner, role, things, depth + 1)
        return
    if isinstance(value, dict) and "@value" in value:
        _read_json(value["@value"], owner, role, things, depth + 1)
        return
    if isinstance(value, dict):
        types = value.get("@type")
        thing = Thing([str(name) for name in (types if isinstance(types, list) else [types]) if name], owner, role)
        things.append(thing)
        for name, item in value.items():
            if name not in ("@type", "@context"):
                _read_json(item, thing, last_word(name), things, depth + 1)
        value = thing
    if owner:
        owner.values.setdefault(role, []).append(value)


def microdata_things(tree: Document) -> list[Thing]:
    """The items of a page. The first has no type, and holds the properties that are in no item."""
    loose = Thing([], None, "")
    things: dict[Element | None, Thing] = {None: loose}
    for element in tree.select("[itemscope],[itemtype],[itemprop]"):
        parent = element.parent
        scope = parent.closest("[itemscope],[itemtype]") if isinstance(parent, Element) else None
        owner = things.get(scope, loose)
        names = [last_word(name) for name in (element.attr("itemprop") or "").split()]
        value: Thing | Element = element
        if element.matches("[itemscope],[itemtype]"):
            types = (element.attr("itemtype") or "").split()
            value = things[element] = Thing(types, owner, names[0] if names else "")
        for name in names:
            owner.values.setdefault(name, []).append(value)
    return list(things.values())
