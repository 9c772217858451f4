"""The offers that a page declares for its own product."""

from collections.abc import Iterator

from msgspec import Struct
from turbohtml import Element

from pagehound.page.urls import resolve
from pagehound.rules.auto.subject import Subject
from pagehound.rules.auto.things import Thing, as_text, last_word
from pagehound.rules.convert import read_price

_PRODUCTS = frozenset(("product", "productgroup", "productmodel", "individualproduct", "vehicle", "car", "book"))
_OLD_PRICES = ("listprice", "strikethroughprice", "msrp", "srp", "regularprice")
_NOT_SOLD = frozenset(("organization", "localbusiness", "store", "onlinestore", "website", "mobileapplication"))


class Offer(Struct, frozen=True):
    price: float | None
    currency: str | None
    availability: str | None
    url: str | None = None


def declared_offers(subject: Subject) -> list[Offer]:
    """From JSON-LD, microdata and OpenGraph, in that order. Of variants, the one that the URL names."""
    offers = [offer for product in products_of(subject) for offer in _offers(product, subject)]
    url = subject.page.url
    named = [offer for offer in offers if url and offer.url and resolve(offer.url, url) == url]
    if named and any(offer.url not in (None, named[0].url) for offer in offers):
        return named
    return offers + _open_graph(subject)


def products_of(subject: Subject) -> list[Thing]:
    """The items that describe what the page sells. A listing has none."""
    things = [thing for thing in subject.things if thing.role not in ("hasvariant", "isvariantof")]
    products = [thing for thing in things if thing.types & _PRODUCTS]
    products = products or [t for t in things if "offers" in t.values and not t.types & _NOT_SOLD]
    if not products:
        offers = [thing for thing in things if not thing.role and thing.values.keys() & {"price", "lowprice"}]
        prices = {text for offer in offers for text in offer.texts("price")}
        return offers if len(prices) <= 2 and not subject.articles else []
    return [product for product in subject.own(products) if _is_about(subject, product.text("name"))]


def _is_about(subject: Subject, name: str | None) -> bool:
    """A shop may describe one product on all of its pages, and an article may advertise one."""
    if not name or not (subject.titles or subject.heading):
        return True
    if subject.articles:
        return subject.fit(name) >= 0.6 or "product" in subject.meta("og:type")
    if subject.fit(name) >= 0.15:
        return True
    layout = subject.layout
    mentions = (piece.element for index in layout.near(300) if name in (piece := layout.pieces[index]).text)
    return any(not (place := layout.standing(element)).aside and not place.linked for element in mentions)


def _offers(product: Thing, subject: Subject) -> Iterator[Offer]:
    for item in (product, *product.things("hasvariant")):
        for offer in (*item.things("offers", "offer"), item):
            for part in (offer, *offer.things("offers")):
                yield from _prices(part, subject, part.text("url") or item.text("url"))


def _prices(offer: Thing, subject: Subject, url: str | None) -> Iterator[Offer]:
    terms = [
        term
        for term in offer.things("pricespecification")
        if last_word(term.text("pricetype") or "") not in _OLD_PRICES
        and not term.values.keys() & {"validformembertier", "billingduration"}
    ]
    availability = offer.text("availability") or _link(offer.values.get("availability", []))
    priced = False
    for source in (offer, *terms):
        currency = source.text("pricecurrency") or offer.text("pricecurrency")
        for value in (*source.values.get("price", ()), *source.values.get("lowprice", ())):
            if not isinstance(value, Thing) and (price := _price(value, subject)):
                priced = True
                yield Offer(price, currency, availability, url)
    if availability and not priced:
        yield Offer(None, offer.text("pricecurrency"), availability, url)


def _link(values: list[Thing | Element | str | float]) -> str | None:
    """An enumeration's member, where it is given as a reference."""
    for value in values:
        if not isinstance(value, str | int | float):
            return value.text("@id") if isinstance(value, Thing) else value.attr("href")
    return None


def _price(value: Element | str | float, subject: Subject) -> float | None:
    """None for zero too, which shops write where they have no price."""
    price = read_price(as_text(value), "en" if isinstance(value, float) else subject.page.language)
    return price if price and price > 0 else None


def _open_graph(subject: Subject) -> list[Offer]:
    currency = next(iter(subject.meta("product:price:currency", "og:price:currency")), None)
    availability = next(iter(subject.meta("product:availability", "og:availability")), None)
    amounts = subject.meta("product:sale_price:amount", "product:price:amount", "og:price:amount")
    prices = [price for amount in amounts if (price := _price(amount, subject))]
    if not prices and availability:
        return [Offer(None, currency, availability)]
    return [Offer(price, currency, availability) for price in prices]
