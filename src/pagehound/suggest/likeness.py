"""Which element of a changed page is the one that an old page had."""

import math
import re
from collections.abc import Collection
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel
from turbohtml import Element, Node

from pagehound.suggest.texts import OPENING, TextIndex
from pagehound.suggest.traits import Survey, Traits

_SAME = 0.37
"""The least likeness, from 0 to 1, of two versions of one element."""

_CLEARLY = 0.2
_AS_ALIKE = 0.02
_RIVALS = 3


class Versions:
    """An old and a new version of a page, or of one row."""

    def __init__(self, old: Node, new: Node) -> None:
        self._old, self._new = Survey(old), Survey(new)
        counts = self._old.counts + self._new.counts
        kept = self._old.counts.keys() & self._new.counts.keys()
        self._rarity = {name: (1 if name in kept else 0.4) / math.log2(2 + n) for name, n in counts.items()}
        self._rankings: dict[tuple[Traits, bool], list[tuple[float, Traits]]] = {}
        self._overlaps: dict[tuple[frozenset[str], frozenset[str]], float] = {}
        classes = [name for name in self._old.counts if name[0] == "."]
        self._names_kept = sum(name in self._new.counts for name in classes) / (len(classes) or 1)
        self._kinship = min(1, 4 * max(self._names_kept, _shared(self._old.words, self._new.words)))
        """Low for a wholly other page, such as an error message, where the same place means nothing."""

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
            rivals = (one for one in self._old.shortlist(found) if not self._stands_for(one.element, element, peers))
            if not any(self._claims(rival, found, wanted, likeness, varies) for rival in rivals):
                return self._innermost(found, wanted, attr, likeness, varies).element
        return None

    def _ranked(self, old: Traits, varies: bool) -> list[tuple[float, Traits]]:
        if (old, varies) not in self._rankings:
            scored = ((self._likeness(old, new, varies), new) for new in self._new.shortlist(old))
            self._rankings[old, varies] = sorted(scored, key=lambda pair: -pair[0])
        return self._rankings[old, varies]

    def _claims(self, rival: Traits, found: Traits, wanted: Traits, likeness: float, varies: bool) -> bool:
        """Whether the rival is more like what was found, and has no clearly better successor of its own."""
        claim = self._likeness(rival, found, varies)
        if claim <= likeness or _merges(found.text, wanted.text, rival.text):
            return False
        return all(other < claim + _CLEARLY for other, _ in self._ranked(rival, varies)[:1])

    def _innermost(self, found: Traits, wanted: Traits, attr: str | None, likeness: float, varies: bool) -> Traits:
        """Of wrappers that hold the same text and are as alike, the inner is the least likely to take in more."""
        best = found
        for inner in self._new.wrapped_in(found):
            if _has_value(inner, wanted, attr) and self._likeness(wanted, inner, varies) > likeness - _AS_ALIKE:
                best = inner
        return best

    def _stands_for(self, element: Element, wanted: Element, peers: Collection[Element]) -> bool:
        """Whether the element is a peer, or wraps or is wrapped in one with nearly the same text."""
        length = self._old.index.length
        relatives = (*islice(element.ancestors, 6), *islice(element.iter_elements(), 12))
        if element in wanted.ancestors:
            relatives += (wanted,)
        return element in peers or any(
            isinstance(one, Element) and one in peers and abs(length(one) - length(element)) < length(element) / 10
            for one in relatives
        )

    def _likeness(self, old: Traits, new: Traits, varies: bool) -> float:
        if _is_figure(old) and not re.search(r"\d", new.text):
            return 0  # "Sold out" in the place of a price is no price
        if not old.length and not old.text and old.element.tag != new.element.tag and not old.names & new.names:
            return 0  # with no text, kind or name in common, only its place would speak for it
        naming = 0.4 + 0.6 * self._names_kept  # new names say little where the whole site got new ones
        lasting = old.words & self._new.words, new.words & self._old.words  # a block's news passes, its labels stay
        evidence = [
            (3.0 if old.length or new.length else 0, _text_likeness(old, new, varies)),
            (3.0 * (len(lasting[0]) >= 4), _shared(*lasting)),
            (2.8 * naming if old.names else 1.2, self._overlap(old.names, new.names)),
            (1.5 * naming if old.below else 0.3, self._overlap(old.below, new.below)),
            (1.0 * naming, self._overlap(old.above, new.above)),
            (0.8 * naming, sum(map(self._overlap, old.beside, new.beside, strict=True)) / 2),
            (0.7, old.element.tag == new.element.tag),
            (1.2, _edge_likeness(old.before[::-1], new.before[::-1])),
            (1.2, _edge_likeness(old.after, new.after)),
            (2.5 * self._kinship, Indel.normalized_similarity(old.path, new.path) ** 2),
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


def _has_value(new: Traits, old: Traits, attr: str | None) -> bool:
    """An element that is left empty would only hide that the value is gone."""
    return new.element.attr(attr) is not None if attr else bool(new.length or not old.length)


def _merges(text: str, one: str, other: str) -> bool:
    """`Log in / Sign up` is the successor of both links."""
    return bool(one and other) and one in text and other in text.replace(one, "")


def _is_figure(traits: Traits) -> bool:
    return 0 < traits.length < 20 and 3 * sum(map(str.isdigit, traits.text)) >= traits.length


def _text_likeness(old: Traits, new: Traits, varies: bool) -> float:
    if not old.length or not new.length:
        return 0
    balance = min(old.length, new.length) / max(old.length, new.length)
    if balance < 0.2:
        return 0
    if old.length > OPENING:
        likeness = max(_shared(old.words, new.words), _above_chance(old.text, new.text) * balance)
    elif old.text != new.text and _is_figure(old) and _is_figure(new):
        return 0.75 if sorted(old.shape) == sorted(new.shape) else 0.55
    else:
        likeness = _above_chance(old.text, new.text)
        likeness = max(likeness, 0.6 * (old.text in new.text or new.text in old.text))
    return max(likeness, 0.5 * math.sqrt(balance) * _above_chance(old.shape, new.shape) * varies)


def _shared(old: frozenset[str], new: frozenset[str]) -> float:
    return len(old & new) / math.sqrt(len(old) * len(new) or 1)


def _edge_likeness(old: str, new: str) -> float:
    """Of the texts beside two elements, each read outward. The nearest word, often a label, counts most."""
    return max(_above_chance(old, new), 0.85 * (old[:6] == new[:6]))


def _above_chance(one: str, other: str) -> float:
    return max(0, (fuzz.ratio(one, other) - 40) / 60)
