"""`auto: availability`: a member of schema.org's ItemAvailability."""

import re

from pagehound.rules.auto import shop_words
from pagehound.rules.auto.price import Sale
from pagehound.rules.auto.subject import Subject
from pagehound.rules.auto.things import last_word

# From the easiest to buy to the hardest: a product with variants is as available as the best of them.
_FOR_SALE = ("InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder")
_LATER = ("PreOrder", "PreSale", "BackOrder")
_GONE = ("Reserved", "OutOfStock", "SoldOut", "Discontinued")
_ALL = (*_FOR_SALE, *_LATER, *_GONE)
_WORD_OF = {word.lower(): word for word in _ALL} | {"oos": "OutOfStock", "availablefororder": "BackOrder"}


def availability_of(subject: Subject) -> str | None:
    sale = Sale(subject)
    signs = sale.signs
    declared = min(filter(None, (_word(o.availability) for o in sale.offers)), key=_ALL.index, default=None)
    shown_gone = signs.sold_out and not signs.buttons and not signs.in_stock
    if declared in _GONE:
        return "InStock" if signs.in_stock and signs.buttons and not signs.sold_out else declared
    if declared:
        return "OutOfStock" if shown_gone and declared in _FOR_SALE else declared
    if sale.price is None and not sale.is_declared and (sale.is_listing or subject.articles or not shown_gone):
        return None
    if shown_gone:
        return "OutOfStock"
    if signs.pre_order and not signs.in_stock:
        return "PreOrder"
    if signs.sold_out:
        return "InStock" if signs.buttons and signs.in_stock else None
    return "InStock" if signs.buttons or signs.in_stock else None


def _word(text: str | None) -> str | None:
    text = (text or "")[:100].lower()
    if word := _WORD_OF.get(re.sub("[ _-]", "", last_word(text))):
        return word
    if shop_words.SOLD_OUT.search(text):
        return "OutOfStock"
    return "InStock" if shop_words.IN_STOCK.search(text) else None
