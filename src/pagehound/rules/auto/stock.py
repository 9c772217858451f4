"""What a page shows of whether its product can be bought."""

from msgspec import Struct
from turbohtml import Element

from pagehound.rules.auto import shop_words as words
from pagehound.rules.auto.layout import Layout

_REACH = 250
_STATUS_REACH = 80
_LONGEST_NOTICE = 70
_CONTROL = "button,a,input,[role=button],[onclick],[class*=btn i],[class*=button i]"
_DISABLED = "[disabled],[aria-disabled=true],.disabled"
_VARIANT = ("size", "swatch", "variant", "option", "colour", "color", "store")


class Signs(Struct):
    """How often each sign is shown near the heading."""

    buttons: int = 0
    disabled_buttons: int = 0
    in_stock: int = 0
    sold_out: int = 0
    pre_order: int = 0


def stock_signs(layout: Layout) -> Signs:
    signs = Signs()
    for index in layout.near(_REACH):
        piece = layout.pieces[index]
        if len(piece.text) > _LONGEST_NOTICE or index == layout.start:
            continue
        text = " ".join(piece.text.lower().split())
        if words.SOLD_OUT.search(text):
            signs.sold_out += _is_status(index, layout)
        elif words.PRE_ORDER.search(text):
            signs.pre_order += _is_status(index, layout)
        elif words.BUY.search(text) and _is_own(piece.element, layout):
            if piece.element.closest(_DISABLED):
                signs.disabled_buttons += 1
            elif piece.element.closest(_CONTROL):
                signs.buttons += 1
        elif words.IN_STOCK.search(text):
            signs.in_stock += _is_status(index, layout)
    return signs


def _is_own(element: Element, layout: Layout) -> bool:
    standing = layout.standing(element)
    return not standing.hidden and not standing.aside


def _is_status(index: int, layout: Layout) -> bool:
    """Whether a notice is about the product itself, and not one size of it or another product."""
    element = layout.pieces[index].element
    names = " ".join(map(layout.words, layout.lineage(element, 3)))
    if not _is_own(element, layout) or layout.standing(element).linked or element.closest("label"):
        return False
    if any(word in names.split() for word in _VARIANT):
        return False
    return layout.distance(index) <= _STATUS_REACH or "stock" in names or "availab" in names
