import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.compare import patterns
from pagehound.compare.condition import Condition, tree
from pagehound.errors import ConfigError, PageError
from pagehound.record import Change, Failure, Layout, Record, Search

LAYOUT = Layout(
    fields=("price", "title", "author", "sizes", "day", "in-stock", "text"),
    groups={"offers": ("seller", "price")},
    searches=("affiliate",),
    extra=("depth",),
)
ANN, ANN_NOW = {"seller": "ann", "price": "$50"}, {"seller": "ann", "price": "$40"}
BO, CY, DI = ({"seller": name, "price": price} for name, price in [("bo", "$9"), ("cy", "$70"), ("di", "$5")])
OLD = Record(
    fields={"price": ["$100"], "title": "Draft lamp", "sizes": [1, 2], "text": "a\nSale\nb"},
    groups={"offers": [ANN, BO, DI]},
    searches={"affiliate": Search(False, 0)},
)
NEW = Record(
    url="https://shop.example/lamp",
    status=200,
    fields=OLD.fields
    | {"price": ["$90"], "author": [], "day": "2027-03-07", "in-stock": False, "text": "a\nSale\nTickets"},
    groups={"offers": [CY, ANN_NOW, BO]},
    searches={"affiliate": Search(True, 2)},
    extra={"depth": 3},
)
CHANGES = [
    Change("changed", field="price", old=["$100"], new=["$90"]),
    Change("changed", field="text"),
    Change("changed", search="affiliate", old=False, new=True),
    Change("changed", group="offers", key="ann", old=ANN, new=ANN_NOW),
    Change("added", group="offers", key="cy", new=CY),
    Change("removed", group="offers", key="di", old=DI),
]


def holds(source, new=NEW, old=OLD, changes=CHANGES):
    return Condition(source, LAYOUT, watch=True).holds(new, old, changes)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("price < 100", "price < 90"),
        ("price = 90", "price != 90"),
        ("price < old(price)", "price > old(price)"),
        ("price <= old(price) * 0.9", "price < old(price) * 0.9"),
        ("old(price) - price - 4 == 2 * (1 + 2)", "price / 0 > -1"),
        ("price fell by 10%", "price fell by 10.1%"),
        ("price fell by 10", "price fell by 11"),
        ("price fell", "price rose"),
        ("title contains 'LAMP'", "title == 'draft lamp'"),
        (r'title matches "^Draft\s"', 'title not matches "^Draft"'),
        ("affiliate AND NOT author", "author or not affiliate"),
        ("author and price or title", "author and (price or title)"),
        ("not author == 'x'", "author != 'x'"),
        ("sizes == 2", "sizes < old(sizes)"),
        ("day > '2027-02-28'", "day > '2027-11-01'"),
        ("`in-stock` == false", "`in-stock`"),
        ("status in (200, 301) and depth > 2 and url contains '/lamp'", "page.status not in (200) or error"),
        ("count(affiliate) == 2 and count(offers) == 3", "count(offers) rose"),
        ("changed(price)", "changed(title)"),
        ("added(affiliate)", "removed(affiliate)"),
        ("added(text) contains 'tickets'", "added(text) contains 'sale'"),
        ("removed(text) == 'b'", "added(title)"),
        ("offers and offers.price < 10", "offers.seller == 'di'"),
        ("offers.seller == 'ann' and offers.seller == 'bo'", "not offers.seller == 'ann'"),
        (
            "any(offers.price < 10 and offers.seller == 'bo')",
            "any(offers.price < 10 and offers.seller == 'cy')",
        ),
        ("offers.price < old(offers.price)", "offers.price > old(offers.price)"),
        (
            "offers.price fell by 20% and offers.seller == 'ann'",
            "offers.price fell and offers.seller == 'bo'",
        ),
        ("added(offers) and offers.seller == 'cy'", "added(offers) and offers.seller == 'ann'"),
        ("added(offers) and not offers.seller == 'ann'", "added(offers) and not offers.seller == 'cy'"),
        ("removed(offers) and offers.price == 5", "removed(offers) and offers.price == 9"),
        ("added(offers) and removed(offers)", "added(offers) and not removed(offers)"),
        ("changed(offers) and offers.seller == 'di'", "changed(offers) and offers.seller == 'bo'"),
        ("changed(offers.price)", "changed(offers.seller)"),
    ],
)
def test_meaning(true, false):
    assert holds(true)
    assert not holds(false)


@pytest.mark.parametrize("source", ["changed(price)", "added(offers)", "price fell", "old(offers.price) > 0"])
def test_a_first_check_has_no_past(source):
    assert not holds(source, old=None, changes=[])


def test_a_page_that_came():
    came = [Change("added", url=NEW.url)]
    assert holds("added(url) and not removed(url)", old=None, changes=came)
    assert not holds("added(url)")


def test_a_failed_page_has_only_its_error():
    failed = Record(fields={"price": None}, searches={"affiliate": None}, error=Failure("timeout", "too slow"))
    assert holds("error == 'timeout' and not (price >= 0 or affiliate or offers)", failed, None, [])


def test_a_rule_takes_the_name_of_a_built_in():
    condition = Condition("status == 'open' and page.status == 200", Layout(fields=("status",)), watch=False)
    assert condition.holds(Record(status=200, fields={"status": "open"}), None, [])


def test_cells_lie_inside_a_row():
    cell = tree.Column("cell", "seller", "offers")
    expected = tree.Not(tree.AnyRow("offers", tree.Present(cell)))
    assert Condition("not offers.seller", LAYOUT, watch=False).tree == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("title and prise < 5", "character 11 .* did you mean 'price'"),
        ("in-stock", "`in-stock`$"),
        ("seller", "offers.seller"),
        ("title == lamp", "quotes"),
        ("price <", "at the end"),
        ("", "expected a name"),
        ("price < $5", "without its currency"),
        ("price < 1,000", "1199.5"),
        ("price && title", "write `and`"),
        ("title == 'a", "never closed"),
        ("title matches '('", "invalid regex"),
        ("title < 'm'", "expected a number"),
        ("day > '7 March 2027'", "2027-03-07"),
        ("offers > 2", r"count\(offers\)"),
        ("affiliate > 2", r"count\(affiliate\)"),
        ("title == 'a' or 'b'", "not a test"),
        ("open('x')", "not known"),
        ("changed(price)", "only a watch"),
        ("price fell", "only a watch"),
        pytest.param("(" * 500 + "price" + ")" * 500, "nested", id="brackets"),
        pytest.param("not " * 500 + "price", "nested", id="nots"),
        pytest.param("price" + "+1" * 500 + "> 1", "nested", id="sums"),
        pytest.param("price or " * 5000, "longer", id="length"),
    ],
)
def test_refused(source, message):
    with pytest.raises(ConfigError, match=message):
        Condition(source, LAYOUT, watch=False)


def test_a_slow_regex_fails_the_page(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.01)
    with pytest.raises(PageError, match="ran for more than"):
        holds('title matches "^(a|aa)+$"', Record(fields={"title": "a" * 80 + "!"}))


VALUES = st.sampled_from(
    [
        *(
            "price",
            "old(price)",
            "sizes * 2",
            "offers.price",
            "old(offers.price)",
            "count(offers)",
            "5",
            "'x'",
        ),
        *("offers", "added(offers)", "removed(offers.seller)", "changed(offers.price)", "affiliate", "true"),
    ]
)
TESTS = st.recursive(
    VALUES | st.builds("{} {} {}".format, VALUES, st.sampled_from(["<", "==", "contains", "fell by"]), VALUES),
    lambda tests: (
        st.builds("{}({})".format, st.sampled_from(["not ", "any", "old", ""]), tests)
        | st.builds("{} {} {}".format, tests, st.sampled_from(["and", "or"]), tests)
    ),
    max_leaves=4,
)


@given(TESTS | st.text())
def test_any_text_is_refused_or_has_an_opposite(source):
    with contextlib.suppress(ConfigError):
        assert holds(source) is not holds(f"not ({source})")
