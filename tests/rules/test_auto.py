import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.page import Page
from pagehound.rules.auto import auto_value

FIELDS = ("price", "currency", "availability", "title", "author", "published")
BUY = "<button>Add to cart</button>"
URL = "https://shop.example/lamp"


def page(body, head="", lang="en", url=URL, title="Desk lamp | Shop"):
    return Page(f'<html lang="{lang}"><title>{title}</title>{head}<body>{body}', url=url)


def lamp(body, head="", **options):
    return page(f"<main><h1>Desk lamp</h1>{body}</main>", head, **options)


def ld(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing).replace("_type", "@type")}</script>'


def product(name="Desk lamp", **offer):
    return ld(_type="Product", name=name, offers=offer)


def cards(count=4, inside=""):
    card = '<li><a href="/p/{0}">Lamp {0}</a><span class="price">${0}0.00</span>{1}</li>'
    return "<ul>" + "".join(card.format(number + 1, inside) for number in range(count)) + "</ul>"


def values(source, *fields):
    return [auto_value(source, field) for field in fields]


@pytest.mark.parametrize(
    "markup",
    [
        product(price="19.90", priceCurrency="EUR", availability="https://schema.org/InStock"),
        product(lowPrice=19.9, priceCurrency="eur", availability={"@id": "schema:InStock"}),
        product(
            availability="InStock",
            priceSpecification=[
                {"price": 25, "priceCurrency": "EUR", "priceType": "https://schema.org/ListPrice"},
                {"price": "19,90", "priceCurrency": "EUR"},
            ],
        ),
        """<div itemscope itemtype="http://schema.org/Product"><div itemprop=offers itemscope>
        <meta itemprop=price content=19.90><meta itemprop=priceCurrency content=EUR>
        <link itemprop=availability href="http://schema.org/InStock"></div></div>""",
        """<meta property="product:price:amount" content="19.90"><meta property="og:price:currency"
        content="EUR"><meta property="product:availability" content="in stock">""",
    ],
)
def test_a_declared_offer(markup):
    assert values(lamp(markup), "price", "currency", "availability") == [19.9, "EUR", "InStock"]


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ('<p class="price">$19.99</p>', 19.99),
        ("<p>Price: $19.99</p>", 19.99),
        (f"<div>1.199,00 €</div>{BUY}", 1199),
        ('<p class="price"><del>$25.00</del> <ins>$19.99</ins></p>', 19.99),
        ('<p class="price"><span>$25.00</span> <span>$19.99</span></p>', 19.99),
        ('<p class="price">Was $25.00, now $19.99</p>', 19.99),
        ('<p class="old-price">$25.00</p><p class="price">$19.99</p><p class="price">Save $5.01</p>', 19.99),
        ('<p class="price"><sup>$</sup><b>19</b><sup>99</sup></p>', 19.99),
        ('<p class="price"><span>19<i>,</i></span><span>99</span> <span>€</span></p>', 19.99),
        ('<p class="price"><span>$25</span> <span>$19</span></p>', 19),
        ('<p class="price"><del>25</del> <ins>19</ins> €</p>', 19),
        ('<p><span class="price">$25</span> <span>12</span> reviews</p>', 25),
        ('<p class="price">$ 19.990</p>', 19990),
        ('<p>Free shipping over $50</p><p class="price">$99</p><p class="price">$9/month</p>', 99),
        ('<p class="price" hidden>$5</p><p class="price">$19.99</p>', 19.99),
        (f'<p class="price">$19.99</p>{BUY}<h2>You may like</h2>{cards()}', 19.99),
        (f"<p>Price on request</p><div class='related'>{cards(1)}</div>", None),
        ("<p>The lamp cost the town $19.99, which caused a stir at the last meeting.</p>", None),
        (cards(inside=BUY), None),
        (cards(2), None),
    ],
)
def test_a_price_with_no_markup(body, price):
    assert auto_value(lamp(body), "price") == price


@pytest.mark.parametrize(
    ("declared", "body", "price"),
    [
        (25, '<p class="price"><s>$25.00</s> $19.99</p>', 19.99),
        (25, '<p class="price">$19.99</p>', 19.99),
        (1999, "<p>$19.99</p>", 19.99),
        (0, '<p class="price">$19.99</p>', 19.99),
        (25, '<p class="price">$20.83</p><p class="price">$25.00</p>', 25),
        (25, f"<p>Delivery $4.95</p>{cards()}", 25),
        (0, "", None),
    ],
)
def test_markup_gives_way_only_to_a_clear_price(declared, body, price):
    assert auto_value(lamp(body, product(price=declared)), "price") == price


def test_other_products_markup_is_passed_over():
    others = product("Floor mat", price=5) + product("Wall clock", price=7)
    assert auto_value(lamp("", others + product(price=19)), "price") == 19
    assert auto_value(lamp("", others), "price") is None
    assert auto_value(lamp("", product("Floor mat", price=5)), "price") is None
    assert auto_value(lamp(cards(), product(lowPrice=10)), "price") is None


def test_the_url_picks_a_variant():
    offers = [
        {"price": 10, "url": "/lamp?size=s", "availability": "OutOfStock"},
        {"price": 12, "url": "/lamp?size=m", "availability": "InStock"},
        {"price": 14, "url": "/lamp?size=l", "availability": "OutOfStock"},
    ]
    head = ld(_type="Product", name="Desk lamp", offers=offers)
    assert values(lamp("", head, url=f"{URL}?size=l"), "price", "availability") == [14, "OutOfStock"]
    assert values(lamp("", head), "price", "availability") == [10, "InStock"]


@pytest.mark.parametrize(
    ("shown", "options", "code"),
    [
        ("£5", {}, "GBP"),
        ("$5 CAD", {}, "CAD"),
        ("$5", {}, "USD"),
        ("$5", {"url": "https://shop.com.au/"}, "AUD"),
        ("$5", {"head": "<script>shop = {currency: 'NZD'}</script>"}, "NZD"),
        ("£5", {"head": product(price=5, priceCurrency="USD")}, "GBP"),
        ("$5", {"lang": "es"}, None),
        ("5 kr", {"lang": "da"}, "DKK"),
        ("5 kr", {}, None),
    ],
)
def test_currency(shown, options, code):
    assert auto_value(lamp(f'<p class="price">{shown}</p>', **options), "currency") == code


@pytest.mark.parametrize(
    ("declared", "body", "word"),
    [
        (None, BUY, "InStock"),
        (None, "<p>Nicht auf Lager</p>", "OutOfStock"),
        (None, "<p>Out of stock</p><button disabled>Add to cart</button>", "OutOfStock"),
        (None, f"<p style='display: none'>Sold out</p>{BUY}", "InStock"),
        (None, f"<p class='swatch'>Sold out</p>{BUY}", "InStock"),
        (None, "<button>Pre-order now</button>", "PreOrder"),
        (None, "", None),
        ("InStock", "<p>Sold out</p>", "OutOfStock"),
        ("InStock", f"<p>Sold out</p>{BUY}", "InStock"),
        ("OutOfStock", BUY, "OutOfStock"),
        ("OutOfStock", f"<p>In stock</p>{BUY}", "InStock"),
        ("http://schema.org/BackOrder", BUY, "BackOrder"),
    ],
)
def test_availability(declared, body, word):
    head = product(price=5, availability=declared) if declared else ""
    assert auto_value(lamp(f'<p class="price">$5</p>{body}', head), "availability") == word


def test_an_article_from_its_markup():
    graph = [
        {
            "_type": "NewsArticle",
            "headline": "Tom &amp; Jerry return",
            "datePublished": "2027-03-04T10:00+01:00",
        },
        {"_type": "Person", "@id": "#ann", "name": "Ann Lee"},
    ]
    graph[0]["author"] = [{"@id": "#ann"}, "By Bo Ek"]
    article = page("<p class=price>Tickets are $20</p>", ld(**{"@graph": graph}))
    assert values(article, *FIELDS) == [
        *(None, None, None),
        *("Tom & Jerry return", "Ann Lee, Bo Ek", "2027-03-04T10:00:00+01:00"),
    ]


@pytest.mark.parametrize(
    ("body", "author", "published"),
    [
        ('<p>By <a href="/a">Ann Lee</a> and <a href="/b">Bo Ek</a></p>', "Ann Lee, Bo Ek", None),
        ('<p class="byline">By Ann Lee | March 4, 2027</p>', "Ann Lee", "2027-03-04"),
        ('<p>Updated 9 May 2027</p><time datetime="2027-03-04">Thursday</time>', None, "2027-03-04"),
        ("<p>By the way, the bridge was first opened on 4 March 1927 by the mayor.</p>", None, None),
        ('<p class="date">03/04/2027</p>', None, None),
        ('<div id="comments"><b class="author">Troll</b><p>4 March 2027</p></div>', None, None),
    ],
)
def test_an_article_with_no_markup(body, author, published):
    article = page(f"<h1><a href=/>Gazette</a></h1><h1>The bridge opens</h1>{body}", title="The bridge opens - Gazette")
    assert values(article, "title", "author", "published") == ["The bridge opens", author, published]


def test_a_list_of_articles_has_no_author_or_date():
    teaser = '<article><h2><a href="/1">Post</a></h2><p class="byline">By Ann Lee, 4 March 2027</p></article>'
    assert values(page(f"<h1>News</h1>{teaser * 4}", title="News"), "author", "published") == [None, None]


def test_a_title_left_on_every_page_gives_way_to_the_heading():
    assert auto_value(lamp("", '<meta property="og:title" content="Welcome to our store">'), "title") == "Desk lamp"


def test_remove_and_noscript_are_honoured():
    source = lamp('<p class="price sale">$5</p><noscript><p class="price">$7</p></noscript>')
    assert auto_value(source, "price") == 5
    assert auto_value(source, "price", remove=".sale") is None
    assert auto_value(source, "price", remove=".sale", noscript=True) == 7


@pytest.mark.parametrize("source", [Page(""), Page('{"price": 5}', content_type="application/json")])
def test_pages_with_nothing_to_find(source):
    assert values(source, *FIELDS) == [None] * 6


KEYS = ["_type", "@id", "@graph", "@value", "name", "offers", "price", "availability", "author", "url"]
KEYS += ["datePublished", "priceCurrency", "priceSpecification", "hasVariant"]
LEAVES = st.sampled_from(["Product", "Article", "Desk lamp", "#a", "http://[", "&#1114112;", "\ud800", 10**400])
JUNK = st.recursive(
    LEAVES | st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
)


@given(st.sampled_from(["Product", "Article"]), st.dictionaries(st.sampled_from(KEYS), JUNK))
def test_any_markup_gives_values_that_json_can_hold(kind, thing):
    found = values(lamp("", ld(**{**thing, "_type": kind})), *FIELDS)
    assert json.loads(json.dumps(found, allow_nan=False, ensure_ascii=False).encode()) == found


@pytest.mark.parametrize("block", ["<aside>{}</aside>", "<div><h2>You may also like</h2>{}</div>"])
def test_the_price_of_one_related_product_is_not_taken(block):
    related = block.format('<p><a href="/bulb">Bulb</a> <span class="price">$19.99</span>')
    assert auto_value(lamp(f"<div><s>$24.99</s> <b>$17.50</b>{BUY}</div>{related}"), "price") == 17.5


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Price: 1499</p>{BUY}",
        f'<p><i class="fa fa-inr"></i> 1,499</p>{BUY}',
        f"<p>1499:-</p>{BUY}",
        '<p class="price">1,499 تومان</p>',
        f"<aside><p>$1,499</p>{BUY}</aside>",
        "<p>1,499 €</p><a href=#>Write to the seller</a>",
    ],
)
def test_a_price_with_little_to_mark_it(body):
    assert auto_value(lamp(body), "price") == 1499


def test_a_price_above_the_heading_does_not_make_a_listing_of_the_cards_below():
    assert auto_value(page(f'<p class="price">$49.99</p><h1>Desk lamp</h1>{BUY}{cards()}'), "price") == 49.99


def test_a_count_in_the_place_of_a_price_is_none():
    assert auto_value(lamp(f'<p class="price">3 offers</p>{BUY}'), "price") is None


def test_a_card_named_much_as_the_page_is_not_its_heading():
    card = '<li><a href="/{0}"><h1>Desk lamp {0}</h1><p class="price">$5</p></a>'
    others = "".join(card.format(colour) for colour in ("red", "blue", "green"))
    source = page(f'<h2>Desk lamp</h2><p class="price">$30</p>{BUY}<ul>{others}</ul>')
    assert values(source, "title", "price") == ["Desk lamp", 30]


def test_available_somewhere_else_is_not_in_stock():
    source = lamp("<p>Non disponibile.</p><p>Disponibile su altri negozi</p>", lang="it")
    assert auto_value(source, "availability") == "OutOfStock"


@pytest.mark.parametrize(("classes", "price"), [("price-final_price tax weee", 10.75), ("price-tax", 10.14)])
def test_the_shown_price_beats_a_declared_one_unless_it_is_named_the_tax(classes, price):
    shown = f'<span class="{classes}"><span class="price">10,75 €</span></span>'
    assert values(lamp(shown, '<meta property="product:price:amount" content="10.14">'), "price") == [price]
