"""What a check reports."""

from datetime import datetime

import pytest
from support.site import Reply

PRICE = {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}, "title": {"css": "h1", "limit": 1}}}
POST = {"id": {"attr": "id", "limit": 1}, "text": {"css": "p", "limit": 1}}
POSTS = {"groups": {"posts": {"css": "li", "key": "id", "fields": POST}}}


def product(price, title="Lamp", more=""):
    return f"<h1>{title}</h1><span class=price>{price}</span>{more}"


def posts(*rows):
    return "<h1>Thread</h1>" + "".join(f"<li id='{key}'><p>{text}</p>" for key, text in rows)


@pytest.fixture
def see(site, hound):
    """Serve a page and check the one watch."""

    def check(page):
        site["/"] = page
        (result,) = hound.check(retries=0)
        return result

    return check


def changes(result):
    return result.to_dict()["changes"]


def test_a_field_reports_its_old_and_new_value(site, hound, see):
    hound.add(site.url(), PRICE, name="lamp")
    assert see(product("19.90")).outcome == "first"
    assert see(product("19.90", more="<p>ad</p>")).outcome == "unchanged"
    assert see(product("17.50")).to_dict() == {
        "watch": "lamp",
        "url": site.url(),
        "outcome": "changed",
        "message": "price: 19.9 → 17.5",
        "error": None,
        "changes": [{"kind": "changed", "field": "price", "old": 19.9, "new": 17.5}],
    }
    assert see(product("17.50")).outcome == "unchanged"
    assert [record.fields["price"] for record in hound.history("lamp")] == [19.9, 17.5]


def test_rows_are_matched_by_key_and_else_by_content(site, hound, see):
    hound.add(site.url(), POSTS)
    see(posts((1, "a"), (2, "b"), (3, "c"), ("", "x"), (9, "p"), (9, "q")))
    assert see(posts((9, "q"), (3, "c"), ("", "x"), (1, "a"), (9, "p"), (2, "b"))).outcome == "unchanged"
    found = changes(see(posts((1, "a"), (2, "B"), (4, "d"), ("", "x"), ("", "x"), (9, "q"))))
    assert [(change["kind"], change["key"], (change.get("new") or change["old"])["text"]) for change in found] == [
        ("changed", "2", "B"),
        ("added", "4", "d"),
        ("added", None, "x"),
        ("removed", "3", "c"),
        ("removed", "9", "p"),
    ]


def test_with_no_rules_the_text_is_compared_word_by_word(site, hound, see):
    hound.add(site.url(), name="terms")
    see("<p>Intro</p><p>Return within 30 days.</p><p>Posted 5 minutes ago</p>")
    same = "<div>Intro<br>Return <b>within</b>  30 days.</div><script>1</script><p>Posted 2 hours ago</p>"
    assert see(same).outcome == "unchanged"
    result = see("<p>Intro</p><p>Return within 14 days.</p><hr><p>Posted 2 hours ago</p>")
    assert result.message == hound.diff("terms").message == "Return within [-30-]{+14+} days."


def test_a_search_changes_only_when_its_match_flips(site, hound, see):
    hound.add(site.url(), {"searches": {"sale": "sale"}})
    see("<p>sale")
    assert see("<p>sale sale").outcome == "unchanged"
    assert changes(see("<p>over")) == [{"kind": "changed", "search": "sale", "old": True, "new": False}]


CHALLENGE = "<title>Just a moment...</title><p>Checking your browser before accessing. Verify you are human."


@pytest.mark.parametrize(
    ("page", "kind"),
    [(Reply("oops", 500), "http"), ("", "blank"), ("<body> </body>", "blank"), (CHALLENGE, "challenge")],
)
def test_a_failure_keeps_the_baseline(site, hound, see, page, kind):
    hound.add(site.url(), PRICE)
    see(product("10"))
    assert [see(page).error.kind, see(page).error.kind] == [kind, kind]
    assert see(product("12")).message.endswith("price: 10.0 → 12.0")


def test_a_missing_rule_is_told_once_and_shown_until_it_matches(site, hound, see):
    name = hound.add(site.url(), PRICE)
    see(product("10"))
    found = changes(see("<h1>New</h1>"))
    assert [(change["kind"], change["field"], change["old"]) for change in found] == [
        ("missing", "price", 10),
        ("changed", "title", "Lamp"),
    ]
    still = see("<h1>New</h1>")
    assert (still.outcome, still.message, hound.status(name).missing) == (
        "unchanged",
        "price: still finds nothing",
        ["price"],
    )
    assert see(product("8", "New")).message == "price: 10.0 → 8.0"
    assert hound.status(name).health == "ok"


def test_a_value_that_stops_converting_is_missing(site, hound, see):
    hound.add(site.url(), PRICE)
    see(product("10"))
    (change,) = see(product("call us")).changes
    assert change.kind == "missing"
    assert "call us" in change.note


def test_rows_that_vanish_and_return_are_not_new(site, hound, see):
    hound.add(site.url(), POSTS)
    see(posts((1, "a"), (2, "b")))
    assert [change.kind for change in see(posts()).changes] == ["missing"]
    assert [(change.kind, change.key) for change in see(posts((1, "a"), (2, "b"), (3, "c"))).changes] == [
        ("added", "3")
    ]


def test_a_column_that_breaks_is_one_missing_change(site, hound, see):
    hound.add(site.url(), POSTS)
    see(posts((1, "a"), (2, "b")))
    (change,) = see("<li id=1>a<li id=2>b").changes
    assert (change.kind, change.group, change.field) == ("missing", "posts", "text")


def test_an_optional_rule_that_finds_nothing_is_an_ordinary_change(site, hound, see):
    hound.add(site.url(), {"fields": {"sale": {"css": "b", "limit": 1, "optional": True}}})
    assert see("<p>x").changes == []
    see("<b>sale</b>")
    assert changes(see("<p>x")) == [{"kind": "changed", "field": "sale", "old": "sale", "new": None}]


def test_editing_a_rule_is_no_change_and_hides_none(site, hound, see):
    name = hound.add(site.url(), PRICE)
    see(product("10", more="<h2>Sub</h2>"))
    hound.edit(name, template={"fields": PRICE["fields"] | {"title": "h2", "new": "h1"}})
    assert see(product("9", more="<h2>Sub</h2>")).message == "price: 10.0 → 9.0"


def test_a_new_ignore_selector_is_no_change_and_hides_none(site, hound, see):
    name = hound.add(site.url())
    see("<p>one</p><aside>ad 1</aside>")
    hound.edit(name, ignore={"selectors": ["aside"]})
    assert see("<p>two</p><aside>ad 2</aside>").message == "[-one-]{+two+}"


def test_ignored_text_hides_its_line_and_not_the_whole_region(site, hound, see):
    name = hound.add(site.url(), {"fields": {"region": "main"}})
    see("<main><p>Visitors: 1<p>Fee: 5</main>")
    hound.edit(name, ignore={"text": "visitors"})
    assert see("<main><p>Visitors: 2<p>Fee: 5</main>").outcome == "unchanged"
    assert see("<main><p>Visitors: 3<p>Fee: 6</main>").outcome == "changed"


def test_json_values_of_any_size_are_kept(site, hound, see):
    hound.add(site.url(), {"fields": {"id": {"json": "$.id", "limit": 1}}})
    pages = [Reply(f'{{"id": {10**30 + step}}}', content_type="application/json") for step in (0, 1)]
    assert [see(page).outcome for page in pages] == ["first", "changed"]


def test_a_pattern_compares_parameters_and_not_its_clock(site, hound, see):
    message = "Current article: %1 (%hh:%mm:%ss)"
    hound.add(site.url(), {"fields": {"article": {"pattern": "<H1>{%}</H1>", "message": message}}})
    see(product("1", '"How to become rich?" by John Poor'))
    assert see(product("2", '"How to become rich?" by John Poor')).outcome == "unchanged"
    assert see(product("2", "Other")).message.startswith("Current article: Other (")


def test_last_is_the_previous_check_failed_or_not(site, hound, see, monkeypatch):
    name = hound.add(site.url(), {"fields": {"f": {"pattern": "<h1>{%}<", "message": "%1 %LastY"}}})
    for year, page in enumerate([product(1), Reply("", 500), product(3, "New")], 2031):
        monkeypatch.setattr("time.time", lambda year=year: datetime(year, 6, 1).timestamp())
        see(page)
    assert hound.status(name).summary == "New 2032"


def test_msg_is_when_the_parameters_last_changed(site, hound, see):
    name = hound.add(site.url(), {"fields": {"f": {"pattern": "<h1>{%}<", "message": "%1 %MsgY"}}})
    see(product(1))
    this_year = datetime.now().year
    with hound.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE watches SET state = replace(state, '\"{this_year}-', '\"2020-')")
    see(product(2))
    assert hound.status(name).summary == "Lamp 2020"
    assert see(product(2, "New")).message == f"New {this_year}"


def test_a_dated_pattern_that_finds_nothing_keeps_its_value(site, hound, see):
    name = hound.add(site.url(), {"fields": {"today": {"pattern": "%Y: {%}<"}}})
    see(f"<p>{datetime.now().year}: soup</p>")
    assert see("<p>1999: stew</p>").outcome == "unchanged"
    assert hound.status(name).summary == "today: soup"


def test_highlighted_changes_last_until_the_next_update(site, hound, see):
    name = hound.add(site.url(), {"changes": "text", "fields": {"link": {"css": "a", "attr": "href"}}})
    for price, link in (("19.90", "a"), ("17.50", "a"), ("17.50", "b")):
        see(f"<a href={link}>Price: {price} EUR</a>")
    marked = "Price: [change]17.50[/change] EUR"
    assert [record.highlighted for record in hound.history(name)] == ["Price: 19.90 EUR", marked, marked]


def test_a_feed_reports_its_new_entries(site, hound, see):
    def feed(*ids):
        items = "".join(f"<item><guid>{each}</guid><title>T{each}</title></item>" for each in ids)
        return Reply(f"<rss><channel>{items}</channel></rss>", content_type="application/rss+xml")

    hound.add(site.url(), when="added(entries)")
    see(feed(1))
    assert [(change.kind, change.group, change.key) for change in see(feed(2, 1)).changes] == [
        ("added", "entries", "2")
    ]


def test_a_304_is_used_only_while_the_rules_are_the_same(site, hound, see):
    def page(request):
        fresh = request.headers["If-None-Match"] == '"v"'
        return Reply("", 304) if fresh else Reply("<h1>Lamp</h1><h2>Sub</h2>", headers={"ETag": '"v"'})

    name = hound.add(site.url(), {"fields": {"t": "h1", "gone": "h3"}})
    see(page)
    assert see(page).message == "gone: still finds nothing"
    hound.edit(name, template={"fields": {"t": "h2"}})
    see(page)
    assert [request.headers["If-None-Match"] for request in site.seen] == [None, '"v"', None]
    assert hound.status(name).summary == "t: Sub"


def test_next_joins_a_lists_pages_and_fails_whole(site, hound, see):
    hound.add(site.url(), POSTS, next="a[rel=next]")
    first = posts((1, "a")) + "<a rel=next href=/2>more</a>"
    site["/2"] = posts((1, "a"), (2, "b")) + "<a rel=next href=/>again</a>"
    assert see(first).message == "posts: 2 rows"
    site["/2"] = Reply("", 500)
    assert see(first).error.message.startswith("page 2 of the list")
    site["/2"] = posts((2, "b"), (3, "c"))
    assert [(change.kind, change.key) for change in see(first).changes] == [("added", "3")]


def test_new_rules_get_their_past_with_no_network(site, hound, see):
    name = hound.add(site.url(), PRICE)
    for stars in (3, 4):
        see(product("10", more=f"<i>{stars}</i>"))
    requests = len(site.seen)
    assert [record.fields["stars"] for record in hound.history(name, {"fields": {"stars": "i"}})] == [["3"], ["4"]]
    assert len(site.seen) == requests
    assert hound.diff(name, text=True).message == "[-103-]{+104+}"


def test_retention_keeps_the_last_changes_readable(site, hound, see):
    name = hound.add(site.url(), PRICE, keep=2)
    for price in range(1, 7):
        see(product(price, more="".join(f"<p>line {number}" for number in range(500))))
    assert [record.fields["price"] for record in hound.history(name)] == [5, 6]


def test_noise_silences_the_last_false_alarm_and_no_more(site, hound, see):
    name = hound.add(site.url())
    see("<p>Visitors: 10</p><p>Fee: 5</p>")
    see("<p>Visitors: 11</p><p>Fee: 5</p>")
    assert "Visitors" in hound.noise(name).regex[0]
    assert see("<p>Visitors: 250</p><p>Fee: 5</p>").outcome == "unchanged"
    assert see("<p>Visitors: 251</p><p>Fee: 6</p>").message == "Fee: [-5-]{+6+}"


def test_a_repair_is_proposed_and_continues_the_history(site, hound, see):
    def page(kind, price):
        return f"<main><h1>Lamp</h1><p>Price: <span class={kind}>${price}</span></p><p>Ships today</p></main>"

    name = hound.add(site.url(), PRICE)
    see(page("price", "19.90"))
    assert "pagehound repair" in see(page("cost", "17.50")).message
    assert hound.status(name).missing == ["price"]
    assert hound.repair(name)["price"].value == 17.5
    assert see(page("cost", "17.50")).message == "price: 19.9 → 17.5"


def test_an_element_that_loses_its_text_is_missing(site, hound, hook, see):
    hound.add(site.url(), {"fields": {"price": ".price"}}, when="price < 100", notify=hook.url)
    see(product("150"))
    assert [change["kind"] for change in changes(see(product("")))] == ["missing"]
    assert see(product("", more="<p>ad")).message == "price: still finds nothing"
    assert see(product("90")).message == "price: 150 → 90"
    assert [alert["reason"] for alert in hook.alerts] == ["missing", "changed"]


def test_another_url_is_a_new_baseline_unless_the_page_had_moved(site, hound, see):
    site.pages |= {"/other": product(2), "/moved": product(3)}
    hound.add(site.url(), PRICE, name="lamp")
    see(product(1))
    hound.edit("lamp", url=site.url("/other"))
    assert see("").outcome == "first"
    del site.pages["/other"]
    assert see("").outcome == "failed"
    hound.edit("lamp", url=site.url("/moved"))
    assert see("").message == "price: 2.0 → 3.0"


def test_a_new_condition_that_holds_alerts_once(site, hound, hook, see):
    hound.add(site.url(), PRICE, name="lamp", when="price < 100", notify=hook.url)
    see(product(150))
    hound.edit("lamp", when="price < 200")
    assert [see(product(150)).outcome for _ in range(2)] == ["unchanged"] * 2
    assert [(alert["reason"], alert["message"][:10]) for alert in hook.alerts] == [("holds", "price: 150")]


def test_a_list_that_loses_its_next_link_is_told(site, hound, hook, see):
    site["/2"] = posts((2, "b"))
    hound.add(site.url(), POSTS, next=".next", when="added(posts)", notify=hook.url)
    assert see(posts((1, "a")) + "<div class=next><a href=/2>on</a></div>").message == "posts: 2 rows"
    for _ in range(2):
        see(posts((1, "a")) + "<a href=/2>on</a>")
    assert ["next: finds no link" in alert["message"] for alert in hook.alerts] == [True]


def test_a_link_does_not_give_away_the_secret_in_its_pages_url(site, hound, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2zz")
    site["/?key=hunter2zz"] = "<a href='#top'>up</a>"
    hound.add(site.url("/?key=${KEY}"), {"fields": {"link": {"css": "a", "attr": "href", "as": "url"}}})
    assert [result.message for result in hound.check()] == [f"link: {site.origin}/?key=${{KEY}}#top"]
