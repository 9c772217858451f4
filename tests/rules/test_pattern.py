import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import ConfigError
from pagehound.rules.macros import Times
from pagehound.rules.parameters import clean
from pagehound.rules.pattern import Pattern

TIMES = Times.at(datetime(2027, 3, 7, 9, 5, 3, tzinfo=UTC))


@pytest.mark.parametrize(
    ("source", "html", "found"),
    [
        ("<H1>{%}</H1>", '<h1>"How to\n become rich?"</h1>', [['"How to become rich?"']]),
        ("<li{*}>{%}</li>", "<li id=1>a</li><li>b</li><li>c", [["a"], ["b"]]),
        ("<b>{%}</b>{*}", "<b>a</b> <b>b</b>", [["a"], ["b"]]),
        ("end:{%}", "the end: all <i>this</i>", [["all this"]]),
        ("{%}", "", [[""]]),
        ("{%};", "a;b;", [["a"], ["b"]]),
        ("Sold out", "SOLD\n\tOUT", [[]]),
        ("Sold out", "Soldout", []),
        ("<td> {%} </td>", "<td>5</td>", [["5"]]),
        ("<td> {*}", "<td>", [[]]),
        ("<b>{%}</b>\n", "<b>5</b><i>", [["5"]]),
        ("<b>{%} {%}</b>", "<b> Ann van Dam</b><b>Bo</b>", [["Ann", "van Dam"], ["Bo", ""]]),
        ("<b>{*}{%}</b>", "<b>5</b>", [["5"]]),
        ("code: {%,3}{%,2}", "code:   ABCDEF", [["ABC", "DE"]]),
        ("#{%,2};", "#123; #45;", [["45"]]),
        ("#{%,5}", "#1234", []),
        ("<b>{*}{%,2}</b>", "<b>2027</b>", [["27"]]),
        ("{%,2} kg", "weighs   12  kg", [["12"]]),
        ("a{ b}.*({%})", "a{ b}.*(1)", [["1"]]),
        ("100%{%}%%", "100% sure%", [["sure"]]),
        ("ЦЕНА:{%};", "İİİ цена: 5;", [["5"]]),
        ("ΟΔΟΣ {%}.", "οδος Ερμού.", [["Ερμού"]]),
        ("%D %MMMM: {%};", "6 March: no; 7 march: yes;", [["yes"]]),
    ],
)
def test_matches(source, html, found):
    pattern = Pattern(source)
    assert pattern.find(html, TIMES, None) == found
    assert pattern.find(html, TIMES, 1) == found[:1]
    assert all(len(parameters) == pattern.parameters for parameters in found)


def test_dates_follow_the_time_of_each_search():
    pattern = Pattern("day %DD={%};")
    later = Times.at(TIMES.fetched.replace(day=8))
    assert [pattern.find("day 07=a;day 08=b;", times, 1) for times in (TIMES, later)] == [[["a"]], [["b"]]]
    assert pattern.dated
    assert not Pattern("%%D {%}s {%,2}m").dated


@pytest.mark.parametrize(
    ("source", "cleaned"),
    [
        ("<a\nhref=x>one</a><br>two", "onetwo"),
        ("&lt;b&gt; &amp;lt;", "<b> &lt;"),
        ("&copy; &#169; &169; &#xA9; &copy", "© © © © ©"),
        ("&nbsp;a&nbsp; \n b\x01 \x7f", "a b"),
        ("/?a=1&region=2&copy=3&amp;notes", "/?a=1&region=2&copy=3&notes"),
        ("1 < 2 &unknown;", "1 < 2 &unknown;"),
    ],
)
def test_clean_up(source, cleaned):
    assert clean(source) == cleaned


@pytest.mark.parametrize("macro", ["{%,x}", "{%,0}", "{%,}", "{%,-1}", "{*,3}", "{%", "{%Y}", "{%,99999999999}"])
def test_a_malformed_macro_is_refused_with_its_position(macro):
    with pytest.raises(ConfigError, match=re.escape(f"`{macro}` at character 4")):
        Pattern(f"<b>{macro}")


@pytest.mark.parametrize("source", ["", " \n", "{*} {*}"])
def test_an_empty_pattern_is_refused(source):
    with pytest.raises(ConfigError, match="nothing to look for"):
        Pattern(source)


def test_a_failure_says_how_far_it_got():
    report = Pattern('<h1>{%}<p class="lead">').explain('\n<h1>Lamp</h1><p class="intro">', TIMES)
    assert "up to its character 7, on line 2" in report
    assert """no '<p class="lead">' follows""" in report
    assert """nearest text is '<p class="intro">'""" in report


def test_a_failure_lists_its_dates():
    report = Pattern("/%D0%9F{%}").explain("/%D0%9F", TIMES)
    assert "'/70%9F', is not in the page" in report
    assert "%D became 7" in report


@pytest.mark.parametrize(
    ("source", "unit"),
    [("a{*}" * 10 + "b", "a"), (" x", " "), ("{%,1} x", " "), ("a{*} x", "a "), ("{%}x", "<")],
)
def test_pages_that_would_never_finish_with_backtracking(source, unit):
    assert Pattern(source).find(unit * 300_000, TIMES, None) == []


def test_a_parameter_of_unclosed_tags():
    assert clean("<" * 300_000) == "<" * 300_000


@given(
    st.lists(st.sampled_from(["a", "B", "ab", "{*}a", "{%}b", "{%,2}", "a b"]), min_size=1, max_size=4),
    st.text("aAb \n", max_size=20),
)
def test_agrees_with_a_backtracking_regex(parts, html):
    expression = source = "".join(parts)
    for macro, meaning in (("{*}", ".*?"), ("{%}", "(.*?)"), ("{%,2}", "(..)"), (" ", r"\s+")):
        expression = expression.replace(macro, meaning)
    expected = [list(map(clean, match.groups())) for match in re.finditer(expression, html, re.I | re.S)]
    assert Pattern(source).find(html, TIMES, None) == expected
