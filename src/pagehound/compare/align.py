"""Which stretches two sequences share, in time that grows with their length and not with its square.

Short sequences get a longest common subsequence. Long ones are first cut at items that occur once in each,
and whatever is still long is aligned a window at a time.
"""

import math
import operator
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise

from rapidfuzz.distance import LCSseq

Match = tuple[int, int, int]  # start in the old, start in the new, length
_Point = tuple[int, int]

_EXACT_CELLS = 4_000_000
_WINDOW = 512
_CHANCE = 0.25  # unrelated texts in one language have less than this share of their words in the same order
_ANCHOR_SAMPLE = 3000
_PHRASE = 4
_MOST_PHRASES = 200_000


def shared(old: list[str], new: list[str]) -> list[Match]:
    """The stretches that are equal in both, in order."""
    head = _equal_run(old, new, min(len(old), len(new)))
    tail = _equal_run(reversed(old), reversed(new), min(len(old), len(new)) - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    old, new = old[head:old_end], new[head:new_end]
    matches = [(0, 0, head)]
    cuts = [(0, 0), *_anchors(old, new), (len(old), len(new))]
    for (i, j), (next_i, next_j) in pairwise(cuts):
        found = _windowed(old[i:next_i], new[j:next_j])
        matches += [(head + i + a, head + j + b, size) for a, b, size in found]
    return _joined([*matches, (old_end, new_end, tail)])


def without_coincidences(matches: list[Match], old_length: int, new_length: int) -> list[Match]:
    """Drop each short match between two long changes, such as a "the" that two unrelated sentences share."""
    kept = [(0, 0, 0)]
    for following in [*matches, (old_length, new_length, 0)]:
        while len(kept) > 1:
            (last_i, last_j, last_size), (i, j, size) = kept[-2], kept[-1]
            before = max(i - last_i, j - last_j) - last_size
            after = max(following[0] - i, following[1] - j) - size
            if size > 3 or before <= 3 * size or after <= 3 * size:
                break
            kept.pop()
        kept.append(following)
    return kept[1:-1]


def _equal_run(old: Iterable[str], new: Iterable[str], most: int) -> int:
    return next(compress(range(most), map(operator.ne, old, new, strict=False)), most)


def _joined(matches: list[Match]) -> list[Match]:
    joined: list[Match] = []
    old_end = new_end = -1
    for match in matches:
        i, j, size = match
        if i == old_end and j == new_end:
            first_i, first_j, first_size = joined[-1]
            joined[-1] = first_i, first_j, first_size + size
        elif size:
            joined.append(match)
        else:
            continue
        old_end, new_end = i + size, j + size
    return joined


def _exact(old: list[str], new: list[str]) -> list[Match]:
    if set(old).isdisjoint(new):
        return []
    return [(block.a, block.b, block.size) for block in LCSseq.editops(old, new).as_matching_blocks()[:-1]]


def _windowed(old: list[str], new: list[str]) -> Iterator[Match]:
    if len(old) * len(new) <= _EXACT_CELLS:
        yield from _exact(old, new)
        return
    i = j = 0
    trusted = _WINDOW * 3 // 4  # near its far edge, a window cannot see what an item really belongs to
    while i < len(old) and j < len(new):
        last = i + _WINDOW >= len(old) and j + _WINDOW >= len(new)
        old_window, new_window = old[i : i + _WINDOW], new[j : j + _WINDOW]
        if LCSseq.similarity(old_window, new_window) < _CHANCE * min(len(old_window), len(new_window)):
            i, j = i + _WINDOW, j + _WINDOW
            continue
        old_step = new_step = 0
        for a, b, size in _exact(old_window, new_window):
            if not last and (a >= trusted or b >= trusted):
                break
            yield i + a, j + b, size
            old_step, new_step = a + size, b + size
        if last:
            return
        shortfall = max(0, _WINDOW // 2 - max(old_step, new_step))
        i, j = i + old_step + shortfall, j + new_step + shortfall


def _anchors(old: list[str], new: list[str]) -> list[_Point]:
    """Places at which both sequences can be cut."""
    if len(old) * len(new) <= _EXACT_CELLS:
        return []
    anchors = _unique_in_order(old, new)
    if not anchors and len(old) + len(new) <= _MOST_PHRASES:
        return _unique_in_order(_phrases(old), _phrases(new))
    return anchors


def _phrases(items: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(items[start:] for start in range(_PHRASE)), strict=False))


def _unique_in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[_Point]:
    # Not every nth item, which could fall on the same column of every row of a table.
    places = sorted(random.Random(0).sample(range(len(new)), min(len(new), _ANCHOR_SAMPLE)))
    sample = {new[j]: j for j in places}
    in_new = Counter(filter(sample.__contains__, new))
    unique = {item for item, times in in_new.items() if times == 1}
    old_places = list(compress(count(), map(unique.__contains__, old))) if unique else []
    in_old = Counter(old[i] for i in old_places)
    points = [(i, sample[old[i]]) for i in old_places if in_old[old[i]] == 1]
    chain = _longest_rising(points)
    # Of n points in random order, about 2√n rise by chance.
    return chain if len(chain) > min(3 * math.sqrt(len(points)), 0.8 * len(points)) else []


def _longest_rising(points: list[_Point]) -> list[_Point]:
    ends: list[int] = []
    lengths = []
    for _, j in points:
        length = bisect_left(ends, j)
        ends[length : length + 1] = [j]
        lengths.append(length)
    chain: list[_Point] = []
    for point, length in zip(reversed(points), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(point)
    return chain[::-1]
