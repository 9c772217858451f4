"""Plain names for groups and fields."""

import re
from collections.abc import Container

from pagehound.suggest.groups.outline import Box
from pagehound.suggest.naming import meaningful_classes, words_of

_SIGNS = {"%": " percent ", "#": " number "}
_RECORDS = (
    *("comment", "review", "answer", "product", "job", "event", "topic", "thread", "post", "quote", "book"),
    *("article", "result", "offer", "listing", "recipe", "video", "release", "issue", "question"),
)
_FILLER = frozenset(
    ("js", "item", "wrap", "wrapper", "container", "inner", "box", "block", "card", "value", "field", "the")
)


def plain_name(text: str) -> str:
    """`Unit price (€)` and `unitPrice` give `unit_price`, which a condition can name. May be empty."""
    text = re.sub(r"\[\w{1,3}\]|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text)
    name = "_".join(re.findall(r"[^\W_]+", text.translate(str.maketrans(_SIGNS)).lower())[:5])
    return f"_{name}" if name[:1].isdigit() else name


def unused_name(name: str, taken: Container[str]) -> str:
    unused, number = name, 1
    while unused in taken:
        number += 1
        unused = f"{name}_{number}"
    return unused


def words_on(box: Box) -> list[str]:
    """The words in an element's classes and naming attributes."""
    attributes = (box.element.attr(name) or "" for name in ("itemprop", "rel", "data-testid", "data-hook"))
    return words_of(" ".join((*attributes, *(box.classes or [box.series]))))


def name_on(box: Box) -> str:
    """What the page calls an element: `brand` for `product-card__brand`. May be empty."""
    given = box.element.attr("itemprop") or box.element.attr("data-testid")
    name = given or next(iter(meaningful_classes(box.element)), "")
    words = [word for word in words_of(name.rpartition("__")[2]) if word not in _FILLER]
    return "_".join(([word for word in words if word not in _RECORDS] or words)[-2:])


def group_name(row: Box, fields: Container[str]) -> str:
    if "price" in fields:
        return "products"
    words = {*words_on(row), *words_of(row.element.attr("itemtype") or "")}
    if "author" in fields and "text" in fields and words.isdisjoint(_RECORDS[:3]):
        return "posts"
    noun = next((noun for noun in _RECORDS if noun in words or noun == row.tag), None)
    return f"{noun or ('row' if row.tag == 'tr' else 'item')}s"
