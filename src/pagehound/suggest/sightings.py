"""The places in a tree where a typed value shows."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element

from pagehound.page.text import text_of
from pagehound.rules.spec import Conversion
from pagehound.suggest.naming import classes_of, words_of
from pagehound.suggest.texts import MOST_CHUNKS, TextIndex, chunks_of, fold
from pagehound.suggest.typed_value import SIGN, TypedValue

PARTIAL = 6.0
"""The least cost of a text that only holds the value."""

_MOST = 200
_LINKS = ("href", "src", "data-src", "poster", "action", "data-href", "data-url", "data-original")
_ATTRIBUTE_COSTS = {"content": 2.0, "datetime": 0.0, "href": 0.0, "src": 0.0}
_ASIDE = "nav, aside, footer, del, s, strike, option, [class*=crumb i], [class*=related i], [class*=recommend i]"


class Sighting(NamedTuple):
    element: Element
    attr: str | None
    conversion: Conversion | None
    cost: float
    """How unlikely it is that the user meant this place."""
    whole: bool = True
    """False if the element's text holds more than the value."""


class Lookout:
    def __init__(self, tree: Document, noscript: bool) -> None:
        self.tree = tree
        self.noscript = noscript
        self.index = TextIndex(tree)

    def text_of(self, element: Element) -> str:
        return text_of(element, noscript=self.noscript)

    def sightings(self, value: TypedValue) -> list[Sighting]:
        """Likeliest first. A text that only holds the value counts if no visible text is just the value."""
        found = list(self._whole_texts(value))
        if not found or value.is_date:
            found += self._partial_texts(value)
        found = found or list(self._near_texts(value))
        found += islice(self._in_attributes(value), _MOST)
        weighed = (one._replace(cost=one.cost + _place_cost(one.element, value.name)) for one in found)
        return sorted(weighed, key=lambda sighting: sighting.cost)

    def _whole_texts(self, value: TypedValue) -> Iterator[Sighting]:
        seen: set[Element] = set()
        for holder in islice(self._holders(value), 10 * _MOST):
            for element in self._with_sign(holder) if value.number is not None else [holder]:
                if element in seen or self.index.length(element) > len(value.squashed) + 80:
                    continue
                seen.add(element)
                if match := value.match(self.text_of(element)):
                    yield Sighting(element, None, match.conversion, match.cost + 3 * self._lacks_cents(element, value))
        title = self.tree.select_one("head > title")
        if title and value.match(title.text):
            yield Sighting(title, None, None, 3)

    def _holders(self, value: TypedValue) -> Iterator[Element]:
        yield from self.index.holders(value.text)
        if value.number is not None:
            digits = r"[.,']?".join(str(int(abs(value.number))))
            yield from self._pattern_holders(digits)
        elif value.is_date:  # reading dates is slow, so only texts with the day and the year are tried
            year, day = value.text[:4], int(value.text[8:10])
            yield from islice(
                self._pattern_holders(rf"{day}\D.{{0,16}}?{year[2:]}|{day},?{year}|{year}\D.{{1,4}}{day}"), 30
            )

    def _pattern_holders(self, pattern: str) -> Iterator[Element]:
        return filter(None, (self.index.holder(*found.span()) for found in re.finditer(pattern, self.index.text)))

    def _with_sign(self, element: Element) -> Iterator[Element]:
        """The element, then the ancestors that add no more than cents and a currency."""
        yield element
        length = self.index.length(element)
        for ancestor in islice(element.ancestors, 3):
            if isinstance(ancestor, Element) and length < self.index.length(ancestor) <= length + 8:
                yield ancestor

    def _lacks_cents(self, element: Element, value: TypedValue) -> bool:
        """Whether it is the whole part of a price. `19` is all of this one, but the next may have cents beside it."""
        start, end = self.index.spans[element]
        bare = re.fullmatch(r"\d+(?:[.,']\d{3})*[.,]?", self.index.text[start:end])
        fuller = list(self._with_sign(element))[1:] if bare else []
        return any(value.is_money or re.search(SIGN, one.text) for one in fuller)

    def _partial_texts(self, value: TypedValue) -> Iterator[Sighting]:
        words = r"\s*".join(map(re.escape, value.squashed[:40]))
        is_passage = value.text.count(" ") >= 4 and not value.text[-1].isdigit()  # it may break off within a word
        ending = "" if is_passage or len(value.squashed) > 40 else r"(?![.,]?\d|[a-z])"
        alone = re.compile(rf"(?<![a-z\d])(?<!\d[.,]){words}{ending}")
        for element in islice(self.index.holders(value.text), _MOST):
            share = len(value.squashed) / self.index.length(element)
            if len(value.squashed) > 40 or alone.search(fold(self.text_of(element))):
                yield Sighting(element, None, None, PARTIAL + 3 * (1 - share), whole=False)
        title = self.tree.select_one("head > title")
        if title and alone.search(fold(title.text)):
            yield Sighting(title, None, None, PARTIAL + 4, whole=False)

    def _near_texts(self, value: TypedValue) -> Iterator[Sighting]:
        chunks = chunks_of(value.squashed)
        votes: Counter[Element] = Counter()
        for chunk in chunks:
            holders = islice(self.index.holders(chunk), 10)
            votes.update({one for holder in holders for one in (holder, *holder.ancestors) if isinstance(one, Element)})
        fitting = [element for element in votes if self.index.length(element) <= 3 * len(value.squashed) + 200]
        best = max(fitting, key=lambda element: (votes[element], -self.index.length(element)), default=None)
        if best and votes[best] >= MOST_CHUNKS * len(chunks):
            yield Sighting(best, None, None, PARTIAL + 3, whole=False)

    @cached_property
    def _attributes(self) -> list[tuple[Element, str, str]]:
        skipped = ("class", "style", "d", "width", "height", "tabindex", "colspan", "rowspan", "srcset")
        elements = self.tree.iter_elements()
        return [(one, name, one.attr(name) or "") for one in elements for name in one.attrs if name not in skipped]

    def _in_attributes(self, value: TypedValue) -> Iterator[Sighting]:
        if value.number is not None:
            clue = str(int(abs(value.number)))[-3:]
        else:
            parts = re.findall(r"[a-z\d]+", value.text.lower()[:10] if value.is_date else value.text.lower())
            clue = parts[-1] if "://" in value.text else max(parts, key=len, default="")
        for element, name, raw in self._attributes:
            is_link = name in _LINKS or (name == "content" and "://" in raw[:9])
            if clue not in raw.lower() or (
                value.number is not None and re.search("[a-z]{2}", raw) and raw != value.text
            ):
                continue
            if match := value.match(raw, is_link=is_link):
                yield Sighting(element, name, match.conversion, match.cost + _ATTRIBUTE_COSTS.get(name, 4))


def _place_cost(element: Element, name: str) -> float:
    """Less where the page calls the place what the user does, and more beside the page's main content."""
    nearby = (one for one in (element, *islice(element.ancestors, 2)) if isinstance(one, Element))
    names = (
        word
        for one in nearby
        for text in (*classes_of(one), *(one.attr(key) or "" for key in ("id", "itemprop", "property", "name")))
        for word in words_of(text)
    )
    unnamed = set(words_of(name)).isdisjoint(names) and not element.closest("h1")
    return unnamed + 4 * bool(element.closest(_ASIDE) and not element.closest("h1"))
