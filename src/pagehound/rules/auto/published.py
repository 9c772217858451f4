"""`auto: published`: when the page's article first appeared."""

import re
from collections.abc import Iterator

from pagehound.rules.auto.subject import Subject
from pagehound.rules.convert import Unconvertible
from pagehound.rules.convert.dates import to_date

_META = (
    *("article:published_time", "og:article:published_time", "og:published_time", "article:published"),
    *("datepublished", "parsely-pub-date", "citation_publication_date", "citation_date", "dcterms.issued"),
    *("dc.date.issued", "pubdate", "publishdate", "publish-date", "publish_date", "sailthru.date"),
    *("dcterms.created", "dc.date.created"),
)
_VAGUE_META = ("dc.date", "dcterms.date", "date")
_CHANGED = re.compile(r"updat|modif|edited|aktualis|geändert|mis à jour|actualiz|aggiorn|обновл|更新", re.IGNORECASE)
_FIRST = re.compile(r"publi|posted|veröffentlicht|created", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d|\d[./]\d\d?[./]\d\d")
_CLOCK = re.compile(r"\d[:時]\d\d")
_URL_DAY = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)[/-]")
_REACH = 40


def published_of(subject: Subject) -> str | None:
    for text in _candidates(subject):
        try:
            date = to_date(text, subject.page.language, None)
        except Unconvertible:
            continue
        if date >= "1900" and not date.startswith("1970-01-01"):  # what an unset date is written as
            return date
    return None


def _candidates(subject: Subject) -> Iterator[str]:
    for article in subject.articles:
        yield from article.texts("datepublished", "datecreated")
    yield from subject.meta(*_META)
    if subject.is_index:
        return
    others = [thing for thing in subject.things if thing.values.keys() & {"datepublished", "uploaddate"}]
    for thing in subject.own(others):
        yield from thing.texts("datepublished", "uploaddate")
    yield from _datelines(subject)
    yield from subject.meta(*_VAGUE_META)
    if day := _URL_DAY.search(subject.page.url or ""):
        yield "-".join(day.groups())


def _datelines(subject: Subject) -> Iterator[str]:
    """Dates near the heading that stand by themselves, and are not those of an update."""
    layout = subject.layout
    if layout.start is None:
        return
    for index in sorted(layout.near(_REACH), key=layout.distance):
        piece = layout.pieces[index]
        time = piece.element.closest("time[datetime]")
        if index == layout.start or not (time or (len(piece.text) <= 80 and _YEAR.search(piece.text))):
            continue
        names = " ".join(map(layout.words, layout.lineage(piece.element, 2)))
        before = layout.pieces[index - 1].text if index else ""
        said = f"{names} {piece.text} {before if len(before) < 25 and not _YEAR.search(before) else ''}"
        if layout.standing(piece.element).aside or (_CHANGED.search(said) and not _FIRST.search(said)):
            continue
        if time:
            yield time.attr("datetime") or ""
        if re.search("date|time|publi|posted|meta|byline", names) or (
            layout.distance(index) <= 12 and (len(piece.text) <= 32 or _FIRST.search(said) or _CLOCK.search(said))
        ):
            yield piece.text
