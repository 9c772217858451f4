"""`auto: price`: what the page declares, weighed against what it shows."""

from functools import cached_property

from pagehound.rules.auto.offers import Offer, declared_offers, products_of
from pagehound.rules.auto.shown import Shown, shown_prices
from pagehound.rules.auto.stock import Signs, stock_signs
from pagehound.rules.auto.subject import Subject

# Scores of shown prices. One that is named a price, and is within 30 pieces of the heading, has 5 or more.
_PLAUSIBLE = 1.5
_LIKELY = 2.5
_SURE = 4.5
_DECLARED_BONUS = 4


class Sale:
    """The evidence on what a page sells."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.offers = declared_offers(subject)
        self._declared = [offer.price for offer in self.offers if offer.price]
        self.shown = shown_prices(subject.layout, subject.page.language)

    @cached_property
    def signs(self) -> Signs:
        return stock_signs(self.subject.layout)

    @cached_property
    def is_declared(self) -> bool:
        """Whether the page's markup says that it is about a product."""
        return bool(self.offers or products_of(self.subject) or self._is_product_page)

    @cached_property
    def _is_product_page(self) -> bool:
        return any(kind.lower() in ("product", "og:product", "product.item") for kind in self.subject.meta("og:type"))

    @cached_property
    def is_listing(self) -> bool:
        """Whether the first prices under the heading are those of cards."""
        start = self.subject.layout.start or 0
        near = (price for price in self.shown if price.index >= start - 2 * (price.score >= _SURE))
        below = sorted(near, key=lambda price: price.index)
        likely = any(price.score >= _PLAUSIBLE for price in self.shown)
        return bool(below) and (below[0].in_card or not likely) and sum(p.in_card for p in below[:6]) >= 3

    @cached_property
    def price(self) -> float | None:
        if not self._declared:
            return self.shown[0].value if self.shown and self._stands_alone(self.shown[0]) else None
        repeated = [price for price in self.shown if self._is_declared_price(price.value)]
        confirmed = next((price for price in repeated if not price.apart and not price.in_card), None)
        rival = next((price for price in self.shown if not price.other and not price.old), None)
        if confirmed:
            needed = _LIKELY if confirmed.old else _SURE
            lead = 0 if confirmed.old else _DECLARED_BONUS
            return (rival if rival and rival.score >= max(needed, confirmed.score + lead) else confirmed).value
        if rival and rival.score >= _SURE:
            return rival.value
        on_card = any(price.in_card and not price.apart for price in repeated)
        return None if on_card and self.is_listing and not self._is_product_page else self._declared[0]

    def _is_declared_price(self, value: float) -> bool:
        """Markup may hold a price in cents, or with a mark for thousands that reads as a decimal point."""
        return any(form in self._declared for form in (value, round(value * 100), value / 1000))

    @property
    def offer(self) -> Offer | None:
        """The declared offer at the page's price."""
        return next((offer for offer in self.offers if offer.price == self.price), None)

    def _stands_alone(self, price: Shown) -> bool:
        """Whether a price that no markup declares is that of the page's one product."""
        if price.in_card or price.other or self.is_listing or self._has_peer(price):
            return False
        signs = self.signs
        lead = price.score - max((other.score for other in self.shown if other.value != price.value), default=-9)
        least = _PLAUSIBLE if signs.buttons and lead > 0.5 else _LIKELY
        if price.score < (_LIKELY - 2 if self.is_declared else least):
            return False
        if self.is_declared or signs.buttons + signs.disabled_buttons + signs.in_stock + signs.sold_out:
            return True
        is_plain = price.score > 2.8 and lead > 3  # an advertisement has no button, and only one price
        return (price.score >= _SURE or is_plain) and not self.subject.articles

    def _has_peer(self, price: Shown) -> bool:
        """Whether another price, in a block of its own, is set just as this one is: a price list has them."""
        layout = self.subject.layout
        own = layout.pieces[price.index].element
        for other in self.shown:
            element = layout.pieces[other.index].element
            is_close = other.value != price.value and other.score > price.score - 1.5 and not other.old
            is_beside = abs(other.index - price.index) <= 1 and element.parent == own.parent
            is_alike = layout.standing(element).path == layout.standing(own).path
            if is_close and is_alike and not is_beside and layout.words(element) == layout.words(own):
                return True
        return False


def price_of(subject: Subject) -> float | None:
    return Sale(subject).price
