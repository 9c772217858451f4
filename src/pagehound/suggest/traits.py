"""What each element of a page is like: its text, names, surroundings and place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from rapidfuzz import fuzz, process
from turbohtml import Element, Node

from pagehound.suggest.naming import classes_of, is_generated, words_of
from pagehound.suggest.texts import OPENING, TextIndex, squash

_AROUND = 24
_SHORTLIST = 14
_SAYS_NOTHING = frozenset(("class", "style", "width", "height", "tabindex", "target", "srcset", "d"))


@lru_cache(maxsize=8192)
def _name_tokens(name: str) -> tuple[str, ...]:
    """A name and its words, so that `price` is still partly there in `productPrice_x7Gh2`."""
    parts = (part for part in re.split(r"[\W_]+", name) if not is_generated(part))
    return (f".{name}", *(word for part in parts for word in words_of(part) if len(word) > 1))


def _names(element: Element) -> frozenset[str]:
    tokens: list[str] = []
    for name in classes_of(element):
        tokens += _name_tokens(name)
    for name in element.attrs:
        if name in _SAYS_NOTHING or name.startswith("on"):
            continue
        value = element.attr(name) or ""
        if name in ("href", "src"):  # the host, the version of the site and the query come and go
            tokens.append("/" + "/".join(re.split("[?#]", value)[0].strip("/").split("/")[-2:]))
        elif name in ("id", "itemprop", "name", "property") or (name.startswith("data-") and len(value) < 40):
            tokens += _name_tokens(value) if value else [f"[{name}"]
        else:
            tokens.append(f"[{name}={value[:60]}")
    return frozenset(tokens)


class Traits:
    """What one element is like. The costly parts are read only for the few that get compared."""

    def __init__(self, element: Element, survey: Survey) -> None:
        self.element = element
        self._survey = survey
        self.names = _names(element)
        text = survey.index.text
        start, end = survey.index.spans.get(element, (0, 0))
        self.length = end - start
        self.text = survey.index.opening(element)
        self.before = text[max(start - _AROUND, 0) : start]
        self.after = text[end : end + _AROUND] if element in survey.index.spans else ""
        if element.tag in ("title", "meta", "script"):
            self.text = squash((element.attr("content") or element.text)[:OPENING])
            self.length = len(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._survey.index.words(self.element))

    @cached_property
    def path(self) -> list[str]:
        """The steps down from the root, each a tag and its place among its like."""
        return self.element.xpath_path().replace("[1]", "").split("/")[self._survey.depth + 1 :]

    @cached_property
    def shape(self) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+(?:[.,]\d+)*", "0", self.text))

    @cached_property
    def above(self) -> frozenset[str]:
        return self._names_in(islice(self.element.ancestors, 3))

    @cached_property
    def below(self) -> frozenset[str]:
        return self._names_in(islice(self.element.iter_elements(), 30))

    @cached_property
    def beside(self) -> tuple[frozenset[str], ...]:
        sides = self.element.previous_siblings, self.element.next_siblings
        return tuple(self._names_in(islice((one for one in side if isinstance(one, Element)), 1)) for side in sides)

    def _names_in(self, nodes: Iterable[Node]) -> frozenset[str]:
        known = self._survey.traits
        found = (known[node] for node in nodes if isinstance(node, Element) and node in known)
        return frozenset(name for traits in found for name in (*traits.names, f"<{traits.element.tag}"))


class Survey:
    """The traits of every element below a root."""

    def __init__(self, root: Node) -> None:
        self.index = TextIndex(root)
        self.words = frozenset(self.index.words())
        self.depth = sum(1 for _ in root.ancestors)
        self.traits = {element: Traits(element, self) for element in root.iter_elements()}
        self._all = every = list(self.traits.values())
        self.counts = Counter(name for traits in every for name in traits.names)
        self.counts.update(f"<{element.tag}" for element in self.traits)
        self._views = list(zip(*map(_views_of, every), strict=True))

    def wrapped_in(self, outer: Traits) -> Iterator[Traits]:
        """The elements that hold all of its text, from the outside in."""
        while outer.length:
            children = (self.traits[node] for node in outer.element.children if isinstance(node, Element))
            if (inner := next((child for child in children if child.length == outer.length), None)) is None:
                return
            yield (outer := inner)

    def shortlist(self, wanted: Traits) -> Iterator[Traits]:
        """The elements that are nearest in any one view. Only these are compared in full."""
        places: set[int] = set()
        for view, choices in zip(_views_of(wanted), self._views, strict=False):
            if view:
                nearest = process.extract(view, choices, scorer=fuzz.ratio, limit=_SHORTLIST)
                places.update(place for _, _, place in nearest)
        if wanted.length > OPENING:  # a long text may start anew
            gaps = ((abs(traits.length - wanted.length), place) for place, traits in enumerate(self._all))
            places.update(place for _, place in sorted(gaps)[:_SHORTLIST])
        return (self._all[place] for place in sorted(places))


def _views_of(traits: Traits) -> tuple[str, ...]:
    names = " ".join([traits.element.tag, *sorted(traits.names)])[:120]
    text = traits.text[:60]
    return text, names, f"{traits.before}|{text[:12]}|{traits.after}", f"{traits.before}|{text[:12]}"
