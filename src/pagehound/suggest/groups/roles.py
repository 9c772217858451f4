"""Which slot of a record is its title, price, author, date, image or link."""

import re

from pagehound.suggest.groups.names import words_on
from pagehound.suggest.groups.outline import HEADINGS, Box
from pagehound.suggest.groups.sale import is_former
from pagehound.suggest.groups.slots import Slot, fittest

_TITLE_WORDS = frozenset(("title", "name", "headline", "heading", "subject", "titleline", "topictitle"))
_AUTHOR = re.compile("author|user(?:name)?$|byline|poster|nick|member$|creator|reviewer|^fn$|^by$")
_PERSON = re.compile(f"{_AUTHOR.pattern}|avatar|profile")
_NOT_A_NAME = frozenset(("title", "rank", "avatar", "count", "status", "location", "date", "posts", "badge"))
_PROFILE_URL = re.compile(
    r"\b(?:u|users?|members?|memberlist|profile?s?|authors?|people|showuser|perfil|mitglied(?:er)?|membres?)\b[/.?=-]",
    re.IGNORECASE,
)
_CURRENCY = r"(?:[$€£¥₹₽₩₺₴₪฿円元]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|PLN|SEK|NOK|DKK|INR|kr|zł|Kč|Ft|lei|руб|грн|Rs)\b)"
_PRICE = re.compile(rf"{_CURRENCY}\.? ?\d|\d[.,-]* ?{_CURRENCY}")
_DATE = re.compile(
    r"\b\d{4}[-/.年]\d\d?[-/.月]\d|\b\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?\b|\b\d\d?:\d\d"
    r"|\b\d\d?(?:\.|st|nd|rd|th)?[ -](?:de )?[^\W\d]{3,}\.?,?[ -](?:de )?(?:19|20)\d\d\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?(?:st|nd|rd|th)?\b"
    r"|\b\d\d?(?:st|nd|rd|th)? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"|\b(?:ago|yesterday|today|назад)\b|\b(?:vor|hace|il y a) \d|^\d\d? ?(?:[hdwy]|mo|min|hr|yr)s?$",
    re.IGNORECASE,
)
_DATE_WORDS = frozenset(("date", "time", "published", "posted", "created", "timestamp", "age", "datetime"))
_MEMBERSHIP = re.compile("join|regist|since|seit|profile|user|extra|edit", re.IGNORECASE)
_ACTION_URL = re.compile(r"^(?:javascript|mailto|tel):|^#?$|reply|quote|report|cart|wishlist|compare|share|vote|login")
_IMAGE_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")


def title_of(slots: list[Slot]) -> Slot | None:
    return fittest(slots, _as_title)


def price_of(slots: list[Slot]) -> Slot | None:
    return fittest(slots, _as_price)


def author_of(slots: list[Slot]) -> Slot | None:
    return fittest(slots, _as_author)


def signer_of(slots: list[Slot]) -> Slot | None:
    """In a post that nothing marks the author of, the first short text that stands out."""
    short = (slot for slot in slots if slot.has_own_text and 2 < slot.length < 25 and slot.share > 0.8)
    names = (slot for slot in short if _stands_out(slot) and slot.variety and not _is_fact(slot))
    return next((slot for slot in names if all(re.search(r"[^\W\d]", text) for text in slot.texts)), None)


def date_of(slots: list[Slot]) -> Slot | None:
    return fittest(slots, as_date)


def image_of(slots: list[Slot]) -> Slot | None:
    return fittest(slots, _as_image)


def link_of(slots: list[Slot], title: Slot | None) -> Slot | None:
    """The title's link, else the first that leads somewhere else from each row."""
    near = {*title.inside(), *title.lineage()} if title else set()

    def fit(slot: Slot) -> float:
        links = slot.attributes("href")
        if slot.first.tag != "a" or len(set(links)) < 2 or (slot not in near and _is_about_a_person(slot)):
            return 0
        if slot in near:
            return 3 * slot.share
        if _part(_ACTION_URL, links) > 0.5 or slot.share < 0.7:
            return 0
        return slot.share * len(set(links)) / len(links)

    return fittest(slots, fit)


def tells_a_date(box: Box) -> bool:
    return box.tag == "time" or (1 < len(box.own_text) < 80 and bool(_DATE.search(box.own_text)))


def names_a_person(box: Box) -> bool:
    is_profile = bool(_PROFILE_URL.search(box.element.attr("href") or ""))
    return 1 < box.length < 40 and (is_profile or any(map(_AUTHOR.search, words_on(box))))


def date_attribute(slot: Slot) -> str | None:
    """The attribute with the full date, which stays the same while "5 minutes ago" moves on."""
    for name in ("datetime", "title"):
        if len(values := slot.attributes(name)) == len(slot.boxes) and _part(_DATE, values) == 1 and len(values[0]) > 8:
            return name
    return None


def image_attribute(slot: Slot) -> str:
    """The attribute with the address, which on a page that loads images late is not `src`."""
    return max(_IMAGE_SOURCES, key=lambda name: len(set(slot.attributes(name))))


def _part(pattern: re.Pattern[str], values: list[str]) -> float:
    return sum(bool(pattern.search(value)) for value in values) / max(len(values), 1)


def _as_title(slot: Slot) -> float:
    box = slot.first
    if not 2 < slot.length < 250 or not (slot.has_own_text or box.tag in HEADINGS or box.tag == "a"):
        return 0
    in_heading = any(each.first.tag in HEADINGS for each in list(slot.lineage())[:3])
    named = not _TITLE_WORDS.isdisjoint(slot.words | (slot.parent.words if slot.parent else set()))
    signs = 2 * in_heading + 1.5 * named + (box.linked and slot.length > 8)
    if not signs or slot.variety < 0.2 or not slot.texts[0].strip("#0123456789 ") or _is_fact(slot):
        return 0
    if _is_about_a_person(slot) or (slot.share < 0.6 and not in_heading):
        return 0
    return (signs + min(slot.length, 60) / 40) * slot.share * slot.variety * (1 if slot.has_own_text else 0.8)


def _is_about_a_person(slot: Slot) -> bool:
    links = [link for each in list(slot.lineage())[:2] for link in each.attributes("href")]
    return _part(_PROFILE_URL, links) > 0.5 or any(map(_PERSON.search, slot.near_words))


def _stands_out(slot: Slot) -> bool:
    return slot.first.linked or slot.first.tag in ("b", "strong", "cite")


def _is_fact(slot: Slot) -> bool:
    return slot.length < 28 and max(_part(_DATE, slot.texts), _part(_PRICE, slot.texts)) > 0.7


def _as_price(slot: Slot) -> float:
    if not 0 < slot.length < 40:
        return 0
    words = slot.near_words
    named = any("price" in word for word in words)
    priced = _part(_PRICE, slot.texts)
    is_number = named and all(re.fullmatch(r"\d[\d., ]*", text) for text in slot.texts)
    if (priced < 0.6 and not is_number) or (slot.length > 20 and not named):
        return 0
    former = any(is_former(each.first) for each in list(slot.lineage())[:-1][:3])
    several = sum(len(_PRICE.findall(text)) > 1 for text in slot.texts) / len(slot.texts)
    return slot.share * (1 + priced + named - slot.length / 100) * (0.2 if former else 1) * (1 - 0.7 * several)


def _as_author(slot: Slot) -> float:
    if not 1 < slot.length < 40 or not (slot.has_own_text or slot.first.tag == "a"):
        return 0
    profile = _part(_PROFILE_URL, slot.attributes("href")) > 0.5
    named, near = any(map(_AUTHOR.search, slot.words)), any(map(_AUTHOR.search, slot.near_words))
    signs = 2 * profile + 1.5 * named + near * (_stands_out(slot) or "name" in slot.words)
    if not signs or not _NOT_A_NAME.isdisjoint(slot.words) or _is_fact(slot):
        return 0
    if all(text.replace(",", "").replace(".", "").isdigit() for text in slot.texts):
        return 0
    return (signs - slot.length / 100) * slot.share * (1 if slot.variety else 0.4)


def as_date(slot: Slot) -> float:
    is_time = slot.first.tag == "time"
    if slot.length > 70 or not (slot.has_own_text or is_time):
        return 0
    named = is_time or not _DATE_WORDS.isdisjoint(slot.words)
    dated = 1.0 if date_attribute(slot) else _part(_DATE, slot.texts)
    if dated < 0.6 and not (named and all(re.search(r"\d", text) for text in slot.texts)):
        return 0
    context = " ".join((*slot.near_words, slot.parent.texts[0] if slot.parent and slot.parent.length < 50 else ""))
    fit = (1 + dated + named + is_time + slot.variety) * slot.share
    only_clock = all(len(text) < 9 and ":" in text for text in slot.texts) and not date_attribute(slot)
    return fit * (0.3 if _MEMBERSHIP.search(context + slot.texts[0]) or only_clock else 1)


def _as_image(slot: Slot) -> float:
    if slot.first.tag != "img" or _is_about_a_person(slot):
        return 0
    variety = len(set(slot.attributes(image_attribute(slot)))) / len(slot.boxes)
    return slot.share * variety if variety > 0.6 else 0
