"""Browser bookmarks and OPML. Folders become tags."""

import re
from collections.abc import Iterator

from turbohtml import Token, TokenType, tokenize, unescape

from pagehound.importers.draft import Draft, Source, tag_list

MAX_FOLDERS = 20
_OWN_FOLDERS = ("personal_toolbar_folder", "unfiled_bookmarks_folder")
_OUTLINE = re.compile(r"<outline\b((?:(?!</?outline\b).)*+)|(</outline)", re.DOTALL | re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(text|title|xmlurl|url)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def read_bookmarks(text: str) -> Source:
    return Source("bookmarks", _bookmarks(text))


def read_opml(text: str) -> Source:
    return Source("OPML", _outlines(text))


def _bookmarks(text: str) -> Iterator[Draft]:
    folders: list[str] = []
    heading, opened, words = "", None, []
    for token in tokenize(text + "<p>"):
        if token.type == TokenType.TEXT:
            words.append(token.data or "")
            continue
        if opened and opened.tag == "a":
            yield _bookmark(opened, "".join(words), folders)
        elif opened and all(opened.attr(name) is None for name in _OWN_FOLDERS):
            heading = "".join(words)
        starts = token.type == TokenType.START_TAG
        opened, words = token if starts and token.tag in ("a", "h3") else None, []
        if token.tag == "dl" and starts:
            folders.append(heading)
            heading = ""
        elif token.tag == "dl":
            del folders[-1:]


def _bookmark(link: Token, title: str, folders: list[str]) -> Draft:
    draft = Draft(link.attr("feedurl") or link.attr("href") or "", title)
    draft.set(tags=[*filter(None, folders[:MAX_FOLDERS]), *tag_list(link.attr("tags") or "")])
    return draft


def _outlines(text: str) -> Iterator[Draft]:
    """No XML parser is used: real exports leave quotes and `<` in their descriptions, and no entity is wanted."""
    folders: list[str] = []
    for found in _OUTLINE.finditer(_COMMENT.sub("", text)):
        if found[2]:
            del folders[-1:]
            continue
        given = {name.lower(): _decoded(one or other) for name, one, other in reversed(_ATTRIBUTE.findall(found[1]))}
        title, url = given.get("title") or given.get("text", ""), given.get("xmlurl") or given.get("url", "")
        is_leaf = re.search(r"/>\s*+(?:</\w+>\s*+)*+\Z", found[1].rstrip()[-200:])
        if url or is_leaf:
            draft = Draft(url, title)
            draft.set(tags=list(filter(None, folders[:MAX_FOLDERS])))
            yield draft
        if not is_leaf:
            folders.append("" if url else title)


def _decoded(value: str) -> str:
    """Only whole references, so that a URL's bare `&copy=1` stays."""
    return _ENTITY.sub(lambda reference: unescape(reference[0]), value)
