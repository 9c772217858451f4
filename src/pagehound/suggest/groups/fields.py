"""The named fields of a set of rows."""

import re
import statistics
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from pagehound.page import Page
from pagehound.page.urls import resolve
from pagehound.rules.convert import read_price
from pagehound.rules.spec import FieldSpec
from pagehound.suggest.groups import roles
from pagehound.suggest.groups.body import body_of, written_in
from pagehound.suggest.groups.keys import id_attribute
from pagehound.suggest.groups.names import name_on, plain_name, unused_name
from pagehound.suggest.groups.outline import Box, Outline
from pagehound.suggest.groups.rows import RowSet
from pagehound.suggest.groups.sale import current_price_selector
from pagehound.suggest.groups.selectors import companion_path, field_selector, scoped
from pagehound.suggest.groups.shapes import likeness, named, spread
from pagehound.suggest.groups.slots import Slot, slots_of
from pagehound.suggest.groups.tables import headings_of
from pagehound.suggest.groups.threads import text_block

_MOST_DETAILS = 6
_RANK = re.compile(r"#\d+|\d+[.)]")
_STATE_WORDS = frozenset(("stock", "instock", "availability", "status", "badge"))
_CONTROL_WORDS = frozenset(("btn", "button", "cart", "wishlist", "compare", "share", "icon", "sr", "tooltip"))


class _Choice(NamedTuple):
    name: str
    slot: Slot
    attr: str | None = None


def fields_of(page: Page, outline: Outline, row_set: RowSet) -> dict[str, FieldSpec]:
    first, *rest = rows = row_set.rows
    stands_apart = (
        row_set.are_posts and len(rest) > 0 and likeness(named(outline.shape(first)), named(row_set.shape)) < 0.5
    )
    slots = slots_of(outline, rest if stands_apart else rows)
    slot_of = {box.element: slot for slot in slots for box in slot.boxes.values()}
    fields = {"id": FieldSpec(attr=attr, limit=1)} if (attr := id_attribute(rows)) else {}
    if not any(slot.offset and slot.length for slot in slots) and (columns := _columns(row_set)):
        fields = {} if "id" in columns else fields
        fields |= columns
        link = roles.link_of(slots, None)
        choices = [_Choice("link", link, "href")] if link else []
    elif page.kind == "xml":
        choices = [_Choice(plain_name(slot.first.tag) or "text", slot) for slot in slots if slot.has_own_text]
    else:
        choices = list(_choices(slots))
    taken: set[FieldSpec] = set()
    for choice in choices:
        if choice.name == "price" and (css := current_price_selector(outline, choice.slot, page.language)):
            fields[unused_name("price", fields)] = FieldSpec(css=css, limit=1, as_="price")
        elif (spec := _located(choice, slot_of)) and spec not in taken:
            taken.add(spec)
            fields[unused_name(choice.name, fields)] = replace(spec, as_=_conversion(choice, page))
    return fields | _for_opening_post(outline, rows, fields) if row_set.are_posts else fields


def _for_opening_post(outline: Outline, rows: list[Box], fields: dict[str, FieldSpec]) -> dict[str, FieldSpec]:
    """The fields that find nothing in the first post, each with a second selector for it."""
    post, *replies = spread(rows, 16)
    body = text_block(outline, post)
    slot_of = {slot.first.element: slot for slot in slots_of(outline, [post])}
    byline = [slot for slot in slot_of.values() if not body.holds(slot.first)]
    found = {"text": slot_of.get(body.element), "author": roles.author_of(byline), "date": roles.date_of(byline)}
    widened = {}
    for name, slot in found.items():
        spec = fields.get(name)
        if not (spec and spec.css and slot and slot.parent) or (spec.attr and not slot.attributes(spec.attr)):
            continue
        css = scoped(spec.css)
        if post.element.select_one(css) is None and (own := field_selector(slot, slot_of)):
            either = f"{css}, {scoped(own)}"
            if all(reply.element.select_one(either) == reply.element.select_one(css) for reply in replies):
                widened[name] = replace(spec, css=either)
    return widened


def _columns(row_set: RowSet) -> dict[str, FieldSpec]:
    """A field for each cell, if the rows are of a table of data and not of one that lays out a page."""
    rows = row_set.rows
    width = statistics.mode(len(row.children) for row in rows)
    model = next(row for row in rows if len(row.children) == width)
    headings = headings_of(model)
    sizes = [row.end - row.start for row in rows]
    if (
        model.tag != "tr"
        or statistics.median(sizes) > (8 if headings and (width > 2 or not row_set.are_posts) else 1.5) * width + 1
    ):
        return {}
    columns: dict[str, FieldSpec] = {}
    for index, cell in enumerate(model.children):
        if any(row.children[index].length for row in rows if len(row.children) == width):
            name = (plain_name(headings[index]) if headings else "") or name_on(cell) or f"column_{index + 1}"
            place = 1 + sum(isinstance(node, Element) for node in cell.element.previous_siblings)
            columns[unused_name(name, columns)] = FieldSpec(css=f"> :nth-child({place})", limit=1)
    return columns


def _choices(slots: list[Slot]) -> Iterator[_Choice]:
    body = body_of(slots)
    written = written_in(body) if body else set()
    free = [slot for slot in slots if slot not in written]
    author, date, price = roles.author_of(free), roles.date_of(free), roles.price_of(free)
    facts = _covered(author, price) | {slot for slot in _covered(date) if slot is date or not slot.first.linked}
    title = roles.title_of([slot for slot in free if slot not in facts])
    if body and date and not (author or price or (title and title.first.linked)):
        author = roles.signer_of([slot for slot in free if slot not in facts and slot is not title])
    is_post = bool(body and author)
    link = roles.link_of([slot for slot in free if slot not in _covered(author) or slot.parent is None], title)
    image = None if is_post and not title else roles.image_of(free)
    found = [
        title and _Choice("title", title),
        link and _Choice("link", link, "href"),
        price and _Choice("price", price),
        author and _Choice("author", author),
        date and _Choice("date", date, roles.date_attribute(date)),
        body and _Choice("text", body),
        image and _Choice("image", image, roles.image_attribute(image)),
    ]
    yield from filter(None, found)
    if not is_post:  # a poster's rank and number of posts would change on every one of their posts
        covered = facts | _covered(title) | set(body.lineage() if body else ())
        said = [slot.texts for slot in (title, price, author, date, body) if slot]
        yield from _details([slot for slot in free if slot not in covered], said)


def _covered(*slots: Slot | None) -> set[Slot]:
    """The slots whose text overlaps that of these."""
    return {each for slot in slots if slot for each in (*slot.inside(), *slot.lineage())}


def _details(slots: list[Slot], said: list[list[str]]) -> Iterator[_Choice]:
    """The other short texts that differ between rows, or that tell a state such as being in stock."""
    covered: set[Slot] = set()
    count = 0
    for slot in slots:
        if slot in covered or slot.repeat > 2 or not slot.has_own_text or slot.length > 300 or _is_control(slot):
            continue
        is_rank = all(map(_RANK.fullmatch, slot.texts))
        tells = (slot.variety > 0 and not is_rank) or not _STATE_WORDS.isdisjoint(slot.words)
        name = next(filter(None, (name_on(each.first) for each in list(slot.lineage())[:2] if each.parent)), "")
        if tells and slot.texts not in said and (name or slot.share > 0.7) and count < _MOST_DETAILS:
            yield _Choice(plain_name(name) or ("detail" if said else "text"), slot)
            covered.update(slot.inside())
            said = [*said, slot.texts]
            count += 1


def _is_control(slot: Slot) -> bool:
    return any(
        each.first.tag == "button" or not _CONTROL_WORDS.isdisjoint(each.words)
        for each in list(slot.lineage())[:-1][:2]
    )


def _located(choice: _Choice, slot_of: dict[Element, Slot]) -> FieldSpec | None:
    slot = choice.slot
    if slot.offset:
        return FieldSpec(xpath=companion_path(slot), attr=choice.attr, limit=1)
    if slot.parent is None:
        return FieldSpec(attr=choice.attr, limit=1)
    css = field_selector(slot, slot_of)
    return FieldSpec(css=css, attr=choice.attr, limit=1) if css else None


def _conversion(choice: _Choice, page: Page) -> Literal["url", "price"] | None:
    """Only one that works on this page: a saved file has no address to resolve relative links against."""
    if choice.name in ("link", "image") and choice.attr:
        links = choice.slot.attributes(choice.attr)
        return "url" if all(resolve(link.strip(), page.base_url) for link in links) else None
    if choice.name == "price" and all(read_price(text, page.language) is not None for text in choice.slot.texts):
        return "price"
    return None
