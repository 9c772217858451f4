import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.groups import group_around, needs_noscript, suggest_groups

NAMES = ["Desk lamp", "Oak chair", "Wool rug", "Tall shelf", "Wall clock", "Glass vase", "Iron stool", "Floor mat"]
USERS = ["ann", "bob", "cyd", "dee", "eli", "fay", "gus", "hal"]
MENU = (
    "<nav><ul>" + "".join(f'<li><a href="/c/{n}">Section {n} of the site</a></li>' for n in range(20)) + "</ul></nav>"
)


def page_of(html, url="https://example.org/list"):
    return Page(f"<!doctype html>{MENU}<main>{html}</main>", url)


def rows_of(page, group):
    template = Template.from_dict({"groups": {"rows": group}, "noscript": needs_noscript(page)})
    record = template.extract(page)
    assert not record.problems
    return record.groups["rows"]


def first_group(page):
    name, group = next(iter(suggest_groups(page).items()))
    return name, group, rows_of(page, group)


def card(n):
    badge = f'<span class="badge">Only {n} left</span>' if n % 2 else ""
    return f"""<div class="card"><img src="blank.gif" data-src="/i/{n}.jpg">
    <h3><a href="/p/{NAMES[n][:3]}">{NAMES[n]}</a></h3>{badge}<span class="price">${n + 10}.50</span>
    <span class="stock">In stock</span><button>Add to cart</button></div>"""


def post(n, body=None):
    body = body or "".join(f"<p>Thought {k} of {USERS[n]} on the {NAMES[n]}, at length.</p>" for k in range(n % 3 + 1))
    return f"""<div class="post bg{n % 2}" id="p{9000 + 7 * n}"><div class="profile">
    <a href="/user/{USERS[n]}">{USERS[n]}</a><span class="count">Posts: {n * 31}</span></div>
    <time datetime="2027-01-0{n + 1}">{n + 2} days ago</time><div class="body">{body}</div>
    <a href="/reply?to={n}">Reply</a></div>"""


def table(head, rows):
    return f"<table>{head}" + "".join("<tr>" + "".join(f"<td>{c}</td>" for c in row) for row in rows) + "</table>"


def test_product_cards_get_named_fields_and_a_key():
    name, group, rows = first_group(page_of("".join(map(card, range(6)))))
    assert (name, group["key"], len(rows)) == ("products", "link", 6)
    assert rows[1] == {
        "title": "Oak chair",
        "link": "https://example.org/p/Oak",
        "price": 11.5,
        "image": "https://example.org/i/1.jpg",
        "badge": "Only 1 left",
        "stock": "In stock",
    }
    assert [name for name, field in group["fields"].items() if field.get("optional")] == ["badge"]


def test_cards_in_the_lines_of_a_grid_are_one_group():
    lines = (f'<div class="row">{card(n)}{card(n + 1)}</div>' for n in (0, 2, 4, 6))
    groups = suggest_groups(page := page_of("".join(lines)))
    assert [row["title"] for row in rows_of(page, groups["products"])] == NAMES
    assert "products_2" not in groups


def test_a_sale_gives_the_new_price():
    old = '<del class="price old">$99.00</del><span class="price">'
    cards = (card(n).replace('<span class="price">', old) if n % 3 == 0 else card(n) for n in range(8))
    _, _, rows = first_group(page_of("".join(cards)))
    assert [row["price"] for row in rows] == [n + 10.5 for n in range(8)]


def test_a_former_price_in_the_same_box_is_skipped():
    def priced(n):
        now = f'<span class="amount">${n + 10}.50</span>'
        both = f'<del><span class="amount">$99.00</span></del> <ins>{now}</ins>'
        return card(n).replace(f"${n + 10}.50", now if n % 4 else both)

    _, _, rows = first_group(page_of("".join(map(priced, range(8)))))
    assert [row["price"] for row in rows] == [n + 10.5 for n in range(8)]


def test_a_saved_page_keeps_relative_links():
    _, _, rows = first_group(page_of("".join(map(card, range(4))), url=None))
    assert rows[0]["link"] == "/p/Des"


def test_posts_hold_their_whole_body_and_a_lasting_date():
    name, group, rows = first_group(page_of("".join(map(post, range(5)))))
    assert (name, group["key"]) == ("posts", "id")
    assert rows[1] == {
        "id": "p9007",
        "author": "bob",
        "date": "2027-01-02",
        "text": "Thought 0 of bob on the Oak chair, at length. Thought 1 of bob on the Oak chair, at length.",
    }


def test_a_long_signature_is_not_the_body():
    def signed(n):
        signature = f'<div class="signature">{f"{USERS[n]} likes long walks. " * 12}</div>' * (n > 0)
        return post(n, f"Short note on the {NAMES[n]}").replace('<a href="/reply', f'{signature}<a href="/reply')

    _, _, rows = first_group(page_of("".join(map(signed, range(3)))))
    assert [row["text"] for row in rows] == [f"Short note on the {name}" for name in NAMES[:3]]


def test_the_group_fits_posts_that_come_later():
    short = (post(n, f"<p>Just one paragraph from {USERS[n]} about the {NAMES[n]}.</p>") for n in range(3))
    _, group, _ = first_group(page_of("".join(short)))
    later = page_of(post(0) + post(7, "<blockquote>Quoted</blockquote><p>One</p><ul><li>Two</ul>"))
    assert rows_of(later, group)[1]["text"] == "Quoted One Two"


def test_an_opening_post_that_stands_apart_is_a_row():
    opening = post(0).replace('class="post bg0" id="p9000"', 'class="question"')
    _, _, rows = first_group(page_of(f"{opening}<section>{''.join(map(post, range(1, 6)))}</section>"))
    assert [row["author"] for row in rows] == USERS[:6]


def test_a_question_laid_out_unlike_its_answers_is_a_row():
    question = """<header class="ask"><h1>Which lamp?</h1><div class="profile">zoe</div>
    <div class="lead body">I need a lamp for a very small desk.</div></header>"""
    _, _, rows = first_group(page_of(f"{question}<section>{''.join(map(post, range(3)))}</section>"))
    assert [row["text"][:9] for row in rows] == ["I need a ", *["Thought 0"] * 3]


def test_a_guest_post_without_a_profile_is_a_row():
    extras = "".join(f'<i class="{name}">{name}</i>' for name in USERS)
    posts = [post(n).replace('<span class="count">', f'{extras}<span class="count">') for n in range(5)]
    posts[2] = '<div class="post"><time>Today</time><div class="body"><p>A word from a passing guest.</p></div></div>'
    assert first_group(page_of("".join(posts)))[2][2]["text"] == "A word from a passing guest."


def test_posts_laid_out_in_nameless_tables_are_found():
    bodies = [f"I have had the {name} for {n + 2} years.<br>" * (n + 2) for n, name in enumerate(NAMES[:4])]
    tables = (
        f"""<table><tr><td><b>{USERS[n]}</b><td>0{n + 1}/02/2027 10:1{n}
        <tr><td>Posts: {n}<td><font>{body}</font></table><br>"""
        for n, body in enumerate(bodies)
    )
    _, _, rows = first_group(page_of("".join(tables)))
    assert [row["text"] for row in rows] == [body.replace("<br>", " ").strip() for body in bodies]


def test_nested_replies_are_rows_of_their_own():
    def thread(n, *replies):
        return f'<li class="comment">{post(n)}<ul>{"".join(replies)}</ul></li>'

    page = page_of(f"<ul>{thread(0, thread(1, thread(2)), thread(3))}{thread(4)}</ul>")
    assert [row["author"] for row in first_group(page)[2]] == USERS[:5]


def test_posts_inside_noscript_are_found():
    page = Page(f"<body><div id=app></div><noscript>{''.join(map(post, range(4)))}</noscript>")
    assert needs_noscript(page)
    assert [row["author"] for row in first_group(page)[2]] == USERS[:4]


def test_a_record_of_two_table_rows_is_one_row():
    stories = (
        f"""<tr class="story"><td>{n + 1}.<td class="title"><a href="/s/{name[:3]}">{name} is worth a read</a>
        <tr><td><td><span class="score">{n * 7} points</span> <a href="/user?id={USERS[n]}">{USERS[n]}</a>
        <tr class="spacer">"""
        for n, name in enumerate(NAMES)
    )
    _, group, rows = first_group(page_of(f"<table>{''.join(stories)}</table>"))
    assert group["key"] == "link"
    assert [(row["author"], row["score"]) for row in rows] == [(USERS[n], f"{n * 7} points") for n in range(8)]
    assert "1." not in rows[0].values()


@pytest.mark.parametrize(
    "head",
    [
        "<thead><tr><th>#<th>Team name<th>Win %<th>Goals[1]</thead>",
        "<tr><th>#<th>Team name<th>Win %<th>Goals",
        "<tr><td><b>#</b><td><b>Team name</b><td><b>Win %</b><td><b>Goals</b>",
        "<tr><td>#<td>Team name<td>Win %<td>Goals",
    ],
)
def test_headings_name_the_columns_and_the_rank_is_no_key(head):
    _, group, rows = first_group(page_of(table(head, [(n + 1, name, 90 - n, n * 3) for n, name in enumerate(NAMES)])))
    assert (len(rows), group["key"]) == (8, "team_name")
    assert rows[0] == {"number": "1", "team_name": "Desk lamp", "win_percent": "90", "goals": "0"}


def test_stacked_headings_are_joined():
    head = "<tr><th rowspan=2>Item<th colspan=2>Sales<tr><th>2026<th>2027"
    _, _, rows = first_group(page_of(table(head, [(name, n, n + 1) for n, name in enumerate(NAMES)])))
    assert list(rows[0]) == ["item", "sales_2026", "sales_2027"]


def test_two_tables_are_two_groups():
    items = table("<tr><th>Item<th>Stock", [(name, n) for n, name in enumerate(NAMES)])
    people = table("<tr><th>Person<th>Age", [(user, 20 + n) for n, user in enumerate(USERS[:5])])
    page = page_of(items + people)
    found = [rows_of(page, group) for group in suggest_groups(page, limit=2).values()]
    assert [(list(rows[0]), len(rows)) for rows in found] == [(["item", "stock"], 8), (["person", "age"], 5)]


@pytest.mark.parametrize("attribute", ['id="row-{}"', 'data-row-id="{}"', 'id="ember8{}3"'])
def test_a_position_is_never_the_key(attribute):
    cards = (card(n).replace("<div", f"<div {attribute.format(n + 1)}") for n in range(5))
    assert first_group(page_of("".join(cards)))[1]["key"] == "link"


def test_a_link_with_a_session_is_not_the_key():
    cards = (card(n).replace('"/p/', '"/p?sid=9f2&name=') for n in range(5))
    assert first_group(page_of("".join(cards)))[1]["key"] == "title"


@pytest.mark.parametrize("marked", [0, 5])
def test_a_plain_list_is_a_group(marked):
    page = Page("<ul>" + "".join(f"<li>{name}" + '<i class="new"></i>' * (n < marked) for n, name in enumerate(NAMES)))
    assert first_group(page)[2] == [{"text": name} for name in NAMES]


def test_paragraphs_that_are_links_are_a_group():
    page = Page("".join(f'<p><a href="/{name[:3]}">{name} is in the news</a></p><hr>' for name in NAMES))
    assert first_group(page)[2][0] == {"title": "Desk lamp is in the news", "link": "/Des"}


ARTICLE = "<h1>On lamps</h1>" + "".join(f"<p>The {name} is <em>fine</em>, and more besides.</p>" for name in NAMES)


@pytest.mark.parametrize("html", ["", "<h1>Lamp</h1>", ARTICLE, MENU + ARTICLE])
def test_a_page_without_records_has_no_groups(html):
    assert suggest_groups(Page(html)) == {}


def test_json_arrays_become_groups():
    offers = [{"rank": n, "sku": f"s{n}", "unit-price": {"net": n}, "tags": ["a"]} for n in range(4)]
    offers[0]["note"] = "new"
    page = Page(json.dumps({"links": [{"href": "/"}], "data": {"offerList": offers}}))
    name, group, rows = first_group(page)
    assert (name, group["json"], group["key"]) == ("offer_list", "$.data.offerList[*]", "sku")
    assert rows[1] == {"rank": 1, "sku": "s1", "unit_price_net": 1, "tags": ["a"], "note": None}
    assert group["fields"]["note"]["optional"]


def test_feed_entries_and_xml_elements_become_groups():
    items = "".join(f"<item><title>{n}</title><link>https://example.org/{n[:3]}</link></item>" for n in NAMES)
    for body in (f"<rss><channel>{items}</channel></rss>", f"<?xml version='1.0'?><stock>{items}</stock>"):
        assert [row["title"] for row in first_group(Page(body))[2]] == NAMES


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.dictionaries(st.text(max_size=4), st.integers(0, 9), min_size=1, max_size=5), min_size=1, max_size=3)
)
def test_any_json_member_can_be_read_back(objects):
    _, _, rows = first_group(Page(json.dumps(objects)))
    found = [sorted(value for value in row.values() if value is not None) for row in rows]
    assert found == [sorted(each.values()) for each in objects]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("ab1:.\\[,'é-", min_size=1, max_size=5), st.sampled_from(["div", "li", "x-y", "o:p"]))
def test_odd_classes_and_tags_give_working_selectors(name, tag):
    cards = (f'<{tag} class="{name}"><h2>{each}</h2><i class="x{name}">{each[:3]}</i></{tag}>' for each in NAMES)
    assert [row["title"] for row in first_group(Page("".join(cards)))[2]] == NAMES


def around(html, selector, count=1):
    page = page_of(html)
    found = group_around(page, page.tree().select(selector)[:count])
    assert found is None or page.tree().select(found[0]) == found[1]
    return found and [row.attr("class").split()[0] for row in found[1]]


def test_examples_in_one_row_or_in_several_give_the_rows():
    cards = "".join(map(card, range(6)))
    assert around(cards, ".card h3, .card .price", 2) == ["card"] * 6
    assert around(cards, ".price", 3) == ["card"] * 6
    assert around("".join(map(post, range(4))), ".body p") == ["post"] * 4


def test_examples_outside_any_record_give_none():
    details = "<table><tr><th>Weight<td>2 kg<tr><th>Height<td>40 cm<tr><th>Colour<td>Red</table>"
    product = f'<div><h1>Lamp</h1><b class="price">$5</b>{details}</div>' + "".join(map(card, range(4)))
    assert around(product, "h1, b.price", 2) is None
    assert around(product, "h1, .card .price", 2) is None
    assert around(product, "td") is None
    assert around(ARTICLE, "p") is None
    assert around(ARTICLE, "aside") is None


@pytest.mark.parametrize("clicked", [".name", ".price"])
def test_any_part_of_a_short_row_gives_the_rows(clicked):
    row = "<div class=card><a class=name href=/{0}>{1} in solid oak</a> <b class=price>${0}</b></div>"
    assert around("".join(row.format(*each) for each in enumerate(NAMES, 1)), clicked) == ["card"] * len(NAMES)
