"""`auto: author`: who wrote the page's article."""

import re
from collections.abc import Iterable, Iterator

from turbohtml import Element

from pagehound.page.text import text_of
from pagehound.rules.auto.subject import Subject

_META = (
    "author",
    "article:author",
    "parsely-author",
    "sailthru.author",
    "byl",
    "dc.creator",
    "dcterms.creator",
)
_BYLINE_NAMES = re.compile(r"\b(?:authors?|byline|autor|auteur|autore|writer)\b")
_BY = re.compile(
    r"(?:(?:(?:written|posted|published|started|story|words|analysis|review) )?by\b:?"
    r"|(?:von|par|por|door|di)\b(?-i:(?= [A-ZÀ-Þ]|$))|著者$"
    r"|(?:author|autor|autorin|auteur|text|interview|автор|текст|作者|著者|文)\s?[:：●])\s*",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r" [|·•–—-] | on (?=\w+\.? \d|\d)|,? (?:updated|published|posted)\b", re.IGNORECASE)
_NO_NAME = re.compile(
    r"https?:|www\.|@|\d{4}|\d:\d|^\W*$|^\d+$|\b(?:follow|about|authors?|autor|unknown|null|undefined|share|more|view)\b"
    r"|^(?:last )?updated|^last$|^[^,]* (?:de|by|von|par)$",
    re.IGNORECASE,
)
_REACH = 60


def author_of(subject: Subject) -> str | None:
    for article in subject.articles:
        people = [person.text("name") or "" for person in article.things("author") or article.things("creator")]
        if names := _joined([*people, *article.texts("author")]):
            return names
    declared = next(filter(None, (_joined(subject.meta(name)) for name in ("citation_author", *_META))), None)
    # Many sites put their own name in the author tag of every page.
    if declared and not subject.is_site_name(declared):
        return declared
    return declared if subject.is_index else next(_bylines(subject), declared)


def _joined(texts: Iterable[str]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, map(_name, texts)))) or None


def _name(text: str) -> str | None:
    by = _BY.match(text)
    name = _AFTER_NAME.split(text[by.end() if by else 0 : 300])[0].strip(" ,|·")
    return name if 1 < len(name) <= 100 and not _NO_NAME.search(name) else None


def _bylines(subject: Subject) -> Iterator[str]:
    layout = subject.layout
    if layout.start is None:
        return
    for index in sorted(layout.near(_REACH), key=layout.distance):
        piece = layout.pieces[index]
        if index == layout.start or len(piece.text) > 100:
            continue
        before = layout.pieces[index - 1].text if index else ""
        introduced = _BY.match(piece.text) or _BY.fullmatch(before)
        lineage = layout.lineage(piece.element, 3)
        marked = any(_BYLINE_NAMES.search(layout.words(e)) or e.attr("rel") == "author" for e in lineage)
        if (marked or introduced) and not layout.standing(piece.element).aside:
            name = _name(" ".join(piece.text.split()))
            if name and (marked or _is_proper(name)) and not piece.element.closest("time,button,figure"):
                yield _with_coauthors(name, piece.element)


def _is_proper(name: str) -> bool:
    return len(name.split()) <= 6 and not any(word.islower() and len(word) > 3 for word in name.split())


def _with_coauthors(name: str, element: Element) -> str:
    """All the names, where each is a link of its own and only `and` or a comma is between them."""
    names = [name]
    node = element.next_sibling if element.tag == "a" else None
    while node and node.text.strip() in (",", "and", ", and", "&", "und", "et", "y", "e"):
        link = node.next_sibling
        if not isinstance(link, Element) or link.tag != "a":
            break
        names.append(text_of(link))
        node = link.next_sibling
    return _joined(names) or name
