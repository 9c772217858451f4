"""The prices that a page shows, each scored by how much it looks like the price of the page's own product."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from turbohtml import Element

from pagehound.rules.auto import shop_words as words
from pagehound.rules.auto.layout import Layout, Piece
from pagehound.rules.convert import Unconvertible
from pagehound.rules.convert.currencies import CURRENCY
from pagehound.rules.convert.locales import customs_of
from pagehound.rules.convert.prices import Amount, amounts_in, join_cents
from pagehound.rules.convert.text import plain

_REACH = 600
_SIDE_BY_SIDE = 5
_LONGEST_PIECE = 100
_DIGIT = re.compile(r"\d")
_SIGN = re.compile(CURRENCY)
_LAST_SIGN = re.compile(rf"{CURRENCY}\.?$")
_CENTS = re.compile(rf"(?:[.,]|{CURRENCY})? ?\d\d ?(?:{CURRENCY})?\*?")
_CENTS_NAMES = re.compile("cent|dec|frac|minor|penn|sup|price|small", re.IGNORECASE)
_ENDS_WHOLE = re.compile(r"(?<![.,]\d)(?<![.,])\d[.,]?$")
_BARE = re.compile(
    r"(?P<label>\D{2,20}: ?)?(?:[^\W\d]{1,3}\.? ?)?\d[\d.,' ]{0,14}(?:[:,.][-–]|\*|(?P<unit>[^\W\d]{1,6}\.?))?"
)
_GROUPED = re.compile(r"\d[.,' ]\d\d")
_CURRENCY_ICON = (
    ":scope > i:is([class*=inr], [class*=rupee], [class*=-rub], [class*=-try], [class*=-eur], [class*=usd])"
)
_FONT_SIZE = re.compile(r"font(?:-size)?\s*:[^;\d]{0,20}(\d{1,3})p[xt]")


class Shown(Struct):
    value: float
    sign: str | None
    index: int
    score: float
    old: bool
    """Struck out, or marked as a former or list price."""
    other: bool
    """Marked as something else: a fee, a saving, an instalment, a price per kilo."""
    apart: bool
    """Hidden, or outside the page's main part."""
    in_card: bool = False


def shown_prices(layout: Layout, locale: str | None) -> list[Shown]:
    """The prices around the heading, the likeliest first."""
    if customs_of(locale).decimal != ",":
        locale = None  # English is often declared wrongly, and a shop's `$19.990` is in pesos
    prices: list[Shown] = []
    taken = 0
    for index in layout.near(_REACH):
        piece = layout.pieces[index]
        if index < taken or len(piece.text) > _LONGEST_PIECE or not _DIGIT.search(piece.text):
            continue
        text, taken = _whole_text(layout.pieces, index)
        prices += _prices_in(plain(text), index, taken, layout, locale)
    _weigh_reductions(prices)
    _mark_cards(prices, layout)
    return sorted(prices, key=lambda price: -price.score)


def _whole_text(pieces: list[Piece], index: int) -> tuple[str, int]:
    """A piece with the currency and cents that are set apart from it, and the index of the next piece."""
    piece = pieces[index]
    text, end = piece.text, index + 1
    after = [other.text for other in pieces[end : end + 3] if _is_beside(piece, other)]
    if _ENDS_WHOLE.search(text):
        for count in (1, 2):
            if len(after) >= count and _are_cents(piece, "".join(after[:count]), pieces[index + count].element):
                text, end, after = f"{text} {''.join(after[:count])}", end + count, after[count:]
                break
    if not _SIGN.search(text):
        before = pieces[index - 1] if index else piece
        sign = None if _DIGIT.search(before.text) else _LAST_SIGN.search(before.text[-8:])
        if sign and _is_beside(piece, before):
            text = sign[0] + text
        elif after and (sign := _SIGN.match(after[0].lstrip(",.-– "))) and not _DIGIT.search(after[0][:6]):
            text = f"{text} {sign[0]}"
    return join_cents(" ".join(text.split())), end


def _are_cents(whole: Piece, text: str, element: Element) -> bool:
    """Whether the two digits after a whole number are its cents, and not a second price or a count."""
    if not _CENTS.fullmatch(text) or (_SIGN.search(text) and _SIGN.search(whole.text)):
        return False
    if _is_struck([whole.element]) != _is_struck([element]) and element.parent != whole.element:
        return False
    is_marked = not text[0].isdigit() or not whole.text[-1].isdigit()
    is_nested = element.parent == whole.element or element.tag in ("sup", "small", "sub")
    return is_marked or is_nested or bool(_CENTS_NAMES.search(element.attr("class") or ""))


def _is_beside(one: Piece, other: Piece) -> bool:
    """Whether two pieces have a parent or a grandparent in common."""
    mine, theirs = one.element.parent, other.element.parent
    return mine in (theirs, other.element) or theirs == one.element or mine == (theirs and theirs.parent)


def _prices_in(text: str, index: int, end: int, layout: Layout, locale: str | None) -> Iterator[Shown]:
    if not _SIGN.search(text) and not _is_bare_price(text, index, layout):
        return
    try:
        amounts = list(amounts_in(text, locale))
    except Unconvertible:
        return
    last = 0
    for amount in amounts:
        if amount.value > 0 and (amount.sign or not _SIGN.search(text)):
            label = text[last : amount.start].strip() or _neighbour(layout, index, index - 1)
            unit = text[amount.end :].strip() or _neighbour(layout, index, end)
            yield _scored(amount, index, layout, label.lower()[-30:], unit.lower(), len(text))
            last = amount.end


def _is_bare_price(text: str, index: int, layout: Layout) -> bool:
    """A figure whose currency is an icon, an unknown word or absent must be called a price, by a name or a label."""
    if not (bare := _BARE.fullmatch(text)):
        return False
    lineage = layout.lineage(layout.pieces[index].element, 2)
    label = bare["label"] or _neighbour(layout, index, index - 1)
    is_signed = text.endswith(":-") or lineage[0].select_one(_CURRENCY_ICON) is not None
    if is_signed or words.PRICE_LABEL.search(label.lower()):
        return True
    is_amount = not bare["unit"] or bool(_GROUPED.search(text))  # `3 offers` is none
    return not bare["label"] and is_amount and _is_named_price(lineage, layout)


def _neighbour(layout: Layout, index: int, other: int) -> str:
    """The words that another piece adds to this one, if it is near and is no price or sentence itself."""
    if other == index - 1 and other > 0 and _SIGN.fullmatch(layout.pieces[other].text):
        other -= 1
    if not 0 <= other < len(layout.pieces) or not _is_beside(layout.pieces[index], layout.pieces[other]):
        return ""
    piece = layout.pieces[other]
    apart = piece.element.tag in ("p", "div", "li", "h1") and piece.element != layout.pieces[index].element.parent
    if len(piece.text) > 30 or _DIGIT.search(piece.text) or (apart and not piece.text.endswith(":")):
        return ""
    return piece.text


def _is_named_price(lineage: list[Element], layout: Layout) -> bool:
    return any(words.PRICE_NAMES.search(layout.words(element)) for element in lineage)


def _scored(amount: Amount, index: int, layout: Layout, label: str, unit: str, length: int) -> Shown:
    lineage = layout.lineage(layout.pieces[index].element, 4)
    standing = layout.standing(lineage[0])
    names = " ".join(map(layout.words, lineage[:2]))
    wider_names = " ".join(map(layout.words, lineage[:3]))
    struck, said_old = _is_struck(lineage), bool(words.OLD_LABEL.search(label))
    said_other = bool(words.OTHER_LABEL.search(label) or words.OTHER_UNIT.match(unit))
    named_other = bool(words.OTHER_NAMES.search(wider_names))
    is_price = words.PRICE_NAMES.search(names) or words.PRICE_LABEL.search(label)
    score = (
        4
        - math.log2(1 + layout.distance(index) / 10)
        + (3 if is_price else 2 if _is_named_price(lineage, layout) else 0)
        + 1.5 * bool(words.CURRENT_NAMES.search(f"{names} {label}") or lineage[0].closest("ins"))
        + 2 * _is_large(lineage[:2])
        - 1.5 * (amount.sign is None)
        - min(3, max(0, length - (amount.end - amount.start) - 8) / 8)
        - (6 if struck else 2 * said_old)
        - 4 * said_other
        - 3 * named_other
        - 3 * standing.hidden
        - 4 * standing.aside
        - 3 * standing.linked
    )
    old = struck or said_old or bool(words.OLD_NAMES.search(names))
    apart = standing.hidden or standing.aside
    return Shown(amount.value, amount.sign, index, score, old, said_other or named_other, apart)


def _weigh_reductions(prices: list[Shown]) -> None:
    """Of two prices side by side the higher is usually the former, though only a style sheet may say so."""
    for place, price in enumerate(prices):
        lower = [
            near
            for near in prices[max(0, place - 3) : place + 4]
            if abs(near.index - price.index) <= _SIDE_BY_SIDE and near.value < price.value
            if not (near.old or near.other or near.apart)
        ]
        if lower and price.old:
            price.score -= 4
        elif any(near.value > price.value / 3 for near in lower):
            price.score -= 0.75


def _is_struck(lineage: list[Element]) -> bool:
    return any(e.tag in ("del", "s", "strike") or "line-through" in (e.attr("style") or "") for e in lineage)


def _is_large(lineage: list[Element]) -> bool:
    sizes = (_FONT_SIZE.search(element.attr("style") or "") for element in lineage)
    return any(size and int(size[1]) >= 20 for size in sizes) or any(e.tag in ("h2", "h3") for e in lineage)


def _mark_cards(prices: list[Shown], layout: Layout) -> None:
    """A price is on a card, of a listing or of related products, if its like recurs in blocks with links."""
    elements = [layout.pieces[price.index].element for price in prices]
    kinds = [(layout.standing(element).path, element.attr("class")) for element in elements]
    lineages = [layout.lineage(element, 10) for element in elements]
    held = Counter((kind, above) for kind, lineage in zip(kinds, lineages, strict=True) for above in lineage)
    cards: dict[Element, int] = {}
    for kind, lineage in zip(kinds, lineages, strict=True):
        own = [above for above in lineage if held[kind, above] <= 2]
        if own and (own[-1].matches("a[href]") or own[-1].select_one("a[href]:not([href^='#'])")):
            cards[own[-1]] = layout.standing(own[-1]).path
    alike = Counter((path, layout.words(card).partition(" ")[0]) for card, path in cards.items())
    for price, lineage in zip(prices, lineages, strict=True):
        if any(up in cards and alike[cards[up], layout.words(up).partition(" ")[0]] >= 3 for up in lineage):
            price.in_card = True
            price.score -= 5
