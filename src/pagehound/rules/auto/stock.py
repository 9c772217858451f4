"""What a page shows of whether its product can be bought."""

from msgspec import Struct
from turbohtml import Element

from pagehound.rules.auto import shop_words as words
from pagehound.rules.auto.layout import Layout

_REACH = 250
_NOTICE_REACH = 40
_LONGEST_NOTICE = 50
_LONGEST_LABEL = 30
_DISABLED = "[disabled],[aria-disabled=true],.disabled"


class Signs(Struct):
    """How often each sign is shown near the heading."""

    buttons: int = 0
    disabled_buttons: int = 0
    in_stock: int = 0
    sold_out: int = 0
    pre_order: int = 0


def stock_signs(layout: Layout) -> Signs:
    signs = Signs()
    buttons = []
    for index in layout.near(_REACH):
        piece = layout.pieces[index]
        if len(piece.text) > _LONGEST_NOTICE or index == layout.start:
            continue
        text = " ".join(piece.text.lower().split())
        if words.SOLD_OUT.search(text):
            signs.sold_out += _is_status(index, layout)
        elif words.PRE_ORDER.search(text):
            signs.pre_order += _is_status(index, layout)
        elif words.BUY.search(text) and len(text) <= _LONGEST_LABEL:
            buttons.append(piece.element)
        elif words.IN_STOCK.search(text):
            signs.in_stock += _is_status(index, layout)
        elif (control := piece.element.closest("button,input,a")) and words.BUY_NAMES.search(layout.words(control)):
            buttons.append(control)
    disabled = [bool(button.closest(_DISABLED)) for button in buttons if _is_own(button, layout)]
    signs.buttons, signs.disabled_buttons = disabled.count(False), disabled.count(True)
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
    if words.VARIANT_NAMES.search(names):
        return False
    named = "stock" in names or "availab" in names or "cart" in names
    return layout.distance(index) <= _NOTICE_REACH * (3 if named else 1)
