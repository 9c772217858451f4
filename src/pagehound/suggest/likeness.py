"""Which element of a changed page is the one that an old page had."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from rapidfuzz import fuzz, process
from turbohtml import Element, Node

from pagehound.suggest.naming import classes_of, is_generated, words_of
from pagehound.suggest.texts import OPENING, TextIndex, squash

_SAME = 0.38
"""The least likeness, from 0 to 1, of two versions of one element."""

_CLEARLY = 0.1
_AROUND = 24
_SHORTLIST = 14
_RIVALS = 6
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


class _Traits:
    """What one element is like. The costly parts are read only for the few that get compared."""

    def __init__(self, element: Element, survey: "_Survey") -> None:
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
        self.place = start / (len(text) or 1)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._survey.index.words(self.element))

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


class _Survey:
    """The traits of every element below a root."""

    def __init__(self, root: Node) -> None:
        self.index = TextIndex(root)
        self.traits = {element: _Traits(element, self) for element in root.iter_elements()}
        self._all = every = list(self.traits.values())
        self.counts = Counter(name for traits in every for name in traits.names)
        self.counts.update(f"<{element.tag}" for element in self.traits)
        self._views = list(zip(*map(_views_of, every), strict=True))

    def shortlist(self, wanted: _Traits) -> Iterator[_Traits]:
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


def _views_of(traits: _Traits) -> tuple[str, ...]:
    names = " ".join([traits.element.tag, *sorted(traits.names)])[:120]
    text = traits.text[:60]
    return text, names, f"{traits.before}|{text[:12]}|{traits.after}", f"{traits.before}|{text[:12]}"


class Versions:
    """An old and a new version of a page, or of one row."""

    def __init__(self, old: Node, new: Node) -> None:
        self._old, self._new = _Survey(old), _Survey(new)
        counts = self._old.counts + self._new.counts
        kept = self._old.counts.keys() & self._new.counts.keys()
        self._rarity = {name: (1 if name in kept else 0.4) / math.log2(2 + n) for name, n in counts.items()}
        self._rankings: dict[tuple[_Traits, bool], list[tuple[float, _Traits]]] = {}
        self._overlaps: dict[tuple[frozenset[str], frozenset[str]], float] = {}
        classes = [name for name in self._old.counts if name[0] == "."]
        self._names_kept = sum(name in self._new.counts for name in classes) / (len(classes) or 1)

    @property
    def old_index(self) -> TextIndex:
        return self._old.index

    @property
    def new_index(self) -> TextIndex:
        return self._new.index

    def successor(
        self, element: Element, peers: Collection[Element], attr: str | None = None, varies: bool = False
    ) -> Element | None:
        """What the old element became. `peers` are all of its rule's matches, and `varies` says that they are
        items of a list, whose texts come and go.

        A lookalike that is still more like some other old element is that one's successor, not this one's.
        """
        wanted = self._old.traits[element]
        ranked = [pair for pair in self._ranked(wanted, varies) if _has_value(pair[1], wanted, attr)]
        for likeness, found in ranked[:_RIVALS]:
            if likeness < _SAME:
                break
            rivals = (one for one in self._old.shortlist(found) if not self._stands_for(one.element, peers))
            if not any(self._claims(rival, found, wanted, likeness, varies) for rival in rivals):
                return found.element
        return None

    def _ranked(self, old: _Traits, varies: bool) -> list[tuple[float, _Traits]]:
        if (old, varies) not in self._rankings:
            scored = ((self._likeness(old, new, varies), new) for new in self._new.shortlist(old))
            self._rankings[old, varies] = sorted(scored, key=lambda pair: -pair[0])
        return self._rankings[old, varies]

    def _claims(self, rival: _Traits, found: _Traits, wanted: _Traits, likeness: float, varies: bool) -> bool:
        """Whether the rival is more like what was found, and has no clearly better successor of its own."""
        claim = self._likeness(rival, found, varies)
        if claim <= likeness or _merges(found.text, wanted.text, rival.text):
            return False
        return all(other < claim + _CLEARLY for other, _ in self._ranked(rival, varies)[:1])

    def _stands_for(self, element: Element, peers: Collection[Element]) -> bool:
        """Whether the element is a peer, or wraps or is wrapped in one with nearly the same text."""
        length = self._old.index.length
        relatives = (*islice(element.ancestors, 6), *islice(element.iter_elements(), 12))
        return element in peers or any(
            isinstance(one, Element) and one in peers and abs(length(one) - length(element)) < length(element) / 10
            for one in relatives
        )

    def _likeness(self, old: _Traits, new: _Traits, varies: bool) -> float:
        if _is_figure(old) and not re.search(r"\d", new.text):
            return 0  # "Sold out" in the place of a price is no price
        if not old.length and not old.text and old.element.tag != new.element.tag and not old.names & new.names:
            return 0  # with no text, kind or name in common, only its place would speak for it
        naming = 0.4 + 0.6 * self._names_kept  # new names say little where the whole site got new ones
        evidence = [
            (3.0 if old.length or new.length else 0, _text_likeness(old, new, varies)),
            (2.8 * naming if old.names else 0.8, self._overlap(old.names, new.names)),
            (1.5 * naming if old.below else 0.3, self._overlap(old.below, new.below)),
            (1.2 * naming, self._overlap(old.above, new.above)),
            (0.8 * naming, sum(map(self._overlap, old.beside, new.beside)) / 2),
            (0.7, old.element.tag == new.element.tag),
            (1.2, _edge_likeness(old.before[::-1], new.before[::-1])),
            (0.8, _edge_likeness(old.after, new.after)),
            (0.4, max(0, 1 - 3 * abs(old.place - new.place))),
        ]
        return sum(weight * value for weight, value in evidence) / sum(weight for weight, _ in evidence)

    def _overlap(self, old: frozenset[str], new: frozenset[str]) -> float:
        """The share of names in common, where a rare name counts for more."""
        if not old or not new:
            return old == new
        if (old, new) not in self._overlaps:
            shared, in_old, in_new = (sum(map(self._rarity.__getitem__, names)) for names in (old & new, old, new))
            self._overlaps[old, new] = shared / math.sqrt(in_old * in_new)
        return self._overlaps[old, new]


def _has_value(new: _Traits, old: _Traits, attr: str | None) -> bool:
    """An element that is left empty would only hide that the value is gone."""
    return new.element.attr(attr) is not None if attr else bool(new.length or not old.length)


def _merges(text: str, one: str, other: str) -> bool:
    """`Log in / Sign up` is the successor of both links."""
    return bool(one and other) and one in text and other in text.replace(one, "")


def _is_figure(traits: _Traits) -> bool:
    return 0 < traits.length < 20 and 3 * sum(map(str.isdigit, traits.text)) >= traits.length


def _text_likeness(old: _Traits, new: _Traits, varies: bool) -> float:
    if not old.length or not new.length:
        return 0
    balance = min(old.length, new.length) / max(old.length, new.length)
    if balance < 0.2:
        return 0
    if old.length > OPENING:
        likeness = len(old.words & new.words) / math.sqrt(len(old.words) * len(new.words) or 1)
        likeness = max(likeness, _above_chance(old.text, new.text) * balance)
    elif old.text != new.text and _is_figure(old) and _is_figure(new):
        return 0.75 if sorted(old.shape) == sorted(new.shape) else 0.55
    else:
        likeness = _above_chance(old.text, new.text)
        likeness = max(likeness, 0.6 * (old.text in new.text or new.text in old.text))
    return max(likeness, 0.5 * math.sqrt(balance) * _above_chance(old.shape, new.shape) * varies)


def _edge_likeness(old: str, new: str) -> float:
    """Of the texts beside two elements, each read outward. The nearest word, often a label, counts most."""
    return max(_above_chance(old, new), 0.85 * (old[:6] == new[:6]))


def _above_chance(one: str, other: str) -> float:
    return max(0, (fuzz.ratio(one, other) - 40) / 60)
