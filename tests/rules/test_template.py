import pickle
from datetime import datetime

import pytest

from pagehound import ConfigError, Page, Template

PAGE = """<html lang="de"><head><title>Shop</title><meta name="author" content=" Ann  B ">
<script type="application/ld+json">{"@graph": [{"offers": {"availability": "InStock"}}]}</script></head>
<body><H1>Desk <b>lamp</b><script>x()</script><span hidden>no</span></H1>
<p class="lead">one<br>two&nbsp; three</p><span class="price">1.199,00 €</span><span class="price">call us</span>
<a href="/a">A</a><a>none</a><a href="b?x=1&amp;y=2">B</a><svg viewBox="0 0 1 1"></svg><div class="ad">affiliate</div>
<table><tr data-id="7"><td>ann<td class="n">3<tr data-id="8"><td>bo</table>
<noscript><i>hello</i></noscript></body></html>"""


def extract(data, body=PAGE, **options):
    page = Page(body, url="https://shop.example/x/", content_type=options.pop("content_type", None))
    return Template.from_dict(data).extract(page, **options)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("h1", ["Desk lamp"]),
        (".lead", ["one two three"]),
        ("title", ["Shop"]),
        ("table > tbody > tr:has(.n)", ["ann 3"]),
        ({"css": ".nothing"}, []),
        ({"css": ".nothing", "limit": 1}, None),
        ({"css": "a", "limit": 2}, ["A", "none"]),
        ({"css": "a", "attr": "HREF", "limit": 2}, ["/a", "b?x=1&y=2"]),
        ({"css": "a", "attr": "href", "as": "url"}, ["https://shop.example/a", "https://shop.example/x/b?x=1&y=2"]),
        ({"css": "h1 b", "keep": "html"}, ["<b>lamp</b>"]),
        ({"css": ".lead", "keep": "inner_html", "limit": 1}, "one<br>two&nbsp; three"),
        ({"css": ".price", "as": "price", "limit": 1}, 1199.0),
        ({"xpath": "//H1"}, ["Desk lamp"]),
        ({"xpath": "//A/@HREF", "limit": 1}, "/a"),
        ({"xpath": "//meta[@name='author']/@content"}, [" Ann  B "]),
        ({"xpath": "//svg/@viewBox"}, ["0 0 1 1"]),
        ({"xpath": "//p/text()"}, ["one", "two three"]),
        ({"xpath": "count(//a) div 3 * 2", "limit": 1}, 2),
        ({"xpath": "//DIV[. = 'affiliate' and not(B)]"}, ["affiliate"]),
        ({"xpath": "string(//nothing)"}, []),
        ({"regex": r'data-id="(\d)"'}, ["7", "8"]),
        ({"regex": r"\d\.\d+"}, ["1.199"]),
        ({"json": "$.offers.availability"}, ["InStock"]),
        ({"json": "$['@graph'][0].offers.availability"}, ["InStock"]),
        ({"pattern": "<h1>{%}<script", "message": "Now: %1"}, "Now: Desk lamp"),
        ({"pattern": 'data-id="{%}"', "limit": "all"}, ["7", "8"]),
    ],
)
def test_field(field, value):
    assert extract({"fields": {"f": field}}).fields == {"f": value}


def test_record_has_the_documented_shape():
    record = extract({"fields": {"p": {"css": ".price", "as": "price"}}, "searches": {"s": {"lacks": "LAMP"}}})
    shape = record.to_dict()
    assert [(problem["field"], problem["raw"]) for problem in shape.pop("problems")] == [("p", "call us")]
    assert shape == {
        "url": "https://shop.example/x/",
        "status": None,
        "fields": {"p": [1199.0, None]},
        "groups": {},
        "searches": {"s": {"match": False, "count": 1}},
        "highlighted": None,
        "error": None,
    }


def test_a_missing_cell_is_empty_in_its_own_row():
    fields = {
        "id": {"attr": "data-id", "limit": 1},
        "user": {"xpath": "//td[1]", "limit": 1},
        "n": {"css": "> .n", "limit": 1, "as": "number"},
    }
    assert extract({"groups": {"rows": {"css": "tr", "fields": fields}}}).groups["rows"] == [
        {"id": "7", "user": "ann", "n": 3},
        {"id": "8", "user": "bo", "n": None},
    ]


def test_json_and_pattern_groups():
    group = {"json": "$.items", "fields": {"id": {"json": "$.id", "limit": 1}}}
    assert extract({"groups": {"g": group}}, '{"items": [{"id": 1}, {}]}').groups["g"] == [{"id": 1}, {"id": None}]
    group = {"pattern": '<tr data-id="{%}"><td>{%}<', "fields": {"who": {"message": "%2 (%1)"}}}
    assert extract({"groups": {"g": group}}).groups["g"] == [{"who": "ann (7)"}, {"who": "bo (8)"}]


def test_searches():
    searches = {
        "across": {"contains": "ONE two three"},
        "cased": {"contains": "ONE", "case": True},
        "markup": {"contains": "DATA-ID", "in": "html"},
        "script": {"contains": "x()"},
        "regex": {"contains": r"desk\s+l", "regex": True},
        "removed": {"lacks": "affiliate"},
    }
    record = extract({"searches": searches, "remove": ".ad"})
    counts = {name: (found.match, found.count) for name, found in record.searches.items()}
    assert counts == {
        "across": (True, 1),
        "cased": (False, 0),
        "markup": (True, 2),
        "script": (False, 0),
        "regex": (True, 1),
        "removed": (True, 0),
    }
    assert record.html_only == ["script", "removed"]


def test_remove_leaves_the_page_whole_for_the_next_template():
    page = Page(PAGE)
    assert Template.from_dict({"fields": {"a": ".ad"}, "remove": [".ad"]}).extract(page).fields == {"a": []}
    assert Template.from_dict({"fields": {"a": ".ad"}}).extract(page).fields == {"a": ["affiliate"]}


def test_noscript_is_text_unless_opened():
    assert extract({"fields": {"i": "noscript i"}}).fields["i"] == []
    assert extract({"fields": {"i": "noscript i"}, "noscript": True}).fields["i"] == ["hello"]


@pytest.mark.parametrize("xpath", ["//Item/m:t", "//*[local-name()='t']", "/shop/Item[@Id='1']/*"])
def test_xml_names_match_whatever_their_namespace(xpath):
    body = '<shop xmlns="urn:a" xmlns:m="urn:b"><Item Id="1"><m:t><![CDATA[lamp]]></m:t></Item></shop>'
    assert extract({"fields": {"t": {"xpath": xpath}}}, body, content_type="text/xml").fields["t"] == ["lamp"]


def test_no_rules_give_the_text_or_a_feeds_entries():
    assert extract({}, "<p>a</p><p>b").fields == {"text": "a\nb"}
    feed = "<rss><channel><item><guid>1</guid><title>News</title></item></channel></rss>"
    assert [(row["id"], row["title"]) for row in extract({}, feed).groups["entries"]] == [("1", "News")]


def test_now_sets_the_date_macros():
    field = {"pattern": "<td>{%,3}", "message": "%1 %WWW %DD"}
    assert extract({"fields": {"f": field}}, now=datetime(2027, 3, 7)).fields["f"] == "ann Sun 07"


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("table tr.sale > td", "`table tr` has 2 matches, but the next step, `.sale`, has none"),
        ("#main p", "nothing matches `#main`"),
        ({"xpath": "//table//tr[@id='x']/td"}, "the next step, `[@id='x']`, has none"),
        ({"json": "$.offers.price"}, "the next step, `.price`, has none"),
        ({"css": "a", "attr": "title"}, "3 matches, but none has `title`"),
        ({"regex": "Desk lamp"}, "it runs on the HTML"),
    ],
)
def test_a_miss_names_the_first_step_that_failed(field, words):
    assert words in extract({"fields": {"f": field}}, explain=True).misses["f"]


def test_a_script_built_page_suggests_rendering():
    record = extract({"fields": {"f": "h1"}}, '<div id="app"></div><script src="a.js"></script>', explain=True)
    assert "--render" in record.misses["f"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"feilds": {}}, "did you mean 'fields'"),
        ({"fields": {"a": {"css": "a", "limt": 1}}}, "fields.a.limt: unknown key; did you mean 'limit'"),
        ({"fields": {"a": "//a"}}, "looks like XPath"),
        ({"fields": {"a": "a::text"}}, "drop `::text`"),
        ({"fields": {"a": "p:contains(x)"}}, "use XPath"),
        ({"fields": {"a": "a[href"}}, "invalid CSS"),
        ({"fields": {"a": {"xpath": "//zz[nope()]"}}}, "unknown function"),
        ({"fields": {"a": {"xpath": "//zz[contains(.)]"}}}, "invalid XPath"),
        ({"fields": {"a": {"xpath": "//zz[$v]"}}}, "variables"),
        ({"fields": {"a": {"regex": "("}}}, "invalid regex"),
        ({"fields": {"a": {"regex": "(?La)a"}}}, "invalid regex"),
        ({"fields": {"a": {"regex": "((a{1000})[)]{1000}){1000}"}}}, "repeats written out"),
        ({"fields": {"a": {"regex": "(?x)(a {1 000}) {1 000}"}}}, "repeats written out"),
        ({"fields": {"a": {"regex": "(?:" * 30 + "a" + ")+" * 30}}}, "repeats written out"),
        ({"fields": {"a": {"json": "offers"}}}, "start it with `$.`"),
        ({"fields": {"a": {"css": "a", "xpath": "//a"}}}, "keep one"),
        ({"fields": {"a": {"css": "a", "limit": 0}}}, "1 or more"),
        ({"fields": {"a": {"css": "a", "as": "money"}}}, "fields.a.as"),
        ({"fields": {"a": {"attr": "href"}}}, "needs one of"),
        ({"fields": {"a": {"pattern": "{%}x", "message": "%3"}}}, "fields.a.message"),
        ({"fields": {"a": "a"}, "searches": {"a": "x"}}, "name is taken"),
        ({"groups": {"g": {"css": "p", "key": "id", "fields": {"a": "a"}}}}, "one of the group's fields"),
        ({"groups": {"g": {"json": "$", "fields": {"a": "a"}}}}, "cannot hold a css field"),
        ({"remove": ["a", ">"]}, "remove[2]"),
    ],
)
def test_a_bad_template_is_refused_with_its_fix(data, words):
    with pytest.raises(ConfigError) as refusal:
        Template.from_dict(data)
    assert words in str(refusal.value)


def test_a_runaway_regex_is_the_pages_error():
    data = {"fields": {"r": {"regex": r"(a|aa)+\1c$"}}, "searches": {"s": "a"}, "rule_timeout": 0.05}
    record = extract(data, "a" * 200 + "cx")
    assert (record.error.kind, record.fields, record.searches) == ("rule_timeout", {"r": None}, {"s": None})


def test_a_template_survives_pickling():
    template = Template.from_dict({"fields": {"b": "b", "a": {"css": "a", "limit": 1, "as": "url"}}})
    assert pickle.loads(pickle.dumps(template)).to_dict() == template.to_dict()
