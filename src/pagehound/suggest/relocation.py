"""A selector for what some elements of an old page have become on a new one."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

from turbohtml import Element, Node

from pagehound.suggest.candidates import Selector, best_selector, selectors
from pagehound.suggest.likeness import Versions
from pagehound.suggest.naming import meaningful_classes
from pagehound.suggest.texts import TextIndex

_Item = TypeVar("_Item")


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """Up to `most` items from all along the list, starting with the first."""
    return list(items[:: -(-len(items) // most) or 1])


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
        self._one_per_parent = len({match.parent for match in matches}) == len(matches)
        kinds = Counter(map(self._kind, items))
        self._kinds = set(kinds)
        self._items = items
        self._alike = [item for item in items if self._kind(item) == kinds.most_common(1)[0][0]]
        self._other_texts = _texts_outside(versions.old_index, matches)
        self._belonging: dict[Element, bool] = {}

    def best(self, root: Node) -> Selector:
        found = selectors(root, self._alike)
        if len(self._alike) < len(self._items):
            found += selectors(root, self._items)
        return max(found, key=lambda one: sum(1 if self._belongs(m) else -1 for m in one.matches) - one.cost / 8)

    def _belongs(self, element: Element) -> bool:
        """Whether it is built like the items, and was not on the old page as something else."""
        if element not in self._belonging:
            start, end = self._index.spans.get(element, (0, 0))
            known = self._index.text[start : min(end, start + 200)] in self._other_texts
            self._belonging[element] = not known and self._kind(element) in self._kinds
        return self._belonging[element]

    def _kind(self, element: Element) -> Hashable:
        path = tuple(node.tag for node in element.ancestors if isinstance(node, Element))
        name = tuple(meaningful_classes(element)[:1])
        if name or not self._one_per_parent:
            return element.tag, path, name
        return element.tag, path, sum(isinstance(node, Element) for node in element.previous_siblings)


def _texts_outside(index: TextIndex, matches: list[Element]) -> set[str]:
    texts = {element: index.text[start : min(end, start + 200)] for element, (start, end) in index.spans.items()}
    return set(texts.values()) - {texts.get(match, "") for match in matches} - {""}
