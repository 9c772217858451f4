"""What a page is about: its own account of that, and the heading that names it."""

import re
from functools import cached_property

from turbohtml import Document, Element

from pagehound.page import Page
from pagehound.page.structured import json_ld_blocks
from pagehound.page.text import collapse, text_of
from pagehound.rules.auto.layout import Layout
from pagehound.rules.auto.things import Thing, json_ld_things, microdata_things

_ASIDES = frozenset(
    (
        *("itemlistelement", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor", "isconsumablefor"),
        *("itemreviewed", "hasoffercatalog", "makesoffer", "comment", "review", "reviews", "citation"),
        *("haspart", "blogpost", "mentions"),
    )
)
_ARTICLES = ("article", "posting", "report", "recipe", "review", "question")
_NAMING = (
    "h1",
    "h2,h3,[itemprop=name],[itemprop=headline]",
    "[class*=title i],[class*=name i],[id*=title i]",
)
_HOME = re.compile(r"/|https?://[^/]+/?")
_LONGEST_NAME = 300
_MOST_HEADINGS = 200


class Subject:
    """The views of a page that the auto fields share."""

    def __init__(self, page: Page, tree: Document, noscript: bool) -> None:
        self.page = page
        self.tree = tree
        self._noscript = noscript

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.tree, self.heading, self._noscript)

    @cached_property
    def things(self) -> list[Thing]:
        """The items of JSON-LD and then microdata, less those that are only listed, related or comments."""
        things = json_ld_things(json_ld_blocks(self.page.tree())) + microdata_things(self.tree)
        return [thing for thing in things if not thing.is_under(_ASIDES)]

    @cached_property
    def articles(self) -> list[Thing]:
        """The items that describe the page's own article."""
        return self.own([thing for thing in self.things if any(t.endswith(_ARTICLES) for t in thing.types)])

    @cached_property
    def is_index(self) -> bool:
        """Whether the page is a list of articles, so that the first byline or date is not its own."""
        if self.articles or self.heading is None:
            return not self.articles
        if self.heading.closest("article") and not self.heading.select_one("a[href]"):
            return False
        if "article" in self.meta("og:type"):
            return False
        links = self.tree.select(":is(h1,h2,h3) > a[href], a[href] > :is(h2,h3)")[:_MOST_HEADINGS]
        teasers = {link for link in links if not self.layout.standing(link).aside}
        first = (self.layout.pieces[index] for index in self.layout.near(12) if index >= (self.layout.start or 0))
        return len(teasers) >= 3 and any(piece.element in teasers for piece in first)

    def own(self, things: list[Thing]) -> list[Thing]:
        """Of items of one kind, the page's subject: the only one, or the one named as the page is."""
        names = [thing.text("headline", "name") or "" for thing in things]
        if len(things) == 1 or (len(set(names)) == 1 and (names[0] or len(things) == 2)):
            return things
        fits = [self.fit(name) for name in names]
        least = max(0.5, max(fits, default=0) - 0.05)
        named = [thing for thing, fit in zip(things, fits, strict=True) if fit >= least]
        return named or (things if len(things) == 2 and not all(names) else [])

    def fit(self, name: str) -> float:
        """How nearly a name is the page's own, from 0 to 1."""
        grams = trigrams(name)
        return max((2 * len(grams & own) / (len(grams) + len(own)) for own in self._names if own), default=0)

    @cached_property
    def _names(self) -> list[set[str]]:
        return [trigrams(name) for name in (*self.titles, text_of(self.heading) if self.heading else "")]

    def meta(self, *names: str) -> list[str]:
        """The contents of the `<meta>` tags with these names, in the order of the names."""
        return [content for name in names for content in self._meta.get(name, ())]

    @cached_property
    def _meta(self) -> dict[str, list[str]]:
        contents: dict[str, list[str]] = {}
        for meta in self.tree.select("meta[content]"):
            for name in {meta.attr("property"), meta.attr("name")}:
                if name and (content := collapse(meta.attr("content") or "")):
                    contents.setdefault(name.lower(), []).append(content)
        return contents

    @cached_property
    def window_title(self) -> str:
        title = self.tree.select_one("title:not(svg *)")
        return collapse(title.text) if title else ""

    @cached_property
    def titles(self) -> list[str]:
        return [title for title in (*self.meta("og:title", "twitter:title")[:1], self.window_title) if title]

    @cached_property
    def heading(self) -> Element | None:
        """The element that shows most of the page's title, or else the first `<h1>` that is no logo."""
        title = set[str]().union(*map(trigrams, self.titles))
        lead = len(trigrams(re.split(r" [-–] |[|｜]", self.window_title)[0])) or len(title)

        first = None
        for selector in _NAMING:
            best, most = None, min(len(title) / (8 if selector == "h1" else 3), max(3, 0.7 * lead))
            for element in _without_cards(self.tree.select(f"body :is({selector})")[:_MOST_HEADINGS]):
                text = collapse(element.text[: 10 * _LONGEST_NAME])
                if not 0 < len(text) <= _LONGEST_NAME or self.is_site_name(text) or self._is_logo(element):
                    continue
                first = first or (element if selector == "h1" else None)
                grams = trigrams(text)
                shared = len(grams & title)
                if shared > most and shared >= len(grams) * (0.5 if selector == "h1" else 0.8):
                    best, most = element, shared * 1.1  # a later copy must be clearly better
            if best:
                return best
        return first

    def is_site_name(self, text: str) -> bool:
        return _letters(text).removeprefix("the") in self._site_names

    @cached_property
    def _site_names(self) -> set[str]:
        host = re.sub(r"^\w+://(?:www\.)?|/.*", "", self.page.url or "")
        names = (*self.meta("og:site_name", "application-name"), host, *host.split(".")[:-1])
        return {_letters(name).removeprefix("the") for name in names} - {""}

    def _is_logo(self, element: Element) -> bool:
        link = element.select_one("a[href]") or element.closest("a[href]")
        leads_home = link and (link.attr("rel") == "home" or _HOME.fullmatch(link.attr("href") or ""))
        return bool(leads_home or element.closest("#logo,.logo,.site-title"))


def _without_cards(headings: list[Element]) -> list[Element]:
    """Headings that several links wrap are those of other pages, which may be named much as this one is."""
    own = [heading for heading in headings if not heading.closest("a[href]")]
    return own if len(headings) - len(own) >= 3 else headings


def trigrams(text: str) -> set[str]:
    """A text's runs of three letters, by which names are compared in any script."""
    letters = _letters(text)
    return {letters[start : start + 3] for start in range(max(1, len(letters) - 2))} - {""}


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text[:_LONGEST_NAME].lower())
