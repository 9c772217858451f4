"""What sets the posts of a thread apart from other rows, and the opening post that stands apart from the replies."""

import re
from itertools import islice, takewhile

from pagehound.suggest.groups.names import words_on
from pagehound.suggest.groups.outline import HEADINGS, Box, Outline
from pagehound.suggest.groups.roles import names_a_person, tells_a_date
from pagehound.suggest.groups.shapes import likeness, named, spread
from pagehound.suggest.naming import meaningful_classes

POSTLIKE = 0.75

_BOXES_READ = 300
_REPLIES = re.compile(r"\b(?:answer|repl[yi]|response|post|message|antwort)")
_FORUM = re.compile(r"[-–|:•·»] .{0,40}(?:forums?|foros?|fórum|форум|community|discussions?)\b", re.IGNORECASE)
"""In the site's name, which follows the subject in a window's title."""
_POST_ID = re.compile(r"#(?:js-|el)?(?:p|post|msg|message|comment)[-_]?", re.IGNORECASE)
_NEAR = 600
_LONGEST_TEASER = 700
_BLOCKS = frozenset(("div", "td", "section", "article", "dd"))
_WRITTEN = frozenset(("p", "pre", "code", "ul", "ol", "li"))


def postlikeness(outline: Outline, rows: list[Box]) -> float:
    """From 0 to 1: how far the rows are dated writing. A third of a thread's posts may be only a few words."""
    members, sample = set(rows), spread(rows, 8)
    insides = [outline.boxes[row.start : min(row.end, row.start + _BOXES_READ)] for row in sample]
    written = sum(any(len(box.own_text) > 50 and not box.linked for box in boxes) for boxes in insides)
    bylines = (_byline_before(outline, row, members) + boxes for row, boxes in zip(sample, insides, strict=True))
    dated = sum(any(map(tells_a_date, boxes)) for boxes in bylines) if written else 0
    return min(1.5 * written / len(sample), 1) * (dated / len(sample)) ** 2


def are_teasers(outline: Outline, rows: list[Box]) -> bool:
    """Whether the rows each lead to a page of their own, by a title that no other has."""
    sample = spread(rows, 8)
    titles = set()
    for row in sample:
        boxes = outline.boxes[row.start : min(row.end, row.start + _BOXES_READ)]
        first = next((box for box in boxes if len(box.own_text) > 20), None)
        if first and first.linked and "#" not in _address(first):
            titles.add(first.own_text.removeprefix("Re: "))
    return len(titles) > max(1, 0.6 * len(sample)) and all(row.length < _LONGEST_TEASER for row in sample)


def _address(box: Box) -> str:
    return next((each.element.attr("href") or "" for each in box.lineage() if each.tag == "a"), "")


def _byline_before(outline: Outline, row: Box, rows: set[Box]) -> list[Box]:
    """The boxes of a short sibling before the row, where a post takes several."""
    before = next((box for box in outline.boxes[row.start - 1].lineage() if box.parent is row.parent), None)
    is_byline = before and before not in rows and before.length < 100 and before.end - before.start < 15
    return outline.inside(before) if before and is_byline else []


def opening_post(outline: Outline, rows: list[Box], usual: set[str]) -> Box | None:
    """A post before these that stands apart. Its body has the name of theirs, or it is signed and dated."""
    if sum(row.prose - row.link_length for row in rows) < 0 or are_teasers(outline, rows):
        return None
    earlier = [box for box in outline.boxes[: rows[0].start] if box.end <= rows[0].start and not box.furniture]
    return _built_alike(outline, earlier, rows, usual) or _below_heading(outline, earlier, rows)


def _built_alike(outline: Outline, earlier: list[Box], rows: list[Box], usual: set[str]) -> Box | None:
    names = named(usual)
    for name in _body_classes(outline, rows, usual) if len(names) > 1 else ():
        bodies = [box for box in earlier if name in box.classes]
        if len(bodies) == 1 and bodies[0].prose > 20:
            fits = {box: likeness(named(outline.shape(box)), names) for box in _wrappers(bodies[0], rows[0])}
            return max((box for box in fits if fits[box] > 0.33), key=lambda box: fits[box], default=None)
    return None


def _below_heading(outline: Outline, earlier: list[Box], rows: list[Box]) -> Box | None:
    """Outside a forum only above replies: what stands above comments or reviews is an article or a product."""
    heading, reply = outline.heading, rows[0]
    names = " ".join(word for box in (*islice(reply.lineage(), 3), *reply.children) for word in words_on(box))
    is_thread = _FORUM.search(outline.title) or (_REPLIES.search(names) and "comment" not in names)
    if heading is None or not is_thread or (len(rows) > 1 and postlikeness(outline, rows) < POSTLIKE):
        return None
    texts = (box for box in earlier if box.start >= heading.end and not box.linked and len(box.own_text) > 30)
    text = max(texts, key=lambda box: len(box.own_text), default=None)
    return next((box for box in _wrappers(text, reply) if _is_signed(outline, box)), None) if text else None


def only_post(outline: Outline) -> Box | None:
    """A signed post with a numbered id, soon after the main heading. An article holds its heading."""
    if (heading := outline.heading) is None:
        return None
    near = takewhile(lambda box: box.offset < heading.offset + _NEAR, islice(outline.boxes, heading.end, None))
    post = next((box for box in near if _POST_ID.fullmatch(box.series) and not box.furniture), None)
    if post is None or sum((box.series, box.tag) == (post.series, post.tag) for box in outline.boxes) > 1:
        return None
    return post if _is_signed(outline, post) else None


def only_reply(outline: Outline) -> list[Box]:
    """A question and its one answer, which may have nothing in common but that both are signed."""
    later = outline.boxes[outline.heading.end :] if outline.heading else []
    replies = (box for box in later if box.prose > 20 and box.children and not box.furniture and _is_reply(box))
    signed = [box for box in islice(replies, 10) if _is_signed(outline, box)]
    if not signed or not signed[0].holds(signed[-1]):
        return []
    reply = [box for box in signed if 2 * box.length > signed[0].length][-1]
    opening = opening_post(outline, [reply], outline.shape(reply))
    return [opening, reply] if opening else []


def _is_reply(box: Box) -> bool:
    return not {"answer", "reply", "response", "antwort"}.isdisjoint(words_on(box))


def _wrappers(box: Box, reply: Box) -> list[Box]:
    return [each for each in box.lineage() if each is not box and not each.holds(reply)]


def _is_signed(outline: Outline, post: Box) -> bool:
    body = text_block(outline, post)
    others = [box for box in outline.inside(post) if not body.holds(box)]
    return any(map(tells_a_date, others)) and any(map(names_a_person, others))


def _body_classes(outline: Outline, rows: list[Box], usual: set[str]) -> list[str]:
    """The classes around the longest text of the longest row, from the inside out."""
    row = max(rows, key=lambda row: row.prose)
    text = max(outline.inside(row), key=lambda box: len(box.own_text))
    wrappers = (box for box in text.lineage() if box.start > row.start and box.kind in usual)
    return [name for box in wrappers for name in meaningful_classes(box.element)][:4] if len(text.own_text) > 30 else []


def text_block(outline: Outline, post: Box) -> Box:
    """The box around all that was written in one post: that of its longest text, or of the paragraphs beside it."""
    text = max(outline.inside(post), key=lambda box: len(box.own_text) * (not box.linked and box.tag not in HEADINGS))
    lineage = [box for box in text.lineage() if post.holds(box)]
    blocks = (box for box in lineage if box.tag in _BLOCKS or (box.classes and box.tag not in _WRITTEN))
    return next((box for box in blocks if not any(map(_is_quote, lineage[lineage.index(box) :]))), post)


def _is_quote(box: Box) -> bool:
    return "quote" in words_on(box) or (box.tag == "blockquote" and not box.classes)
