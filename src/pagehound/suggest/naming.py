"""Which of an element's names say what it is, and so outlast a rebuild and hold on the site's other pages."""

import re
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element


class Mark(NamedTuple):
    """A piece of CSS that an element matches. The higher the cost, the likelier it is to stop matching."""

    css: str
    cost: float


STABLE = 3.5
"""A mark that costs less names what the element is."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\da-zA-Z_]+")
_CLASS = re.compile(r"[^ \t\n\f\r]+")
_BUILT = re.compile(
    r"(css|sc|jsx|jss|svelte|emotion|styled|framer|astro|ng-tns|yui|ember|ext-gen|radix|mui)-?(?=.*[\dA-Z])"
    r"|(css|sc)-[a-z]{5,8}$|_ng|_[\da-zA-Z]{4,7}$|:|data-v-"
)
_MODULE = re.compile(r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z][A-Za-z-]*_{2,3}|[A-Za-z_-]{5,}?(?:__|--))([\w-]{5,8})$")
_STATE = re.compile(
    r"(^|[-_])(active|selected|current|open|opened|closed|hover|focus|focused|visible|hidden|hide|show|shown|"
    r"loaded|loading|lazy\w*|disabled|checked|expanded|collapsed|odd|even|first|last|alt|unread|online|offline|"
    r"animated|initialized|(in|out-?of)[-_]?stock|(un)?available|sold-?out)($|[-_])"
    r"|^(is|has|no|not|ng|category|tag|status|format)[-_]|^(js|(bg|row|alt|windowbg)\d)$",
    re.IGNORECASE,
)
_STYLING = re.compile(
    r"-?([mp][trblxyse]?|[wh]|d|z|[gf]|u|fa[srb]?|col|cols|grid|gap|flex|bg|font|fs|fw|align|justify|items|order|"
    r"offset|pull|push|float|border|rounded|shadow|leading|tracking|space|min|max|overflow|position|span|"
    r"margin|padding|small|medium|large|xs|sm|md|lg|xl|color|colour|uk|pure)(-|\d|$)"
    r"|text-(?!content|body)|.*[:\[/@!]|a-(size|color|spacing|text|section|row|column|span)"
    r"|(clear\w*|cf|row|container(-fluid)?|wrap(per)?|inner|outer|left|right|center|block|inline(-\w+)?|relative|"
    r"absolute|fixed|bold|strong|italic|uppercase|truncate|nowrap|columns?|red|green|blue|gr[ae]y|white|black)$"
)
_CONTENT_WORDS = frozenset(("price", "title", "name", "author", "user", "username", "date", "time", "body"))
_CONTENT_WORDS |= {"content", "text", "message", "description", "summary", "product", "post", "comment"}
_CONTENT_WORDS |= {"article", "headline", "brand", "sku", "rating", "stock", "availability"}
_NAMING_ATTRIBUTE = re.compile(
    r"data-(test\w*(-id)?|qa(-\w+)?|cy|e2e|hook|auto\w*(-id)?|field|label|th|column|col|stat|role|component|ui|"
    r"(element|selenium)(-id)?)$"
)
_VALUE_COSTS = {"itemprop": 0.8, "property": 1.0, "name": 1.5, "itemtype": 2.0, "rel": 2.5, "for": 2.5}
_VALUE_COSTS |= {
    "headers": 2.5,
    "slot": 2.5,
    "role": 3.0,
    "aria-labelledby": 3.0,
    "aria-label": 4.5,
    "type": 4.5,
}
_TAG_COSTS = dict.fromkeys(("h1", "title", "main"), 1.4)
_TAG_COSTS |= dict.fromkeys(("article", "time", "address", "header", "footer", "nav", "aside", "head"), 3.0)
_TAG_COSTS |= dict.fromkeys(("div", "span", "font", "body", "html"), 4.5)


def escape(name: str) -> str:
    """A name as a CSS identifier, as the browsers' `CSS.escape` writes it."""
    if name == "-":
        return "\\-"
    return re.sub(r"(?:^|(?<=^-))[0-9]|[^\w\-\xa0-\U0010ffff]", _escaped, name, flags=re.ASCII)


def quote(value: str) -> str:
    """A value as a CSS string."""
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', _escaped, value) + '"'


def _escaped(match: re.Match[str]) -> str:
    character = match[0]
    plain = "!" <= character <= "~" and not character.isdigit()
    return f"\\{character}" if plain else f"\\{ord(character):x} "


def words_of(name: str) -> list[str]:
    """`productCard__title` gives `product`, `card` and `title`."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether a program made the name: a hash from the site's build, or the number of one item."""
    if _BUILT.match(name) or re.search(r"\d{3}", name):
        return True
    return any(_is_random(part) for part in re.split(r"[\W_]+", name))


def _is_random(part: str) -> bool:
    if len(part) < 5 or not part.isascii():
        return False
    if re.search(r"\d[A-Za-z]+\d|^\d.*[A-Za-z]{3}|[A-Za-z]\d+[a-z]", part):
        return not re.fullmatch(r"[a-z]{3,}[24][a-z]{3,}", part)  # add2cart
    words = _WORD.findall(part)
    unspoken = not re.search("[aeiouy]", part, re.IGNORECASE) and not part.islower()
    return unspoken or (len(words) > 2 and len(part) / len(words) < 2.5)


def is_state(name: str) -> bool:
    """Whether a class tells how the element is just now, or where it stands in a list."""
    return bool(_STATE.search(name))


@lru_cache(maxsize=8192)
def _class_mark(name: str) -> Mark | None:
    module = _MODULE.match(name)
    if module and not is_generated(module[1]) and re.search(r"\d|.[A-Z]", module[2]) and is_generated(module[2]):
        return Mark(f"[class*={quote(module[1])}]", 2.8)
    if is_generated(name) or is_state(name):
        return None
    if _STYLING.match(name):
        cost = 5.5
    elif len(name) < 3 or re.search(r"\d", name):
        cost = 4.0
    else:
        cost = (1.6 if _CONTENT_WORDS.intersection(words_of(name)) else 2.0) + 0.6 * ("--" in name)
    return Mark(f".{escape(name)}", cost)


def classes_of(element: Element) -> list[str]:
    names = element.attr("class")
    return _CLASS.findall(names) if names else []


def meaningful_classes(element: Element) -> list[str]:
    """The classes that say what the element is, best first."""
    marks = {name: mark for name in classes_of(element) if (mark := _class_mark(name))}
    good = (name for name, mark in marks.items() if mark.cost < STABLE and mark.css.startswith("."))
    return sorted(good, key=lambda name: marks[name].cost)


def tag_mark(element: Element) -> Mark:
    tag = element.tag
    return Mark(escape(tag), _TAG_COSTS.get(tag, 2.5 if "-" in tag else 3.5))


def marks_of(element: Element) -> list[Mark]:
    """The element's id, classes and attributes as CSS, best first, less generated and passing ones."""
    marks = [mark for name in classes_of(element) if (mark := _class_mark(name))]
    for name in element.attrs:
        if name != "class" and (mark := _attribute_mark(name, element.attr(name) or "")):
            marks.append(mark)
    return sorted(dict.fromkeys(marks), key=lambda mark: mark.cost)


def _attribute_mark(name: str, value: str) -> Mark | None:
    if name == "id":
        return _id_mark(value)
    cost = 1.2 if _NAMING_ATTRIBUTE.match(name) else _VALUE_COSTS.get(name)
    if cost and 0 < len(value) <= 60 and not is_generated(value):
        return Mark(f"[{name}={quote(value)}]", cost + 3 * bool(re.search(r"\d", value)))
    if name.startswith("data-") and not is_generated(name) and not is_state(name):
        return Mark(f"[{escape(name)}]", 3.2 if _CONTENT_WORDS.intersection(words_of(name)) else 4.6)
    return None


def _id_mark(value: str) -> Mark | None:
    numbered = re.fullmatch(r"([A-Za-z][A-Za-z_-]{2,})\d+", value)
    if numbered and not _BUILT.match(value):
        return Mark(f"[id^={quote(numbered[1])}]", 3.0)
    if not value or value[0].isdigit() or is_generated(value):
        return None
    is_slug = len(re.split("[-_]+", value)) > 4  # made from the page's own heading
    return Mark(f"#{escape(value)}", 4.0 if is_slug or re.search(r"\d", value) else 1.0)
