"""Which slot of a record is its body, title, price, author, date, image or link."""

import math
import re
from collections.abc import Callable, Iterable

from pagehound.suggest.groups.slots import Slot

_FLOW = frozenset(
    (
        *("p", "div", "blockquote", "pre", "code", "ul", "ol", "span", "font", "b", "i", "u", "em", "strong"),
        *("a", "img", "center"),
    )
)
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BODY_WORDS = frozenset(
    (
        "body",
        "content",
        "text",
        "message",
        "msg",
        "description",
        "desc",
        "summary",
        "excerpt",
        "teaser",
        "entry",
    )
)
_SIGNATURE = re.compile("sig(?:nature)?$|profile|userinfo")
_TITLE_WORDS = frozenset(("title", "name", "headline", "heading", "subject", "titleline", "topictitle"))
_AUTHOR = re.compile("author|user(?:name)?$|byline|poster|nick|member$|creator|reviewer|^fn$|^by$")
_NOT_A_NAME = frozenset(("title", "rank", "avatar", "count", "status", "location", "date", "posts", "badge"))
_PROFILE_URL = re.compile(
    r"\b(?:u|users?|members?|memberlist|profiles?|authors?|people|showuser)\b[/.?=-]", re.I
)
_FORMER_WORDS = frozenset(
    ("old", "was", "before", "compare", "original", "rrp", "msrp", "strike", "save", "saving")
)
_CURRENCY = (
    r"(?:[$€£¥₹₽₩₺₴₪฿円元]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|PLN|SEK|NOK|DKK|INR|kr|zł|Kč|Ft|lei|руб|грн|Rs)\b)"
)
_PRICE = re.compile(rf"{_CURRENCY}\.? ?\d|\d[.,-]* ?{_CURRENCY}")
_DATE = re.compile(
    r"\b\d{4}[-/.年]\d\d?[-/.月]\d|\b\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?\b|\b\d\d?:\d\d"
    r"|\b\d\d?(?:\.|st|nd|rd|th)?[ -](?:de )?[^\W\d]{3,}\.?,?[ -](?:de )?(?:19|20)\d\d\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?(?:st|nd|rd|th)?\b"
    r"|\b\d\d?(?:st|nd|rd|th)? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"|\b(?:ago|yesterday|today|назад)\b|\b(?:vor|hace|il y a) \d",
    re.IGNORECASE,
)
_DATE_WORDS = frozenset(("date", "time", "published", "posted", "created", "timestamp", "age", "datetime"))
_MEMBERSHIP = re.compile("join|regist|since|seit|profile|user|extra|edit", re.IGNORECASE)
_ACTION_URL = re.compile(
    r"^(?:javascript|mailto|tel):|^#?$|reply|quote|report|cart|wishlist|compare|share|vote|login"
)
_IMAGE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")


def body_of(slots: list[Slot]) -> Slot | None:
    """The slot that holds the whole of a record's running text, however many paragraphs that has."""
    body = _best(slots, _as_body)
    while body and (inner := _sole_text_block(body)):
        body = inner
    return body


def written_in(body: Slot) -> set[Slot]:
    """The body and the slots that are part of its text, as against a heading or a date that stands in it."""
    return set(body.inside()).difference(*(fixture.inside() for fixture in _fixtures(body)))


def title_of(slots: list[Slot]) -> Slot | None:
    return _best(slots, _as_title)


def price_of(slots: list[Slot]) -> Slot | None:
    return _best(slots, _as_price)


def author_of(slots: list[Slot]) -> Slot | None:
    return _best(slots, _as_author)


def date_of(slots: list[Slot]) -> Slot | None:
    return _best(slots, _as_date)


def image_of(slots: list[Slot]) -> Slot | None:
    return _best(slots, _as_image)


def link_of(slots: list[Slot], title: Slot | None) -> Slot | None:
    """The title's link, else the first that leads somewhere else from each row."""
    near = {*title.inside(), *title.lineage()} if title else set()

    def fit(slot: Slot) -> float:
        links = slot.attributes("href")
        if slot.first.tag != "a" or len(set(links)) < 2:
            return 0
        if slot in near:
            return 3 * slot.share
        if _part(_ACTION_URL, links) > 0.5 or _part(_PROFILE_URL, links) > 0.5 or slot.share < 0.7:
            return 0
        return slot.share * len(set(links)) / len(links)

    return _best(slots, fit)


def date_attribute(slot: Slot) -> str | None:
    """The attribute with the full date, which stays the same while "5 minutes ago" moves on."""
    for name in ("datetime", "title"):
        if len(values := slot.attributes(name)) == len(slot.boxes) and _part(_DATE, values) == 1:
            return name
    return None


def image_attribute(slot: Slot) -> str:
    """The attribute with the address, which on a page that loads images late is not `src`."""
    return max(_IMAGE_SOURCES, key=lambda name: len(set(slot.attributes(name))))


def _best(slots: Iterable[Slot], fit: Callable[[Slot], float]) -> Slot | None:
    """The earliest of the slots that fit best."""
    fits = {slot: fit(slot) for slot in slots if slot.share >= 0.3}
    return max((slot for slot in fits if fits[slot] > 0), key=lambda slot: fits[slot], default=None)


def _part(pattern: re.Pattern[str], values: list[str]) -> float:
    return sum(bool(pattern.search(value)) for value in values) / max(len(values), 1)


def _near_words(slot: Slot) -> set[str]:
    """Its own words and those of its two nearest wrappers, short of the row."""
    return {word for each in list(slot.lineage())[:3] if each.parent for word in each.words}


def _fixtures(slot: Slot) -> list[Slot]:
    """The children that the site's layout puts there, unlike the paragraphs and quotes that a writer does."""
    repeated = {child.first.kind for child in slot.children if child.repeat and child.share < slot.share}
    usual = (child for child in slot.children if child.share > 0.75 * slot.share and child.length)
    return [child for child in usual if not _is_flow(child, repeated)]


def _is_flow(slot: Slot, repeated: set[str]) -> bool:
    box = slot.first
    if "quote" in slot.words or box.tag == "blockquote":
        return slot.words.isdisjoint(_BODY_WORDS) and slot.share < 1
    if box.classes:
        return box.kind in repeated and box.tag in ("p", "div") and not _fixtures(slot)
    return box.tag in _FLOW and not _fixtures(slot)


def _as_body(slot: Slot) -> float:
    if slot.share < 0.6 or slot.first.tag in _HEADINGS or not slot.length:
        return 0
    fixtures = _fixtures(slot)
    lengths = [
        box.prose - sum(child.boxes[row].prose for child in fixtures if row in child.boxes)
        for row, box in slot.boxes.items()
    ]
    named = any(word.endswith(tuple(_BODY_WORDS)) for word in slot.words)
    if max(lengths) < (20 if named else 70) or len(set(lengths)) < 2 or (slot.length < 80 and _as_date(slot)):
        return 0
    fit = sum(map(math.sqrt, lengths)) * (1.5 if named else 1) * (0.7 if fixtures else 1)
    return fit * (0.2 if any(map(_SIGNATURE.search, _near_words(slot))) else 1)


def _sole_text_block(slot: Slot) -> Slot | None:
    """The one paragraph of a card, where the slot also holds the card's other parts."""
    fixtures = _fixtures(slot)
    blocks = [child for child in slot.children if child not in fixtures and child.length]
    longest = max(blocks, key=lambda child: child.length * child.share, default=None)
    if longest is None or slot.has_own_text or not (fixtures or slot.parent is None):
        return None
    block = longest.first
    is_sole = all(sum(child.kind == block.kind for child in box.children) <= 1 for box in slot.boxes.values())
    rivals = [child for child in blocks if child is not longest and child.length > 60]
    return longest if is_sole and not rivals else None


def _as_title(slot: Slot) -> float:
    box = slot.first
    if not 2 < slot.length < 250 or not (slot.has_own_text or box.tag in _HEADINGS or box.tag == "a"):
        return 0
    in_heading = any(each.first.tag in _HEADINGS for each in list(slot.lineage())[:3])
    named = not _TITLE_WORDS.isdisjoint(slot.words | (slot.parent.words if slot.parent else set()))
    signs = 2 * in_heading + 1.5 * named + (box.linked and slot.length > 8)
    if not signs or slot.variety < 0.5 or not slot.texts[0].strip("#0123456789 ") or _is_fact(slot):
        return 0
    return (signs + min(slot.length, 60) / 40) * slot.share * slot.variety * (1 if slot.has_own_text else 0.8)


def _is_fact(slot: Slot) -> bool:
    return slot.length < 28 and max(_part(_DATE, slot.texts), _part(_PRICE, slot.texts)) > 0.7


def _as_price(slot: Slot) -> float:
    if not 0 < slot.length < 40:
        return 0
    words = _near_words(slot)
    named = any("price" in word for word in words)
    priced = _part(_PRICE, slot.texts)
    is_number = named and all(re.fullmatch(r"\d[\d., ]*", text) for text in slot.texts)
    if (priced < 0.6 and not is_number) or (slot.length > 20 and not named):
        return 0
    former = not _FORMER_WORDS.isdisjoint(words) or any(
        each.first.tag in ("del", "s", "strike") for each in slot.lineage()
    )
    several = sum(len(_PRICE.findall(text)) > 1 for text in slot.texts) / len(slot.texts)
    return (
        slot.share * (1 + priced + named - slot.length / 100) * (0.2 if former else 1) * (1 - 0.7 * several)
    )


def _as_author(slot: Slot) -> float:
    if not 1 < slot.length < 40 or not (slot.has_own_text or slot.first.tag == "a"):
        return 0
    profile = _part(_PROFILE_URL, slot.attributes("href")) > 0.5
    named, near = any(map(_AUTHOR.search, slot.words)), any(map(_AUTHOR.search, _near_words(slot)))
    signs = 2 * profile + 1.5 * named + near * (slot.first.linked or "name" in slot.words)
    if not signs or not _NOT_A_NAME.isdisjoint(slot.words) or _is_fact(slot):
        return 0
    if all(text.replace(",", "").replace(".", "").isdigit() for text in slot.texts):
        return 0
    return signs * slot.share * (1 if slot.variety else 0.4)


def _as_date(slot: Slot) -> float:
    is_time = slot.first.tag == "time"
    if slot.length > 70 or not (slot.has_own_text or is_time):
        return 0
    named = is_time or not _DATE_WORDS.isdisjoint(slot.words)
    dated = 1.0 if date_attribute(slot) else _part(_DATE, slot.texts)
    if dated < 0.6 and not (named and all(re.search(r"\d", text) for text in slot.texts)):
        return 0
    context = " ".join(
        (*_near_words(slot), slot.parent.texts[0] if slot.parent and slot.parent.length < 50 else "")
    )
    fit = (1 + dated + named + is_time + slot.variety) * slot.share
    only_clock = all(len(text) < 9 and ":" in text for text in slot.texts) and not date_attribute(slot)
    return fit * (0.3 if _MEMBERSHIP.search(context + slot.texts[0]) or only_clock else 1)


def _as_image(slot: Slot) -> float:
    if slot.first.tag != "img":
        return 0
    variety = len(set(slot.attributes(image_attribute(slot)))) / len(slot.boxes)
    return slot.share * variety if variety > 0.6 else 0
