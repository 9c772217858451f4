"""A selector for what some elements of an old page have become on a new one."""

from collections import Counter
from collections.abc import Hashable, Sequence

from turbohtml import Element, Node

from pagehound.suggest.candidates import Selector, best_selector, selectors
from pagehound.suggest.likeness import Versions
from pagehound.suggest.naming import classes_of, meaningful_classes


def spread[Item](items: Sequence[Item], most: int) -> list[Item]:
    """Up to `most` items from all along the list. An odd step meets both stripes of a table."""
    return list(items if len(items) <= most else items[:: (len(items) // most) | 1][:most])


def relocate(old: Node, new: Node, matches: list[Element], attr: str | None, first_only: bool) -> str | None:
    """`matches` are a rule's on the old page. With `first_only`, the rule reads just the first."""
    versions = Versions(old, new)
    if first_only or len(matches) == 1:
        found = versions.successor(matches[0], matches[:1], attr)
        if found is None:
            return None
        if first_only:
            return best_selector(new, [found])
        return next(selector.css for selector in selectors(new, [found]) if len(selector.matches) == 1)
    peers, tried = set(matches), spread(matches, 5)
    items = [item for match in tried if (item := versions.successor(match, peers, attr, varies=True))]
    if not items or 3 * len(items) < len(tried):
        return None
    return _List(versions, matches, items).best(new).css


class _List:
    """Widens the few items that were found again to the whole of the new list."""

    def __init__(self, versions: Versions, matches: list[Element], items: list[Element]) -> None:
        self._index = versions.new_index
        self._items = items
        self._one_per_parent = len({match.parent for match in matches}) == len(matches)
        self._classes = set.intersection(*(set(meaningful_classes(item)) for item in items))
        self._builds = Counter(map(self._build, items))
        self._scattered = len(set(map(self._build, matches))) > 1 and bool(self._classes)
        old = versions.old_index
        self._item_texts = {old.opening(match) for match in matches} - {""}
        self._other_texts = set(map(old.opening, old.spans)) - self._item_texts - {""}
        self._belonging: dict[Element, bool] = {}

    def best(self, root: Node) -> Selector:
        [(usual, _)] = self._builds.most_common(1)
        alike = [item for item in self._items if self._build(item) == usual]
        found = selectors(root, alike) + (selectors(root, self._items) if alike != self._items else [])
        best = max(found, key=self._merit)
        members = [match for match in best.matches if self._belongs(match)]
        if members and (strays := [match for match in best.matches if not self._belongs(match)]):
            return max([best, *selectors(root, spread(members, 4), spread(strays, 20))], key=self._merit)
        return best

    def _merit(self, selector: Selector) -> float:
        return sum(1 if self._belongs(match) else -1 for match in selector.matches) - selector.cost / 8

    def _belongs(self, element: Element) -> bool:
        """Whether it is built like the items, and was not on the old page as something else."""
        if element not in self._belonging:
            text = self._index.opening(element)
            named, known = self._classes.issubset(classes_of(element)), text in self._item_texts
            in_place = self._build(element) in self._builds
            fits = (named or known) if in_place else (named and known and self._scattered)
            self._belonging[element] = fits and text not in self._other_texts
        return self._belonging[element]

    def _build(self, element: Element) -> Hashable:
        """The tags down to the element, and the column of a cell that has no name."""
        path = tuple(node.tag for node in (element, *element.ancestors) if isinstance(node, Element))
        if self._classes or not self._one_per_parent:
            return path
        return path, sum(isinstance(node, Element) for node in element.previous_siblings)
