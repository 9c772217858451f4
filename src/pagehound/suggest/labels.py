"""XPath that finds a value by the words beside it, which CSS cannot see."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Text

from pagehound.page.text import collapse
from pagehound.suggest.naming import meaningful_classes

_LEAD = re.compile(r"(?:^|[|·•,;(\d]\s*)([^\d|·•,;(:#]{2,30}[:#]|(?:\w+ )?(?:by|von|par|por|door))\s*$", re.I)
_WORDS_BEFORE = re.compile(r"(?<!\S)((?:[^\d\s]+ ){0,2}[^\d\s]+)\s*$")
_TRAIL = re.compile(r"\s*[|·•(]|\s+[-–—/]\s|[,;]\s")


def _literal(text: str) -> str:
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def _spaced(element: Element) -> str:
    """What XPath's normalize-space() gives, which leaves no-break spaces alone."""
    return re.sub(r"[ \t\r\n]+", " ", element.text).strip(" ")


def _node_test(element: Element) -> str:
    return element.tag if re.fullmatch(r"[a-z][a-z\d-]*", element.tag) else "*"


def label_paths(wrappers: list[Element]) -> Iterator[tuple[str, float]]:
    """Paths and their costs for a value that follows a label: `<th>Weight</th><td>2 kg</td>`."""
    outer = wrappers[-1]
    siblings = (node for node in outer.previous_siblings if isinstance(node, Element | Text))
    label = next((node for node in islice(siblings, 4) if node.text.strip()), None)
    if not isinstance(label, Element) or not 1 < len(text := _spaced(label)) <= 40:
        return
    is_sure = label.tag in ("th", "dt", "label") or text.rstrip().endswith((":", "："))
    is_sure |= any(re.search("label|key|term", name, re.I) for name in meaningful_classes(label))
    if re.search(r"\d", text) and not is_sure:
        return
    path = f"//{_node_test(label)}[normalize-space()={_literal(text)}]/following-sibling::{_node_test(outer)}[1]"
    yield path, 2.5 if is_sure else 6.0 if label.tag in ("td", "b", "strong") else 9.0


def cutting_paths(element: Element, value: str) -> Iterator[str]:
    """Paths that cut the value out of the element's text, where a label or a separator sets it off."""
    text = _spaced(element)
    found = re.search(r"\s+".join(map(re.escape, value.split())), text, re.IGNORECASE)
    if not found:
        return
    before, after = text[: found.start()], text[found.end() :]
    lead, trail = _LEAD.search(before[-80:]), _TRAIL.match(after)
    if re.fullmatch(r"\S*\d\S*", value):  # a figure or a code is set off by any words
        lead, trail = lead or _WORDS_BEFORE.search(before[-80:]), re.match(r"[\s)%]", after) or trail
    if (collapse(before) and not lead) or (collapse(after) and not trail) or not (lead or trail):
        return
    label, separator = lead[1].strip() if lead else "", trail[0] if trail else ""
    tag = _node_test(element)
    holds = f"contains(., {_literal(label or separator.strip())})"
    tests = [f"[contains(@class, {_literal(name)})]" for name in meaningful_classes(element)[:1]]
    for test in (*tests, "", f"[not(.//{tag}[{holds}])]"):
        path = f"normalize-space(//{tag}{test}[{holds}])"
        if label:
            path = f"substring-after({path}, {_literal(label)})"
            path = f"normalize-space({path})" if separator.isspace() else path
        if separator:
            path = f"substring-before(concat({path}, {_literal(separator)}), {_literal(separator)})"
        yield f"normalize-space(translate({path}, '\xa0', ' '))" if "\xa0" in text else f"normalize-space({path})"


def line_regex(text: str, value: str) -> str | None:
    """For plain text: a regex for what follows the value's label on its line."""
    found = re.search(r"\s+".join(map(re.escape, value.split())), text, re.IGNORECASE)
    if not found:
        return None
    line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
    ends_line = not text[found.end() :].partition("\n")[0].strip()
    if not (lead := _WORDS_BEFORE.search(collapse(line))) or (not ends_line and " " in value):
        return None
    label = r"\s+".join(map(re.escape, lead[1].split()))
    return label + r"[ \t]*" + (r"(.*\S)" if ends_line else r"(\S*\w)")
