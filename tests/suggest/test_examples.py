import json

import pytest

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.examples import learn


def html(body, lang="en"):
    return Page(f"<!doctype html><html lang={lang}><body>{body}", "https://shop.example/p/1", "text/html")


def run(template, page):
    return Template.from_dict(template).extract(page)


def product(title, price, specs, *, was="", number=1):
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in specs.items())
    cards = "".join(
        f'<div class="card"><a href="/p/{name}">{name}</a><span class="price">{cost}</span></div>'
        for name, cost in (("Bulb", "$19.99"), ("Desk lamp", "$5.00"), ("Shade", "$7.50"), ("Cord", "$3.00"))
    )
    return html(
        f"""<nav><ul><li><a href="/">Home</a></li><li><a href="/l">Lamps</a></li><li>{title}</li></ul></nav>
        <div id="product-{number}4711" class="product"><h1 class="css-{number}x2y3z">{title}</h1>
        <img class="photo" src="/img/{number}.jpg">{was}<span class="price">{price}</span>
        <p class="code">SKU: L-{number}00 | in stock</p><table>{rows}</table></div>
        <div class="more">{cards}</div>"""
    )


LAMP = product("Desk lamp", "$19.99", {"Colour": "Red", "Weight": "2 kg", "Cable": "3 m"})
SOFA = product("Sofa", "$1,200.00", {"Seats": "3", "Legs": "Oak", "Weight": "40 kg"}, was="<s>$9</s>", number=2)


def test_a_product_template_holds_on_a_sibling_page():
    examples = [("title", "desk  LAMP"), ("price", "19.99"), ("weight", "2 kg"), ("sku", "L-100")]
    template = learn(LAMP, [*examples, ("image", "https://shop.example/img/1.jpg")])
    assert "groups" not in template
    assert run(template, SOFA).fields == {
        "title": "Sofa",
        "price": 1200.0,
        "weight": "40 kg",
        "sku": "L-200",
        "image": "https://shop.example/img/2.jpg",
    }


@pytest.mark.parametrize(
    ("markup", "typed", "here", "there", "expected"),
    [
        ("<b class=cost>{} €</b>", "1199.99", "1.199,99", "5,50", 5.5),
        ("<b class=cost>{}</b>", "$19.99", "$19.99", "$5.00", "$5.00"),
        ("<b class=cost>$<i class=whole>{}</sup></b>", "19", "19</i><sup>.00", "5</i><sup>.50", 5.5),
        ("<p class=stars>{} reviews</p>", "1204", "1,204", "7", 7),
        ("<p class=code>{}</p>", "007", "007", "012", "012"),
        ("<p>Showing 1-20 of {} results</p>", "345", "345", "21", "21"),
        ("<p class=byline>By {}</p>", "Ann Lee", "Ann Lee", "Bo", "Bo"),
        ("<p><b>Maker's name:</b> {}</p>", "Acme", "Acme", "Bolt", "Bolt"),
        ("<p class=lead>{}</p>", "bright lamp", "A bright lamp for desks", "A soft sofa", "A soft sofa"),
        ("<p class=day>{}</p>", "2027-03-07", "7 March 2027", "9 May 2027", "2027-05-09"),
        ("<time datetime={}>today</time>", "2027-03-07", "2027-03-07", "2027-05-09", "2027-05-09"),
        ("<a class=manual href={}>Manual</a>", "a.pdf", "/f/a.pdf", "b.pdf", "https://shop.example/p/b.pdf"),
        ("<meta itemprop=brand content={}>", "acme", "Acme", "Bolt", "Bolt"),
        ('<script type=application/ld+json>{{"@graph": [{{"gtin": "{}"}}]}}</script>', "X1", "X1", "Y2", "Y2"),
        ('<script>start({{"left": {}}})</script>', "12", "12", "3", "3"),
    ],
)
def test_values_typed_loosely(markup, typed, here, there, expected):
    template = learn(html("<h1>Lamp</h1>" + markup.format(here)), [("it", typed)])
    sibling = html("<h1>Sofa</h1><p>New</p>" + markup.format(there))
    assert run(template, sibling).fields == {"it": expected}


def thread(*posts):
    rows = "".join(
        f"""<div class="post {kind}" id="post-{number}00"><a class="user" href="/u/{user}">{user}</a>
        <span class="when">Day {number}</span><div class="body">{text}</div></div>"""
        for number, (user, text, kind) in enumerate(posts, 1)
    )
    return html(f"<h1>Lamps</h1><div class=thread>{rows}</div>")


THREAD = thread(
    ("ann", "<p>Which lamp should I get for a small desk?</p>", ""),
    ("bo", "<p>The red one is good.</p><p>Mine has lasted for years now.</p>", ""),
    ("shop", "<p>Buy our lamps today, and get a bulb for free!</p>", "sponsored"),
    ("cy", "<p>I agree with that, and would buy it again.</p>", ""),
)


def test_examples_from_a_row_give_a_group_beside_the_pages_own_fields():
    template = learn(
        THREAD, [("topic", "Lamps"), ("user", "ann"), ("text", "Which lamp should I get for a small desk?")]
    )
    record = run(template, THREAD)
    assert record.fields == {"topic": "Lamps"}
    assert [row["user"] for row in record.groups["posts"]] == ["ann", "bo", "shop", "cy"]
    assert record.groups["posts"][1]["text"] == "The red one is good. Mine has lasted for years now."


def test_a_long_text_may_be_copied_imperfectly():
    template = learn(THREAD, [("text", "The red one is good. Mine has lasted for years now :-)")])
    assert len(run(template, THREAD).groups["posts"]) == 4


def test_a_counter_example_drops_its_kind_of_row():
    template = learn(THREAD, [("user", "ann"), ("user", "bo")], [("user", "shop")])
    other = thread(("ad", "Buy", "sponsored"), ("di", "Hello", ""), ("ed", "Hi", ""))
    assert run(template, other).groups == {
        "posts": [{"user": "di", "id": "post-200"}, {"user": "ed", "id": "post-300"}]
    }


def test_table_cells_give_columns():
    page = html(
        "<table><tr><th>Town<th>People<th>Area<tr><td>Aa<td>1,200<td>5<tr><td>Bb<td>300<td>6<tr><td>Cc<td>45<td>7"
    )
    rows = run(learn(page, [("town", "Aa"), ("people", "1200")]), page).groups["rows"]
    assert [tuple(row.values()) for row in rows] == [("Aa", 1200), ("Bb", 300), ("Cc", 45)]


def test_a_name_twice_gives_a_list():
    page = html("<p><a>Home</a></p><p class=tags><a>red</a> <a>small</a> <a class=all>more</a> <a>new</a></p>")
    examples = [("tags", "red"), ("tags", "small")]
    assert run(learn(page, examples), page).fields == {"tags": ["red", "small", "more", "new"]}
    assert run(learn(page, examples, [("tags", "more")]), page).fields == {"tags": ["red", "small", "new"]}


def test_posts_in_noscript_are_found():
    page = html(f"<div id=app></div><noscript>{THREAD.source.partition('<body>')[2]}</noscript>")
    assert len(run(learn(page, [("user", "bo")]), page).groups["posts"]) == 4


def test_a_json_response():
    items = [{"name": "Lamp", "unit-price": "19,99 €"}, {"name": "Sofa", "unit-price": "5,00 €"}]
    page = Page(json.dumps({"total": 2, "tags": ["a", "b", "c"], "items": items}), content_type="application/json")
    examples = [("total", "2"), ("tags", "a"), ("tags", "b"), ("name", "sofa"), ("price", "19.99")]
    record = run(learn(page, examples), page)
    assert record.fields == {"total": 2, "tags": ["a", "b", "c"]}
    assert record.groups == {"items": [{"name": "Lamp", "price": 19.99}, {"name": "Sofa", "price": 5.0}]}


def test_xml():
    page = Page("<?xml version='1.0'?><stock><Count>12</Count><site>Leeds</site></stock>", content_type="text/xml")
    assert run(learn(page, [("count", "12")]), page).fields == {"count": "12"}


def test_plain_text():
    template = learn(
        Page("Status: open\nLevel: 4.2 m\n", content_type="text/plain"), [("level", "4.2"), ("gate", "open")]
    )
    later = Page("Status: shut for now\nLevel: 11.5 m\n", content_type="text/plain")
    assert run(template, later).fields == {"level": 11.5, "gate": "shut for now"}


@pytest.mark.parametrize(
    ("examples", "counter", "message"),
    [
        ([("title", "Desk lump")], [], 'title: "Desk lump" is not on the page; the nearest text is "Desk lamp"'),
        ([("price", "9.99")], [], '"9.99" is not on the page'),
        ([], [], "at least one example"),
        ([("title", " ")], [], "needs a name and a value"),
        ([("title", "Desk lamp")], [("price", "5")], "no example"),
        ([("weight", "2 kg")], [("weight", "2 kg")], "nothing sets"),
        ([("it", "Red"), ("it", "/img/1.jpg")], [], "no one rule"),
    ],
)
def test_refusals(examples, counter, message):
    with pytest.raises(UsageError, match=message):
        learn(LAMP, examples, counter)


def test_one_paragraph_of_a_post_gives_whole_posts():
    line = "This lamp has lit my desk for more than ten years."
    page = thread(
        ("ann", f"<p>Hello.</p><p>{line}</p>", ""), ("bo", "<p>Good.</p>", ""), ("cy", "<p>A</p><p>B</p><p>C</p>", "")
    )
    rows = run(learn(page, [("text", line)]), page).groups["posts"]
    assert [row["text"] for row in rows] == [f"Hello. {line}", "Good.", "A B C"]


def test_the_key_is_an_example_that_reads_it_or_else_one_more_field():
    names = ("Red", "Tall", "Brass")
    cards = (f'<li class="card"><h3><a href="/p/{name}">{name} lamp</a></h3><b>${len(name)}.50</b>' for name in names)
    page = html(f"<ul>{''.join(cards)}</ul>")
    [group] = learn(page, [("name", "Tall lamp")])["groups"].values()
    assert (group["key"], list(group["fields"])) == ("link", ["name", "link"])
    [group] = learn(page, [("name", "Tall lamp"), ("url", "/p/Tall")])["groups"].values()
    assert (group["key"], list(group["fields"])) == ("url", ["name", "url"])


def test_a_passage_may_break_off_within_a_word():
    page = html('<h1>Notice</h1><p class="note">The road is closed until further notice.</p>')
    assert learn(page, [("note", "The road is closed until furt")])["fields"]["note"]["css"] == ".note"
