"""The difference of two texts, word by word.

Lines are matched first, then the chunks of the remaining lines, then the words of the remaining chunks.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import msgspec

from pagehound.compare import units
from pagehound.compare.align import Match, shared, without_coincidences

Kind = Literal["same", "removed", "added"]

# Finding words is the slow part. Past this many changed characters, a changed chunk is marked whole.
_WORD_BUDGET = 200_000
_LEAST_COST = 60
_CONTEXT_WORDS = 6
_CONTEXT_CHARACTERS = 60

_Gap = tuple[int, int, int, int]  # start and end in the old text, start and end in the new


class Span(msgspec.Struct, frozen=True, gc=False):
    kind: Kind
    text: str


def difference(old: str, new: str) -> list[Span]:
    """The same and added spans make up `new`; the same and removed ones, `old` apart from its white space."""
    spans: list[Span] = []
    same, done = "", 0
    for old_start, old_end, new_start, new_end in _Comparison(old, new).gaps():
        before, removed, added, after = _trimmed(old[old_start:old_end], new[new_start:new_end])
        if same := same + new[done:new_start] + before:
            spans.append(Span("same", same))
        if removed:
            spans.append(Span("removed", removed))
        if added:
            spans.append(Span("added", added))
        same, done = after, new_end
    if same := same + new[done:]:
        spans.append(Span("same", same))
    return spans


class _Comparison:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new
        self._budget = _WORD_BUDGET

    def gaps(self) -> Iterator[_Gap]:
        """The stretches that differ, each with the white space around it."""
        whole = 0, len(self._old), 0, len(self._new)
        if _differ_in_spacing_only(self._old, self._new):  # lines that match by chance must not mislead
            if self._old != self._new and self._old.split() != self._new.split():
                yield from self._word_gaps(whole)
            return
        old, new = units.lines(self._old), units.lines(self._new)
        in_both = set(old.texts).intersection(new.texts)
        for gap in _gaps(whole, old, new, shared(old.texts, new.texts)):
            removed, added = self._texts(gap)
            if not removed.strip() or not added.strip() or _moved(removed, added, in_both):
                yield gap
            else:
                yield from self._chunk_gaps(gap)

    def _texts(self, gap: _Gap) -> tuple[str, str]:
        return self._old[gap[0] : gap[1]], self._new[gap[2] : gap[3]]

    def _chunk_gaps(self, within: _Gap) -> Iterator[_Gap]:
        old, new = map(units.chunks, self._texts(within))
        for gap in _gaps(within, old, new, _telling_matches(old, new)):
            if self._budget > 0 and self._affords_words(*self._texts(gap)):
                yield from self._word_gaps(gap)
            else:
                yield gap

    def _affords_words(self, removed: str, added: str) -> bool:
        if not removed.strip() or not added.strip():
            return False
        cost = max(len(removed) + len(added), _LEAST_COST)
        one_long_chunk = len(added.split(maxsplit=1)) == 1  # it has no coarser unit to fall back on
        if cost > self._budget and not one_long_chunk:
            return False
        self._budget -= cost
        return True

    def _word_gaps(self, within: _Gap) -> Iterator[_Gap]:
        old, new = map(units.words, self._texts(within))
        return _gaps(within, old, new, _telling_matches(old, new))


def _differ_in_spacing_only(old: str, new: str) -> bool:
    shorter, longer = sorted(("".join(text[:1000].split()) for text in (old, new)), key=len)
    if not longer.startswith(shorter):  # texts that differ early need not be copied to see it
        return False
    return "".join(old.split()) == "".join(new.split())


def _moved(removed: str, added: str, in_both: set[str]) -> bool:
    """Whether these are lines from elsewhere, which it would mislead to show as edits of each other."""
    lines = removed.strip().split("\n") + added.strip().split("\n")
    return sum(map(in_both.__contains__, lines)) > 0.9 * len(lines)


def _telling_matches(old: units.Units, new: units.Units) -> list[Match]:
    return without_coincidences(shared(old.texts, new.texts), len(old.texts), len(new.texts))


def _gaps(within: _Gap, old: units.Units, new: units.Units, matches: list[Match]) -> Iterator[_Gap]:
    """What the matches leave over."""
    old_offset, old_end, new_offset, new_end = within
    old_start, new_start = old_offset, new_offset
    old_done = new_done = 0
    for i, j, size in matches:
        if i > old_done or j > new_done:
            yield old_start, old_offset + old.starts[i], new_start, new_offset + new.starts[j]
        old_done, new_done = i + size, j + size
        last = len(old.texts[old_done - 1])
        old_start = old_offset + old.starts[old_done - 1] + last
        new_start = new_offset + new.starts[new_done - 1] + last
    if old_done < len(old.texts) or new_done < len(new.texts):
        yield old_start, old_end, new_start, new_end


def _trimmed(removed: str, added: str) -> tuple[str, str, str, str]:
    """Take the white space that both sides have out of a gap: what is before, removed, added and after."""
    old_words, new_words = removed.strip(), added.strip()
    if not old_words:
        before, rest, after = _beside(added, removed)
        return before, "", rest, after
    if not new_words:
        before, rest, after = _beside(removed, added)
        return (added, rest, "", "") if before or not after else ("", rest, "", added)
    before = after = ""
    if removed[0].isspace() and added[0].isspace():
        before, removed, added = added[: added.index(new_words[0])], removed.lstrip(), added.lstrip()
    if removed[-1].isspace() and added[-1].isspace():
        after, removed, added = added[len(added.rstrip()) :], removed.rstrip(), added.rstrip()
    return before, removed, added, after


def _beside(text: str, space: str) -> tuple[str, str, str]:
    """Split off the end of an inserted or deleted text that stands for the other side's white space."""
    if not space:
        return "", text, ""
    before, after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    if before and (not after or ("\n" in before) == ("\n" in space)):
        return before, text.lstrip(), ""
    return "", text.rstrip(), after


def passages(spans: list[Span]) -> list[list[Span]]:
    """The runs of neighbouring lines that hold changes, with long unchanged stretches shortened."""
    runs = groupby(_lines(spans), key=lambda line: any(span.kind != "same" for span in line))
    return [_passage(list(lines)) for changed, lines in runs if changed]


def _lines(spans: list[Span]) -> Iterator[list[Span]]:
    """Spans by line. A line keeps the break that ends it, and a change is never divided."""
    line: list[Span] = []
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        if span.kind == "same":
            *ended, rest = span.text.split("\n")
            del ended[2:-1]  # one unchanged line parts two passages as well as a thousand
            for text in ended:
                yield [*line, Span("same", text + "\n")]
                line = []
            line += [Span("same", rest)] if rest else []
            continue
        if line and line[-1].kind == "same" and span.text.startswith("\n"):
            yield line
            line = []
        line.append(span)
        if span.text.endswith("\n") and (following is None or following.kind == "same"):
            yield line
            line = []
    yield line


def _passage(lines: list[list[Span]]) -> list[Span]:
    spans = [
        Span("same", _shortened(span.text, index > 0, index < len(line) - 1)) if span.kind == "same" else span
        for line in lines
        for index, span in enumerate(line)
    ]
    spans[0] = Span(spans[0].kind, spans[0].text.lstrip())
    spans[-1] = Span(spans[-1].kind, spans[-1].text.rstrip())
    runs = groupby((span for span in spans if span.text), key=lambda span: span.kind)
    return [Span(kind, "".join(span.text for span in run)) for kind, run in runs]


def _shortened(text: str, after_change: bool, before_change: bool) -> str:
    """Keep only the words that are next to a change."""
    head = _opening(text) if after_change else ""
    tail = _opening(text[::-1])[::-1] if before_change else ""
    if len(head) + len(tail) + _CONTEXT_CHARACTERS // 3 >= len(text):
        return text
    return " ".join(filter(None, (head, "…", tail))) + ("\n" if text.endswith("\n") else "")


def _opening(text: str) -> str:
    start = text[:_CONTEXT_CHARACTERS]
    *words, rest = start.split(" ", _CONTEXT_WORDS + 1)
    return " ".join(words) if len(rest) < len(start) // 2 or len(words) > _CONTEXT_WORDS else start
