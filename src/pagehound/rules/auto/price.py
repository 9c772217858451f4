"""`auto: price`: what the page declares, weighed against what it shows."""

from functools import cached_property

from pagehound.rules.auto.offers import Offer, declared_offers, products_of
from pagehound.rules.auto.shown import Shown, shown_prices
from pagehound.rules.auto.stock import Signs, stock_signs
from pagehound.rules.auto.subject import Subject

# Scores of shown prices. One that is named a price, and is within 30 pieces of the heading, has 5 or more.
_LIKELY = 2.5
_SURE = 4.5
_DECLARED_BONUS = 4


class Sale:
    """The evidence on what a page sells."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.offers = declared_offers(subject)
        self.shown = shown_prices(subject.layout, subject.page.language)

    @cached_property
    def signs(self) -> Signs:
        return stock_signs(self.subject.layout)

    @cached_property
    def is_declared(self) -> bool:
        """Whether the page's markup says that it is about a product."""
        kinds = [kind.lower() for kind in self.subject.meta("og:type")]
        return bool(
            self.offers or products_of(self.subject) or {"product", "og:product", "product.item"} & {*kinds}
        )

    @cached_property
    def is_listing(self) -> bool:
        """Whether the first prices under the heading are those of cards."""
        start = self.subject.layout.start or 0
        below = sorted((price for price in self.shown if price.index >= start), key=lambda price: price.index)
        likely = any(price.score >= _LIKELY for price in self.shown)
        return bool(below) and (below[0].in_card or not likely) and sum(p.in_card for p in below[:6]) >= 3

    @cached_property
    def price(self) -> float | None:
        declared = [offer.price for offer in self.offers if offer.price]
        if not declared:
            return self.shown[0].value if self.shown and self._stands_alone(self.shown[0]) else None
        confirmed = [price for price in self.shown if price.value in declared]
        if not confirmed:
            return self.shown[0].value if self.shown and self.shown[0].score >= _SURE else declared[0]
        best, rival = confirmed[0], self.shown[0]
        if best.old:
            return rival.value if rival.score >= _LIKELY else best.value
        return rival.value if rival.score >= max(_SURE, best.score + _DECLARED_BONUS) else best.value

    @property
    def offer(self) -> Offer | None:
        """The declared offer at the page's price."""
        return next((offer for offer in self.offers if offer.price == self.price), None)

    def _stands_alone(self, price: Shown) -> bool:
        """Whether a price that no markup declares is that of the page's one product."""
        if price.score < _LIKELY - 2 * self.is_declared or price.in_card or self.is_listing:
            return False
        if any(
            other.value != price.value and other.score > price.score - 0.3 for other in self._peers(price)
        ):
            return False
        signs = self.signs
        if self.is_declared or signs.buttons + signs.disabled_buttons + signs.in_stock + signs.sold_out:
            return True
        return price.score >= _SURE and not self.subject.articles

    def _peers(self, price: Shown) -> list[Shown]:
        """Other prices that are set just as this one is, as the plans of a price list are."""
        layout = self.subject.layout

        def setting(shown: Shown) -> tuple[int, str]:
            element = layout.pieces[shown.index].element
            return layout.standing(element).path, layout.words(element)

        return [other for other in self.shown if setting(other) == setting(price)]


def price_of(subject: Subject) -> float | None:
    return Sale(subject).price
