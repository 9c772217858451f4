"""Which value identifies a row from one check to the next."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pagehound.record import Value
from pagehound.suggest.groups.outline import Box
from pagehound.suggest.naming import is_generated

_ID_ATTRIBUTE = re.compile(r"data-(?!test|user|author|track|ga-)[\w-]*?(?:id|sku|asin|slug)")
_NUMBERED = re.compile(r"([A-Za-z_-]*)\d+")
_ID_NAME = re.compile(r"(?:^|_)(?:id|sku|code|isbn|ean|symbol|ticker|ref|reference|version)$")
_UNSTEADY_NAME = re.compile(r"^(?:text|image|price|author|rank|pos|position|place|no|number|index)(?:_\d+)?$")
_SESSION = re.compile(r"[?&;/](?:s|sid|\w*sess\w*|\w*token|qid|pos|position|rank|index|sr)=", re.IGNORECASE)


def id_attribute(rows: Sequence[Box]) -> str | None:
    """The attribute in which the rows carry their own identifiers."""
    names = [name for name in rows[-1].element.attrs if _ID_ATTRIBUTE.fullmatch(name)]
    for name in [*sorted(names, key=len), "id"]:
        values = [row.element.attr(name) or "" for row in rows]
        if _are_unique(values) and (name != "id" or all(map(_is_lasting_id, values))) and not _count_up(values):
            return name
    return None


def key_of(columns: Mapping[str, Sequence[Value]]) -> str | None:
    """An identifier, the link, the title or an early column of words. Never a position or an amount."""
    texts = {name: [str(value or "") for value in values] for name, values in columns.items()}
    unique = {name: values for name, values in texts.items() if _are_unique(values) and not _UNSTEADY_NAME.match(name)}
    identifiers = [name for name in unique if _ID_NAME.search(name)]
    links = unique.pop("link", None)
    if links and not _count_up(links) and not any(map(_SESSION.search, links)):
        identifiers.append("link")
    is_post = "author" in columns and "text" in columns
    named = [name for name in list(texts)[:3] if name in unique and not is_post and _are_names(unique[name])]
    return next(iter(identifiers + [name for name in named if name != "date" or name == next(iter(texts))]), None)


def _are_unique(values: list[str]) -> bool:
    return all(values) and len(set(values)) == len(values)


def _is_lasting_id(value: str) -> bool:
    """`post-812` is; `ember812`, which a script counts out anew on each load, is not."""
    numbered = _NUMBERED.fullmatch(value)
    return bool(numbered and not is_generated(f"{numbered[1]}1"))


def _count_up(values: list[str]) -> bool:
    """Whether the values end in the rows' places on the page, or in a list of several pages."""
    found = [re.search(r"(\d{1,9})\D{0,9}$", value[-20:]) for value in values]
    numbers = [int(number[1]) for number in found if number]
    if len(numbers) < len(values) or any(not 0 < after - before <= 2 for before, after in pairwise(numbers)):
        return False
    return numbers[0] <= 2 or (numbers[0] < 1000 and (numbers[0] % 5 < 2 or numbers[0] % len(numbers) < 2))


def _are_names(values: list[str]) -> bool:
    """Words or calendar dates, as against amounts, times of day and "5 minutes ago"."""
    name = re.compile(r"^[^\d$€£+-]*[^\W\d]{2}|^\d{4}-\d\d-\d\d|^\d\d?[/.]\d\d?[/.]\d{4}")
    return sum(bool(name.search(value[:80])) for value in values) > 0.7 * len(values)
