import pytest

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.repair import can_repair, mended, propose

RELATED = """<aside><h2>Related</h2><p><a href=/bulb>Bulb</a> <span class=cost>$19.99</span>
<p><a href=/shade>Shade</a> <span class=cost>$7.50</span></aside>"""


def page(body):
    return Page(f"<!doctype html><nav><a href=/>Home</a></nav>{body}<footer>The shop</footer>", "https://a.example/")


def product(price):
    return page(
        f"<main><h1>Desk lamp</h1><div class=buy><s>$24.99</s>{price}<button>Add to cart</button></div></main>{RELATED}"
    )


OLD = product("<span class=price>$19.99</span>")
PRICE = Template.from_dict({"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}})


def test_a_renamed_price_is_found_though_it_changed_and_its_old_value_is_elsewhere():
    new = product("<b class=amount>$17.50</b>")
    repair = propose(PRICE, "price", OLD, new)
    assert (repair.css, repair.value) == (".amount", 17.5)
    assert Template(mended(PRICE.spec, repair)).to_dict() == {
        "fields": {"price": {"css": ".amount", "limit": 1, "as": "price"}}
    }


def test_a_whole_new_layout():
    new = page(
        """<div class=css-1a2b3c><div class=css-9z8y7x><h2>Desk lamp</h2></div><section><del>$24.99</del>
        <div data-testid=now>$17.50</div></section><a class=css-4d5e6f>Add to cart</a></div>"""
        + RELATED.replace("cost", "css-7g8h9i")
    )
    assert propose(PRICE, "price", OLD, new).value == 17.5


@pytest.mark.parametrize("instead", ["", "<span class=notice>Sold out</span>"])
def test_no_other_price_stands_in_for_one_that_is_gone(instead):
    assert propose(PRICE, "price", OLD, product(instead)) is None


def test_an_error_page_gets_no_proposal():
    template = Template.from_dict({"fields": {"title": "main h1"}})
    assert propose(template, "title", OLD, Page("<h1>Access denied</h1><p>Try later")) is None


def test_an_xpath_to_an_attribute_keeps_its_attribute():
    template = Template.from_dict({"fields": {"manual": {"xpath": "//a[@id='pdf']/@href"}}})
    old, new = product("<a id=pdf href=/1.pdf>Manual</a>"), product("<a class=doc href=/2.pdf><b>Manual</b></a>")
    repair = propose(template, "manual", old, new)
    assert (
        Template(mended(template.spec, repair)).extract(new).fields
        == {"manual": repair.value}
        == {"manual": ["/2.pdf"]}
    )


def listing(row, items):
    return page(f"<h1>Lamps</h1><div>{''.join(row.format(*item) for item in items)}</div><p>Page 1</p>")


ITEMS = [("Desk lamp", "$19.99"), ("Floor lamp", "$49.00"), ("Night light", "$8.50")]
LATER = [("Lantern", "$12.00"), ("Desk lamp", "$17.50"), ("Floor lamp", "$49.00"), ("Night light", "$8.50")]
CARD = "<div class=card><a class=name href=/x>{}</a><span class=price>{}</span><i>In stock</i></div>"
CARDS = Template.from_dict(
    {
        "groups": {
            "items": {
                "css": ".card",
                "key": "name",
                "fields": {"name": {"css": "a", "limit": 1}, "price": {"css": ".price", "limit": 1}},
            }
        }
    }
)


def test_a_group_gets_new_rows_and_only_the_fields_that_need_it():
    new = listing("<article class=tile><h3><a href=/x>{}</a></h3><b class=cost>{}</b><i>In stock</i></article>", LATER)
    repair = propose(CARDS, "items", listing(CARD, ITEMS), new)
    assert (repair.css, repair.fields) == (".tile", {"price": ".cost"})
    assert [tuple(row.values()) for row in repair.value] == LATER
    assert mended(CARDS.spec, repair).groups["items"].key == "name"


def test_rows_are_found_though_all_their_texts_are_new():
    others = [("Garden torch", "$31.00"), ("Spot", "$4.25"), ("Paper moon", "$15.00")]
    repair = propose(CARDS, "items", listing(CARD, ITEMS), listing(CARD.replace("card", "tile"), others))
    assert [tuple(row.values()) for row in repair.value] == others


def test_an_emptied_list_gets_no_proposal():
    assert propose(CARDS, "items", listing(CARD, ITEMS), listing("<p>{}</p>", [("No results",)])) is None


def test_one_field_of_a_group():
    old = listing(CARD, ITEMS)
    repair = propose(CARDS, "items.price", old, listing(CARD.replace("price", "cost"), LATER))
    assert (repair.css, repair.value) == (".cost", [price for _, price in LATER])
    assert mended(CARDS.spec, repair).groups["items"].css == ".card"
    assert propose(CARDS, "items.price", old, listing(CARD.replace("<span class=price>{}</span>", ""), LATER)) is None


def test_a_list_field_gets_all_of_its_new_items():
    template = Template.from_dict({"fields": {"names": ".name"}})
    repair = propose(template, "names", listing(CARD, ITEMS), listing(CARD.replace(" class=name", ""), LATER))
    assert repair.value == [name for name, _ in LATER]


def test_only_rules_that_find_elements_can_be_repaired():
    rules = {"a.b": "h1", "path": {"xpath": "//h1/text()"}, "count": {"xpath": "count(//p)"}, "re": {"regex": "x"}}
    template = Template.from_dict({"fields": rules, "searches": {"sale": "sale"}})
    assert [name for name in (*rules, "sale", "other") if can_repair(template, name)] == ["a.b", "path"]
    with pytest.raises(UsageError, match="cannot be repaired"):
        propose(template, "re", OLD, OLD)


def test_the_old_page_must_have_the_element():
    with pytest.raises(UsageError, match="old page"):
        propose(PRICE, "price", product(""), OLD)


def test_an_emptied_element_gets_no_proposal():
    template = Template.from_dict({"fields": {"note": ".note"}})
    assert propose(template, "note", product("<p class=note>Ships soon</p>"), product("<p></p>")) is None


def test_striped_rows_are_all_found():
    items = [(f"Lamp {name}", f"${number}.50") for number, name in enumerate("abcdefghijklmnopqrst")]
    rows = (CARD.replace("card", f"'{('light', 'dark')[at % 2]} tile'").format(*item) for at, item in enumerate(items))
    repair = propose(CARDS, "items", listing(CARD, items), listing("{}", [(row,) for row in rows]))
    assert repair.css == ".tile"


def test_a_block_whose_news_has_all_changed_is_known_by_its_labels_and_place():
    def front(name, news):
        items = "".join(f"<li>{item}</li>" for item in news)
        return page(f"<div><p>Opening hours</p></div><div {name}><ul>{items}</ul><b>See all of our news</b></div>")

    old = front("id=news", ["Bulbs are back", "Winter sale begins on Monday"])
    new = front("", ["Closed for stocktaking", "Twelve designers show what they made this year"])
    repair = propose(Template.from_dict({"fields": {"news": {"css": "#news", "limit": 1}}}), "news", old, new)
    assert repair.value.startswith("Closed for stocktaking")
    assert repair.value.endswith("See all of our news")


def test_a_long_text_is_found_though_its_old_wrappers_look_more_like_the_new_ones():
    def terms(count):
        return "".join(
            f"<p>Clause number{'x' * clause} binds both parties for {clause} days." for clause in range(count)
        )

    def nested(names, inner):
        return "".join(f"<div class={name}>" for name in names) + inner + "</div>" * len(names)

    menu = "<header>" + "<i></i>" * 20 + "</header>"
    old = Page(nested(["legal-page"], f"{menu}<article class=prose>{terms(40)}</article>"))
    new = Page(nested(["legal-screen", "legal-block", "legal-view"], terms(50)))
    repair = propose(Template.from_dict({"fields": {"terms": {"css": ".prose", "limit": 1}}}), "terms", old, new)
    assert repair.value.endswith("for 49 days.")
