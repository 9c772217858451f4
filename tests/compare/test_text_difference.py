import random

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pagehound.compare.highlight import highlight, inline
from pagehound.compare.text import Span, difference, passages

PARTS = [
    "a",
    "b",
    "cat",
    "17.50",
    ",",
    ".",
    "<i>",
    "&",
    " ",
    " ",
    "\n",
    "\t",
    "价",
    "。",
    "カ",
    "ที่",
    "\u0301",
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=25).map("".join) | st.text(max_size=20)


def without(kind, spans):
    return "".join(span.text for span in spans if span.kind != kind)


def changes(spans):
    return [(span.kind, span.text.strip()) for span in spans if span.kind != "same"]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Price: 19.90 EUR", "Price: 17.50 EUR", "Price: [-19.90-]{+17.50+} EUR"),
        ("Only $17.90, today", "Only $17.50, today", "Only $[-17.90-]{+17.50+}, today"),
        ("at 09:05", "at 09:15", "at [-09:05-]{+09:15+}"),
        ("-5", "5", "[---]5"),
        ("a b c", "a c", "a [-b-] c"),
        ("a c", "a b c", "a {+b+} c"),
        ("a b\nc", "a\nc", "a [-b-]\nc"),
        ("a\nb", "a", "a\n[-b-]"),
        ("", "a\nb", "{+a+}\n{+b+}"),
        ("now here", "nowhere", "[-now here-]{+nowhere+}"),
        (
            "Lamp 5 EUR\nSofa 9 EUR",
            "Lamp 5 EUR\nBed 7 EUR\nSofa 9 EUR",
            "Lamp 5 EUR\n{+Bed 7 EUR+}\nSofa 9 EUR",
        ),
        ("Lamp 5 red 1", "Lamp 50000 red 2", "Lamp [-5-]{+50000+} red [-1-]{+2+}"),
        ("今天的价格是100元。", "今天的价格是120元。", "今天的价格是[-100-]{+120+}元。"),
        ("我们明天去北京开会", "我们明天去上海开会", "我们明天去[-北京-]{+上海+}开会"),
        ("新しいカメラを買う", "新しいカメムシを買う", "新しい[-カメラ-]{+カメムシ+}を買う"),
        ("วันนี้อากาศดีมาก", "วันนี้อากาศร้อนมาก", "วันนี้อากาศ[-ดี-]{+ร้อน+}มาก"),
        ("यह किताब है", "यह किताबें है", "यह [-किताब-]{+किताबें+} है"),
        ("a b c d the e f g h", "i j k l the m n o p", "[-a b c d the e f g h-]{+i j k l the m n o p+}"),
    ],
)
def test_words_are_the_unit(old, new, shown):
    assert inline(difference(old, new)) == shown


@pytest.mark.parametrize(
    ("old", "new"),
    [("a\nb a", "a b\na"), ("a  b", " a\tb\n"), ("你好\n世界", "你好世界"), ("Price:5", "Price: 5")],
)
def test_white_space_alone_is_no_change(old, new):
    assert difference(old, new) == [Span("same", new)]


@given(TEXTS, TEXTS)
def test_spans_make_up_both_texts(old, new):
    spans = difference(old, new)
    assert without("removed", spans) == new
    assert "".join(without("added", spans).split()) == "".join(old.split())
    assert all(span.text if span.kind == "same" else span.text.strip() for span in spans)


@given(TEXTS, TEXTS)
def test_the_marked_text_without_its_marks_is_the_new_text(old, new):
    spans = difference(old, new)
    assert highlight(spans, "text").replace("[change]", "").replace("[/change]", "") == new
    html = turbohtml.parse_fragment(highlight(spans, "html"))
    assert html.text.split() == new.replace("\0", "").split()
    assert {element.tag for element in html.iter_elements()} <= {"p", "mark"}


@given(TEXTS, TEXTS)
def test_passages_hold_every_change(old, new):
    spans = difference(old, new)
    assert [change for passage in passages(spans) for change in changes(passage)] == changes(spans)


def test_highlights():
    spans = difference("Price: 19.90 EUR", "Price: 17.50 EUR\n<new>\nlines")
    assert highlight(spans, "text") == (
        "Price: [change]17.50[/change] EUR\n[change]<new>[/change]\n[change]lines[/change]"
    )
    assert highlight(spans, "html") == (
        "<p>Price: <mark>17.50</mark> EUR</p>\n<p><mark>&lt;new&gt;</mark></p>\n<p><mark>lines</mark></p>"
    )


def test_passages_are_runs_of_changed_lines():
    spans = difference("top\na 1\nb 2\nmiddle\ngone\nlow\nend", "top\na 3\nb 4\nmiddle\nlow\nend\nmore")
    assert list(map(inline, passages(spans))) == ["a [-1-]{+3+}\nb [-2-]{+4+}", "[-gone-]", "{+more+}"]


@pytest.mark.parametrize("filler", [" some more words " * 50, "很长的句子" * 200])
def test_passages_shorten_long_lines(filler):
    [passage] = passages(difference(f"{filler}1{filler}2{filler}", f"{filler}3{filler}4{filler}"))
    shown = inline(passage)
    assert (shown[0], shown.count("…"), shown[-1]) == ("…", 3, "…")
    assert len(shown) < 300


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize("vocabulary", [50, 10**9])
def test_long_texts_mark_only_their_edits(separator, vocabulary):
    rng = random.Random(1)
    old = [f"w{rng.randrange(vocabulary)}" for _ in range(20_000)]
    new = ["first", *old[:9000], *["inserted"] * 3000, *old[9000:], "last"]
    spans = difference(separator.join(old), separator.join(new))
    assert changes(spans) == [("added", text) for text in ("first", separator.join(["inserted"] * 3000), "last")]


def test_a_long_table_with_a_new_value_in_every_row():
    old, new = ("\n".join(f"Item {row} costs {price}{row % 7}" for row in range(8000)) for price in ("a", "b"))
    assert {text for _, text in changes(difference(old, new))} == {p + n for p in "ab" for n in "0123456"}


@pytest.mark.parametrize("vocabulary", [2, 300, 10**9])
def test_long_reordered_texts_are_made_up_exactly(vocabulary):
    rng = random.Random(2)
    old = [f"line {rng.randrange(vocabulary)}" for _ in range(6000)]
    new = "\n".join(rng.sample(old, 5000))
    spans = difference("\n".join(old), new)
    assert without("removed", spans) == new
    assert without("added", spans).split() == " ".join(old).split()
