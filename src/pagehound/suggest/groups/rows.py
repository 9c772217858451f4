"""Find the sets of elements that are built alike, and rank them by how much content they hold."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from pagehound.suggest.groups.outline import Box, Outline, without_digits
from pagehound.suggest.groups.shapes import conforming, is_grid_line, likeness, named, spread, usual_shape
from pagehound.suggest.groups.tables import has_headings, is_heading_row
from pagehound.suggest.groups.threads import POSTLIKE, are_teasers, only_post, only_reply, opening_post, postlikeness

_NEVER_ROWS = frozenset(("tbody", "thead", "tfoot", "th", "img", "button", "label", "b", "i", "em", "strong"))
_MOST_EXAMINED = 80
_BOXES_EXAMINED = 300
_RICHNESS = (0.0, 0.12, 0.5, 0.7, 0.85, 0.95, 1.0)
"""By the number of values that differ from row to row."""


class RowSet(Struct, frozen=True):
    rows: list[Box]
    shape: set[str]
    """The kinds of element that most rows hold."""
    regularity: float
    """From 0 to 1: how much of a row is built like the others."""
    values: int
    are_posts: bool
    score: float

    @property
    def is_menu(self) -> bool:
        return self.values < 3 and all(row.furniture for row in self.rows)

    @property
    def is_running_text(self) -> bool:
        """Whether these are only the paragraphs of a text, or its links and emphases."""
        tag = self.rows[-1].tag
        if self.are_posts:
            return False
        if tag in ("a", "code"):
            return 2 * sum(bool(row.parent and len(row.parent.own_text) > 40) for row in self.rows) > len(self.rows)
        if 2 * sum(row.prose < row.link_length for row in self.rows) > len(self.rows):
            return False
        if tag in ("p", "span", "font"):
            return self.values < (3 if self.rows[-1].classes else 4)
        return tag == "div" and self.values < 2


_examined = WeakKeyDictionary[Outline, dict[tuple[Box, ...], RowSet | None]]()
"""Learning from examples asks about one page several times."""


def ranked_row_sets(outline: Outline, around: Sequence[Box] = ()) -> list[RowSet]:
    """The best first. With `around`, only sets that have a row for each of those boxes."""
    alike = {tuple(rows) for rows in _alike(outline) if len(rows) > 1 and _may_cover(rows, around)}
    promising = sorted(alike, key=lambda rows: (not _cover(rows, around), -_promise(rows), rows[0].start, len(rows)))
    known = _examined.setdefault(outline, {})
    known |= {rows: _examine(outline, rows) for rows in promising[:_MOST_EXAMINED] if rows not in known}
    found = [row_set for rows in promising[:_MOST_EXAMINED] if (row_set := known[rows])]
    found.sort(key=lambda each: -each.score)
    first = _thread(outline, found, with_lone_post=not around)
    if first:
        best = found[0] if found else first
        found = [replace(first, score=best.score), *(each for each in found if each is not first)]
    return [each for each in found if _cover(each.rows, around)]


def _thread(outline: Outline, ranked: list[RowSet], with_lone_post: bool) -> RowSet | None:
    """A thread too short to score well: it is watched for more replies, so it still comes first."""
    has_teasers = bool(ranked) and are_teasers(outline, ranked[0].rows)
    end = ranked[0].rows[0].start if has_teasers else len(outline.boxes)
    for each in ranked:
        last = each.rows[-1]
        if each.are_posts and each.regularity >= 0.6 and last.end <= end and not last.furniture:
            return each if has_teasers and not are_teasers(outline, each.rows) else None
    rows = only_reply(outline)
    post = only_post(outline) if with_lone_post and not rows else None
    if post and not any(post in each.rows for each in ranked):
        rows = [post]
    return RowSet(rows, outline.shape(rows[-1]), 1, 3, True, 1) if rows else None


def _may_cover(rows: Sequence[Box], boxes: Sequence[Box]) -> bool:
    """What lies before the rows may be in their opening post."""
    return _cover(rows, [box for box in boxes if box.start >= rows[0].start])


def _cover(rows: Sequence[Box], boxes: Sequence[Box]) -> bool:
    if not boxes:
        return True
    members = set(rows)
    return all(box.row_in(members) for box in boxes)


def _alike(outline: Outline) -> Iterator[list[Box]]:
    """Elements that share a mark anywhere on the page, or a mark or a tag under like parents."""
    sets: dict[object, list[Box]] = defaultdict(list)
    for box in outline.boxes:
        parent = box.parent
        if (
            parent is None
            or box.tag in _NEVER_ROWS
            or not (box.length or box.images)
            or (box.tag == "td" and not box.children)
            or is_heading_row(box)
            or has_headings(box)
        ):
            continue
        sets[parent, box.tag].append(box)
        if box.tag != "tr" and parent.classes:
            sets[parent.kind, box.tag].append(box)
        elif box.tag == "tr":
            sets[parent.parent, box.tag].append(box)
        for mark in _marks(box):
            sets[mark].append(box)
            sets[parent, mark].append(box)
    return iter(sets.values())


def _marks(box: Box) -> set[str]:
    marks = {f".{without_digits(name)}" for name in box.classes}
    if box.series:
        marks.add(box.tag + box.series)
    for attribute in ("itemtype", "data-testid"):
        if value := box.element.attr(attribute):
            marks.add(f"[{value}")
    if box.tag == "article" or "-" in box.tag:
        marks.add(box.tag)
    return marks


def _weight(row: Box, nested: int = 0) -> float:
    """Many modest rows outweigh a few large ones, and prose outweighs links."""
    content = row.length - 0.7 * row.link_length + 25 * min(row.images, 1)
    return math.sqrt(content * (1 - nested / (row.length + 1))) * (0.2 if row.furniture else 1)


def _promise(rows: Sequence[Box]) -> float:
    """A quick estimate of the score, to choose the sets that are worth a closer look."""
    return sum(_weight(row) * _RICHNESS[min(row.end - row.start, 6)] for row in rows)


def _examine(outline: Outline, candidates: Sequence[Box]) -> RowSet | None:
    shapes = conforming({row: outline.shape(row) for row in candidates})
    if len(shapes) < 2:
        return None
    rows, usual = list(shapes), usual_shape(shapes.values())
    regularity = statistics.fmean(likeness(shape, usual) for shape in shapes.values())
    values, novelty = _variation(outline, rows, usual)
    postlike = postlikeness(outline, rows)
    posts = postlike >= POSTLIKE
    values = max(values, 3 * posts)
    quality = _RICHNESS[min(values, 6)] * regularity * math.sqrt(novelty) * _kinship(rows)
    if rows[0].tag == "td" and rows[0].parent is rows[1].parent:
        quality *= 0.5 if values > 2 else 0
    if all(is_grid_line(outline, row) for row in spread(rows[:-1], 5)):
        quality *= 0.5
    if values > 2 and (opening := opening_post(outline, rows, usual)):
        rows = [opening, *rows]
    prominence = _prominence(outline, rows)
    score = quality * _content(rows, posts) * _certainty(rows, usual) * prominence * (1 + postlike * prominence)
    return RowSet(rows, usual, regularity, values, posts, score) if score else None


def _prominence(outline: Outline, rows: list[Box]) -> float:
    """What a page is about follows its main heading, with little other text before or among its rows."""
    heading = outline.heading
    if heading is None or heading.start >= rows[0].end:
        return 1
    between = rows[-1].offset - sum(row.length for row in rows[:-1]) - heading.offset - heading.length
    return 1 + 1 / (1 + max(between, 0) / 400)


def _kinship(rows: list[Box]) -> float:
    """Low for strangers that share a styling class. Rows with ids beat their own wrappers."""
    places = Counter((row.tag, row.parent and row.parent.kind) for row in rows)
    commonest = max(Counter(row.kind for row in rows).values())
    if not any(one.holds(other) for one, other in pairwise(rows)):
        commonest = max(commonest, *places.values())
    identified = all(row.element.attr("id") for row in rows[:5])
    are_siblings = all(row.parent is rows[0].parent for row in rows)
    return min(1, (commonest + 1) / len(rows)) ** 2 * (1.1 if identified else 1) * (1.02 if are_siblings else 1)


def _certainty(rows: list[Box], usual: set[str]) -> float:
    """Two plain elements may be alike by chance; two elaborate ones are not."""
    return 1 - 1 / (len(rows) * (1 + len(named(usual)) / 5))


def _content(rows: list[Box], are_posts: bool) -> float:
    """The rows' weight together, where one giant counts for no more than three of the rest."""
    nested = _nested_lengths(rows)
    weights = [_weight(row, nested[row]) for row in rows]
    ceiling = 3 * statistics.median_low(weights)
    total = sum(min(weight, ceiling) for weight in weights)
    are_replies = are_posts and len({row.kind for row in rows}) == 1
    return total * (0.8 if any(nested.values()) and not are_replies else 1)


def _variation(outline: Outline, rows: list[Box], usual: set[str]) -> tuple[int, float]:
    """How many usual kinds of element differ between rows, and what part of the text is said only once."""
    seen: dict[str, set[str | None]] = defaultdict(set)
    texts: list[str] = []
    for row in spread(rows, 10):
        boxes = outline.boxes[row.start : min(row.end, row.start + _BOXES_EXAMINED)]
        texts += {box.own_text for box in boxes}
        firsts = {box.kind: box for box in reversed(boxes[1:]) if box.own_text or box.tag == "img"}
        seen[""].add(row.own_text)
        for kind in firsts.keys() & usual:
            seen[kind].add(firsts[kind].own_text or firsts[kind].element.attr("src"))
    novelty = (sum(map(len, set(texts))) + 1) / (sum(map(len, texts)) + 1)
    return sum(len(values) > 1 for values in seen.values()), novelty


def _nested_lengths(rows: list[Box]) -> Counter[Box]:
    """For each row, the length of the rows directly inside it, as with replies inside a comment."""
    lengths: Counter[Box] = Counter()
    open_rows: list[Box] = []
    for row in rows:
        while open_rows and not open_rows[-1].holds(row):
            open_rows.pop()
        if open_rows:
            lengths[open_rows[-1]] += row.length
        open_rows.append(row)
    return lengths
