"""The link to a list's next page."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct
from turbohtml import Document, Element

from pagehound.page import Page
from pagehound.page.text import collapse
from pagehound.page.urls import resolve
from pagehound.suggest.groups import needs_noscript
from pagehound.suggest.naming import STABLE, classes_of, is_generated, is_state, marks_of, quote, words_of
from pagehound.suggest.paging import (
    ONWARD_NAME,
    Numbering,
    is_numbered_after,
    label_weight,
    numbering_around,
    pages_ahead,
)

_ENOUGH = 4.0
_MOST_TRIED = 3
_PAGER = re.compile(r"pagin|pager|paging|pagenav|page-?(?:nav|num|link)|pages\b|seiten", re.IGNORECASE)
_OTHER_THINGS = re.compile(
    r"carousel|slide|swiper|slick|owl-|gallery|lightbox|calendar|datepicker|wizard"
    r"|(?:post|product|article|thread|topic)[-_]?nav|(?:next|prev\w*)[-_]?(?:thread|topic|post(?!s)|article|product)",
    re.IGNORECASE,
)
_ICON = re.compile("right", re.IGNORECASE)
"""Such as `chevron-right`, which other links of the site may carry too."""
_BACKWARD_NAMES = frozenset(("prev", "previous", "first", "last", "end"))
_LIVE = '[href]:not([href="#"], .disabled, .disabled *)'
"""On the last page the link often stays, greyed out."""
_ENABLED_PATH = "[not(contains(concat(@class, ../@class), 'disabled'))]"
_LIVE_PATH = f"[@href != '#']{_ENABLED_PATH}"


class NextLink(Struct, frozen=True):
    css: str
    """Its first match is the link, on later pages too. An XPath if it starts with `/` or `(`."""
    url: str


class _Link(NamedTuple):
    element: Element
    url: str
    weight: float
    numbering: Numbering | None
    """Given if the link is known only as the number after the current page's."""


def next_link(page: Page) -> NextLink | None:
    """None on a list's last page, and on a page that is not part of a list."""
    if page.kind != "html":
        return None
    tree = page.tree(noscript=needs_noscript(page))
    links = sorted((link for link in _links(page, tree) if link.weight >= _ENOUGH), key=lambda link: -link.weight)
    for url in list(dict.fromkeys(link.url for link in links))[:_MOST_TRIED]:
        same = sorted((link for link in links if link.url == url), key=lambda link: link.numbering is not None)
        for selector in (selector for link in same[:_MOST_TRIED] for selector in _selectors(link)):
            if _all_lead_to(url, selector, tree, page):
                return NextLink(selector, url)
    return next(_scripted_links(page, tree), None)


def _scripted_links(page: Page, tree: Document) -> Iterator[NextLink]:
    """Buttons that leave the address in a data attribute, for a script to follow."""
    for attribute in ("data-href", "data-url"):
        for button in tree.select(f":is(a, button)[{attribute}*='/'], :is(a, button)[{attribute}^='?']"):
            is_marked = button.attr("rel") == "next"
            said = label_weight(collapse(button.text), [])
            test = "@rel = 'next'" if is_marked else _text_test(button)
            if not test or not (is_marked or said > 0) or _is_disabled(button):
                continue
            address = button.attr(attribute) or ""
            url = resolve(address, page.base_url) or address
            weight = said + _name_weight(button) + _place_weight(button, None, False) + _address_weight(page.url, url)
            path = f"//{button.tag}[{test}]{_ENABLED_PATH}/@{attribute}"
            if weight >= _ENOUGH and tree.xpath(f"count({path}[. != string({path})])") == 0:
                yield NextLink(path, url)


def _all_lead_to(url: str, selector: str, tree: Document, page: Page) -> bool:
    """A match that leads elsewhere would still be there on the last page, and be followed."""
    matches = tree.xpath(selector) if selector.startswith("/") else tree.select(selector)
    assert isinstance(matches, list)
    return bool(matches) and all(isinstance(match, Element) and _target(match, page) == url for match in matches)


def _target(element: Element, page: Page) -> str:
    href = (element.attr("href") or "").strip()
    return resolve(href, page.base_url) or href


def _links(page: Page, tree: Document) -> Iterator[_Link]:
    """Each link that could be the one, with the weight of the signs that it is."""
    declared = {_target(link, page) for link in tree.select("link[rel~=next i][href]")}
    for element in tree.select("a[href], link[rel~=next i][href]"):
        href = (element.attr("href") or "").strip().lower()
        if not href or href.startswith(("#", "javascript:", "mailto:")):
            continue
        text = collapse(element.text)
        said, named = label_weight(text, _captions(element)), _name_weight(element)
        if not said and "page" in href and re.search(r"[^\W\d]", text):
            said = 1.0 * is_numbered_after(page.url, _target(element, page))
        if (said > 0 or named > 0 or text.isdecimal()) and not _is_disabled(element):
            url = _target(element, page)
            if url.partition("#")[0] != (page.url or "").partition("#")[0]:
                numbering = numbering_around(element)
                is_following = bool(numbering and _target(numbering.following, page) == url)
                weight = said + named + _place_weight(element, numbering, is_following)
                weight += _address_weight(page.url, url) + (element.tag == "a" and url in declared)
                weight += 1.5 * (named > 0 and not text and not _captions(element))
                if said > 0 or named > 0 or is_following:
                    yield _Link(element, url, weight, numbering if text.isdecimal() else None)


def _captions(link: Element) -> list[str]:
    """What a link says besides its text."""
    image = link.select_one("img[alt]")
    captions = (link.attr("aria-label"), link.attr("title"), image.attr("alt") if image is not None else None)
    return [caption for caption in captions if caption]


def _names(element: Element) -> str:
    return " ".join(element.attr(name) or "" for name in ("class", "id", "data-testid"))


def _name_weight(link: Element) -> float:
    """From what the page's code calls the link, its wrapper or its icon."""
    if "next" in (link.attr("rel") or "").lower().split():
        return 2.5
    if not _BACKWARD_NAMES.isdisjoint(words_of(_names(link))) and not ONWARD_NAME.search(_names(link)):
        return -1.0
    parent, icon = link.parent, link.select_one("img, i, span, svg")
    names = _names(link) + " " + (_names(icon) + " " + (icon.attr("src") or "")[-20:] if icon is not None else "")
    if (
        isinstance(parent, Element)
        and ONWARD_NAME.search(_names(parent))
        and len(list(islice(parent.iter_elements("a"), 2))) == 1
    ):
        names += " " + _names(parent)
    names = names.lower()
    return 0 if "prev" in names else 2.5 if "next" in names else 2.0 * bool(ONWARD_NAME.search(names))


def _wrappers(link: Element, count: int) -> list[Element]:
    """The link and its nearest ancestors, short of the body."""
    lineage = [node for node in (link, *link.ancestors) if isinstance(node, Element)]
    return lineage[: min(count, max(len(lineage) - 2, 1))]


def _is_disabled(link: Element) -> bool:
    return any("disabled" in _names(each) or each.attr("aria-disabled") == "true" for each in _wrappers(link, 2))


def _place_weight(link: Element, numbering: Numbering | None, is_following: bool) -> float:
    names = [f"{_names(each)} {each.attr('aria-label') or ''}" for each in _wrappers(link, 4)]
    if is_following:
        return 3.0 + bool(_PAGER.search(" ".join(names)))
    if _OTHER_THINGS.search(" ".join(names[:3])):
        return -2.0
    return 1.0 * bool(_PAGER.search(" ".join(names))) - (numbering is not None)


def _address_weight(here: str | None, there: str) -> float:
    """An address one page on speaks for a link. One that goes back or skips pages speaks against it."""
    ahead = pages_ahead(here, there)
    return 0.0 if ahead is None else 3.0 if ahead == 1 else -5.0


def _selectors(link: _Link) -> Iterator[str]:
    """Best first. None relies on a position, which shifts from page to page."""
    wrappers = _wrappers(link.element, 7)[1:]
    paths = [path for wrapper in wrappers if (path := _path_to(wrapper))]
    if link.numbering:
        yield from (link.numbering.xpath(path) for path in [*paths, link.numbering.holder])
        return
    scopes = [f"{mark.css} " for each in wrappers for mark in marks_of(each)[:1] if mark.cost < STABLE]
    names = list(_css_names(link.element))
    icons = [name for name in names if _ICON.search(name)]
    yield from (scope + name for name in names if name not in icons for scope in ("", *scopes))
    if test := _text_test(link.element):
        yield from (f"{path}//a[{test}]{_LIVE_PATH}" for path in (*paths[:1], "", *paths[1:]))
    yield from (scope + name for name in icons for scope in (*scopes, ""))


def _text_test(link: Element) -> str | None:
    """An XPath test for the link's words, up to any number, as in "Next 20"."""
    text = re.sub(r"[ \t\r\n]+", " ", link.text).strip(" ")
    start = re.split(r"[\d']", text)[0].strip(" ")
    if not start.strip():
        return None
    return f"normalize-space() = '{text}'" if start == text else f"starts-with(normalize-space(), '{start}')"


def _css_names(link: Element) -> Iterator[str]:
    if "next" in (link.attr("rel") or "").lower().split():
        yield f"{link.tag}[rel~=next]{_LIVE * (link.tag == 'a')}"
    yield from (f"a{css}{_LIVE}" for css in _onward_marks(link))
    if isinstance(link.parent, Element):
        yield from (f"{css} > a{_LIVE}" for css in _onward_marks(link.parent))
    for attribute in ("aria-label", "title"):
        caption = link.attr(attribute) or ""
        if (start := re.split(r"\s*(?:\d|[-–:(] )", caption)[0]) and label_weight(start, []) > 0:
            yield f"a[{attribute}{'^' * (start != caption)}={quote(start)}]{_LIVE}"
    for inner in link.select("*")[:3]:
        yield from (f"a:has({css}){_LIVE}" for css in _onward_marks(inner))
        if inner.tag == "img" and (alt := inner.attr("alt")) and label_weight(alt, []) > 0:
            yield f"a:has(img[alt={quote(alt)}]){_LIVE}"
        elif inner.tag == "img" and ONWARD_NAME.search(file := (inner.attr("src") or "").rpartition("/")[2]):
            yield f"a:has(img[src$={quote(file)}]){_LIVE}"


def _onward_marks(element: Element) -> list[str]:
    marks = (mark.css for mark in marks_of(element) if not mark.css.startswith(("[rel", "[aria-label")))
    return [css for css in marks if ONWARD_NAME.search(css) and "prev" not in css.lower()]


def _path_to(element: Element) -> str | None:
    """An XPath to the elements of the same id or class."""
    for attribute, names in (("id", [element.attr("id") or ""]), ("class", classes_of(element))):
        for name in sorted(names, key=lambda name: not _PAGER.search(name)):
            if re.fullmatch(r"[A-Za-z_-]{3,}", name) and not is_generated(name) and not is_state(name):
                return f"//*[@id = '{name}']" if attribute == "id" else f"//*[contains(@class, '{name}')]"
    return None
