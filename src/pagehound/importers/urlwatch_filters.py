"""The filter chain of a urlwatch or webchanges job."""

import re
from collections.abc import Iterator
from typing import Any

from pagehound.importers import regexes, selectors
from pagehound.importers.draft import NEVER_RUN, Unfit
from pagehound.importers.selectors import Selector
from pagehound.importers.sieve import Sieve, sees_beyond_text

MAX_FILTERS = 100
_BY_NAME = {f"element-by-{name}": name for name in ("id", "class", "style", "tag")}
_MAIN_OPTION = {
    "css": "selector",
    "xpath": "path",
    "jq": "query",
    "grep": "re",
    "grepi": "re",
    "keep_lines_containing": "text",
    "delete_lines_containing": "text",
    "re.sub": "pattern",
    "re.findall": "pattern",
    **_BY_NAME,
}
_TO_TEXT = ("html2text", "pdf2text", "pypdf", "format-json", "jsontoyaml")
_HARMLESS = ("strip", "striplines", "reverse", "absolute_links")
_RESHAPING = ("beautify", "pretty-xml", "format-xml", "sha1sum", "sha256sum", "hexdump", "base64", "ascii85")
_PICKING = ("grep", "keep_lines_containing")
_HIDING = ("grepi", "delete_lines_containing")


def apply_filters(sieve: Sieve, given: object, *, markdown: bool) -> None:
    """`markdown` says that a plain `html2text` keeps link addresses, as it does in webchanges."""
    steps = list(_steps(given))
    if any(kind == "ocr" for kind, _ in steps):
        raise Unfit("its `ocr` filter reads text in an image, which Pagehound cannot")
    chain = _Chain(sieve, markdown)
    for index, (kind, options) in enumerate(steps):
        try:
            chain.add(kind, options)
        except Unfit as reason:
            chain.stop(kind, options, str(reason), [kind for kind, _ in steps[index + 1 :]])
            break


def _steps(given: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """The old form is one string, such as `css:body,html2text`."""
    if isinstance(given, str):
        given = [{kind: value} for kind, _, value in (step.partition(":") for step in given.split(","))]
    if not isinstance(given, list) or len(given) > MAX_FILTERS:
        raise Unfit(f"its filters are not a list of at most {MAX_FILTERS}")
    for step in filter(None, given):
        kind, options = next(iter(step.items())) if isinstance(step, dict) else (str(step), None)
        kind = kind.strip()
        yield kind, options if isinstance(options, dict) else {_MAIN_OPTION.get(kind, ""): options} if options else {}


class _Chain:
    def __init__(self, sieve: Sieve, markdown: bool) -> None:
        self.sieve = sieve
        self._default_method = "html2text" if markdown else "re"
        self._reshaped = False

    def add(self, kind: str, options: dict[str, Any]) -> None:
        sieve = self.sieve
        if kind in ("css", "xpath", "jq") or kind in _BY_NAME:
            self._select(kind, options)
        elif kind in _TO_TEXT:
            if sieve.regexes:
                raise Unfit("the filters before it work on the HTML")
            sieve.source, self._reshaped = False, kind == "jsontoyaml"
            self._note_links(kind, options)
        elif kind in (*_PICKING, *_HIDING, "re.sub", "re.findall"):
            self._filter_text(kind, options)
        elif kind == "sort" and "separator" not in options:
            sieve.presets = ["order"]
        elif kind in _RESHAPING:
            self._reshaped = True
        elif kind not in _HARMLESS:
            raise Unfit(NEVER_RUN if kind in ("shellpipe", "execute") else "Pagehound has no such filter")

    def stop(self, kind: str, options: dict[str, Any], why: str, rest: list[str]) -> None:
        """Later filters would get other input than they were written for."""
        sieve, value = self.sieve, options.get(_MAIN_OPTION.get(kind, "?"), "")
        if kind in ("css", "xpath") and "html2text" in rest and not sieve.regexes:
            sieve.source = sieve.source and sees_beyond_text(Selector("css", str(value)))
        sieve.lose(f"filter {kind} {value}".strip(), why)
        done = (*_HARMLESS, *_RESHAPING, *(() if sieve.source else _TO_TEXT))
        if lost := [later for later in rest if later not in done]:
            sieve.lose(f"filter {', '.join(lost)}", f"it follows `{kind}`")

    def _note_links(self, kind: str, options: dict[str, Any]) -> None:
        method = options.get("method") or options.get("") or self._default_method
        if kind == "html2text" and method in ("pyhtml2text", "html2text") and not options.get("ignore_links"):
            self.sieve.draft.omit("link addresses", "only visible text is compared; add a rule with `attr: href`")

    def _select(self, kind: str, options: dict[str, Any]) -> None:
        sieve = self.sieve
        if sieve.regexes or sieve.is_json or (not sieve.source and kind != "jq"):
            raise Unfit("a selector cannot follow a filter of text")
        selector = _selector(kind, _text(options, _MAIN_OPTION.get(kind, "")))
        if sieve.selection:
            selector = selectors.within(sieve.selection[0], selector)
        sliced = _sliced(selector, options)
        if (exclude := options.get("exclude")) and sliced.is_positional:
            sieve.lose(f"exclude {exclude}", "removing elements would shift what the selector counts")
        elif exclude:
            sieve.removed.append(("exclude", Selector("xpath" if kind == "xpath" else "css", str(exclude))))
        sieve.selection = [sliced]

    def _filter_text(self, kind: str, options: dict[str, Any]) -> None:
        sieve, hides = self.sieve, kind in (*_HIDING, "re.sub")
        if self._reshaped or sieve.is_json:
            raise Unfit("it works on lines that Pagehound does not lay out")
        if kind != "re.findall":
            sieve.check_lines(picking=not hides)
        key = next((key for key in ("text", "re", "pattern") if key in options), "re")
        pattern = regexes.literal(_text(options, key)) if key == "text" else _text(options, key)
        group = regexes.scoped(
            pattern if hides else regexes.portable(pattern, source=sieve.source), "-m" * kind.startswith("re.")
        )
        if kind == "re.sub" and re.search(r"\\[\dg]", str(options.get("repl"))):
            raise Unfit("its replacement reuses a part of the match")
        if kind == "re.findall":
            sieve.regexes.append(regexes.all_but([group]))
        elif hides:
            sieve.regexes.append(group if kind == "re.sub" else regexes.lines_with(group))
            sieve.by_lines = True
        else:
            sieve.regexes.append(regexes.lines_without([group]))
            sieve.by_lines = True


def _text(options: dict[str, Any], key: str) -> str:
    if not isinstance(value := options.get(key), str) or not value:
        raise Unfit(f"it has no `{key}`")
    return value


def _selector(kind: str, value: str) -> Selector:
    if kind == "jq":
        return selectors.from_jq(value)
    if kind in ("css", "element-by-tag"):
        return selectors.checked(Selector("css", value))
    if kind != "xpath":
        value = f"//*[@{_MAIN_OPTION[kind]}={selectors.xpath_text(value)}]"
    return selectors.checked(Selector("xpath", value))


def _sliced(selector: Selector, options: dict[str, Any]) -> Selector:
    skip, most = (str(options.get(key) or 0) for key in ("skip", "maxitems"))
    if skip == most == "0":
        return selector
    if not re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{skip} {most}"):
        raise Unfit("`skip` and `maxitems` are not whole numbers")
    last = f" and position() <= {int(skip) + int(most)}" if int(most) else ""
    return Selector("xpath", f"({selectors.as_xpath(selector)})[position() > {skip}{last}]")
