"""A fetched or saved page, and the views of it that rules use."""

import copy
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec
import turbohtml
from turbohtml import Document

from pagehound.errors import PageError
from pagehound.page.kinds import Kind, charset_of, kind_of
from pagehound.page.structured import json_ld_blocks, whole_characters
from pagehound.page.text import lines_of, tidy_lines
lazy from pagehound.page.encoding import decode, encoding_of
lazy from pagehound.page.feed import read_entries
lazy from pagehound.page.pdf import pdf_text
lazy from pagehound.page.urls import resolve
lazy from pagehound.page.xml import parse_xml

_SHADOW_ROOT = "template[shadowrootmode]"


class Page:
    """The bytes of a page. Each view is made on first use, and raises PageError if the page has none."""

    def __init__(
        self,
        body: bytes | str,
        url: str | None = None,
        content_type: str | None = None,
        status: int | None = None,
    ) -> None:
        if isinstance(body, str):
            body = body.encode("utf-8", "replace")
            content_type = f"{(content_type or '').partition(';')[0]}; charset=utf-8"
        self.body = body
        self.url = url
        self.content_type = content_type
        self.status = status
        self._trees: dict[tuple[bool, str], Document] = {}
        self._texts: dict[tuple[bool, str], str] = {}
        self._shadowed: set[bool] = set()

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.body, self.content_type)

    @cached_property
    def source(self) -> str:
        """What regexes and patterns search: the decoded body, or a PDF's text."""
        if self.kind == "binary":
            raise PageError("unreadable", f"this is not a page but a file ({self.content_type or 'binary data'})")
        if self.kind == "pdf":
            return pdf_text(self.body)
        return decode(self.body, self.encoding)

    @cached_property
    def encoding(self) -> str:
        """The encoding that a browser would read the page in."""
        charset = charset_of(self.content_type)
        if self.kind != "html":
            return encoding_of(self.body, self.kind, charset)
        if charset and not self._trees:  # only a byte-order mark outranks it, so a regex needs no tree
            with suppress(LookupError):
                return turbohtml.parse(self.body[:3], encoding=charset).encoding or "UTF-8"
        return self.tree().encoding or "UTF-8"

    @property
    def has_plain_ascii(self) -> bool:
        """Whether ASCII text is in the source exactly where it is in the bytes."""
        return self.kind == "html" and self.encoding in ("UTF-8", "windows-1252")

    def tree(self, *, noscript: bool = False, remove: str = "") -> Document:
        """The tree that a browser builds, less what the CSS selector `remove` matches. Do not change it.

        Text, JSON and a PDF's text are shown as a browser shows plain text, in a `<pre>`.
        """
        key = noscript, remove
        if key not in self._trees:
            if remove:
                self._trees[key] = copy.deepcopy(self.tree(noscript=noscript)).remove(remove)
            elif self.kind == "html":
                self._trees[key] = self._html_tree(noscript)
            elif self.kind in ("xml", "feed"):
                self._trees[key] = parse_xml(self.source)
            else:
                self._trees[key] = turbohtml.parse(f"<!doctype html><pre>\n{turbohtml.escape(self.source)}")
        return self._trees[key]

    def _html_tree(self, noscript: bool) -> Document:
        """Few pages have declarative shadow roots, and only a tree that has not attached them shows whether."""
        tree = self._parse_html(scripting=not noscript, shadow_roots=False)
        if tree.select_one(_SHADOW_ROOT) is None:
            return tree
        self._shadowed.add(noscript)
        return self._parse_html(scripting=not noscript, shadow_roots=True)

    def _parse_html(self, scripting: bool, shadow_roots: bool) -> Document:
        options = {
            "detect_encoding": True,
            "positions": False,
            "scripting": scripting,
            "allow_declarative_shadow_roots": shadow_roots,
        }
        try:
            return turbohtml.parse(self.body, encoding=charset_of(self.content_type), **options)
        except LookupError:  # a browser ignores a charset that it does not know
            return turbohtml.parse(self.body, encoding=None, **options)

    def text(self, *, noscript: bool = False, remove: str = "", last_use: bool = False) -> str:
        """The visible text, with a line for each block.

        `last_use` is quicker, but uses up the tree: nobody may still hold it, and the next view parses again.
        """
        key = noscript, remove
        if key not in self._texts:
            self._texts[key] = self._visible_text(noscript, remove, last_use)
        return self._texts[key]

    def _visible_text(self, noscript: bool, remove: str, last_use: bool) -> str:
        if self.kind == "json":
            return tidy_lines(msgspec.json.format(msgspec.json.encode(self.json, order="sorted")).decode())
        if self.kind == "feed":
            return tidy_lines("\n".join(entry[name] or "" for entry in self.entries for name in ("title", "text")))
        if self.kind == "xml":
            return tidy_lines("\n".join(self.tree(remove=remove).strings))
        if self.kind != "html":
            return tidy_lines(self.source)
        tree = self._composed_tree(noscript, remove)
        if last_use:
            self._trees.pop((noscript, remove), None)
        text = lines_of(tree, noscript=noscript, consume=last_use)
        if not text and not noscript:  # some forums put all of their content in <noscript>
            return self.text(noscript=True, remove=remove)
        return text

    def _composed_tree(self, noscript: bool, remove: str) -> Document:
        """The tree with its declarative shadow roots in place: a reader sees them, unlike selectors."""
        tree = self.tree(noscript=noscript, remove=remove)
        if noscript not in self._shadowed:
            return tree
        tree = self._parse_html(scripting=not noscript, shadow_roots=False)
        while template := tree.select_one(_SHADOW_ROOT):
            template.replace_with(*template.children[0].children)
        return tree.remove(remove) if remove else tree

    @cached_property
    def json(self) -> Any:
        """A JSON response's value. Other pages have none, unless their body is JSON under another type."""
        try:
            return msgspec.json.decode(whole_characters(self.source))
        except (msgspec.DecodeError, RecursionError) as error:
            raise PageError("unreadable", f"the page is not valid JSON ({error})") from None

    @cached_property
    def json_ld(self) -> list[Any]:
        """Each JSON-LD block of an HTML page that parses."""
        return json_ld_blocks(self.tree()) if self.kind == "html" else []

    @cached_property
    def entries(self) -> list[dict[str, str | None]]:
        """A feed's entries, with the columns in `feed.COLUMNS`."""
        return read_entries(self.source, self.url)

    @cached_property
    def language(self) -> str | None:
        """The language tag that the page declares, such as `de-CH`."""
        root = self.tree().root if self.kind == "html" else None
        if root is None:
            return None
        meta = self.tree().select_one("head > meta[http-equiv=content-language i]")
        return root.attr("lang") or root.attr("xml:lang") or (meta.attr("content") if meta else None)

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against: `<base href>`, else the page's own URL."""
        base = self.tree().select_one("base[href]") if self.kind == "html" else None
        href = base and base.attr("href")
        return (resolve(href, self.url) if href else None) or self.url
