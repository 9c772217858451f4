from datetime import UTC, datetime

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import ConfigError
from pagehound.rules.macros import Times
from pagehound.rules.message import Message

TIMES = Times.at(datetime(2027, 3, 7, 9, 5, 3, tzinfo=UTC))


def render(source, *parameters, style="text"):
    return Message(source, len(parameters)).render(parameters, TIMES, style)


@pytest.mark.parametrize(
    ("source", "text", "html"),
    [
        (None, "x y", "x y"),
        ("%2, %1: 5% %%1 %0 %12", "y, x: 5% %1 %0 x2", "y, x: 5% %1 %0 x2"),
        ("%1 at %hh:%mm", "x at 09:05", "x at 09:05"),
        ("a\\nb<BR>c<br/>d\ne\\N", "a\nb\nc\nd\ne\\N", "a<br>b<br>c<br>d<br>e\\N"),
        ("<P>a</P><p>b", "a\n\nb", "<p>a</p><p>b</p>"),
        ("a<HR>b", f"a\n{'-' * 40}\nb", "a<hr>b"),
        ("a<LI>%1<LI>%2<P>b", "a\n  • x\n  • y\n\nb", "a<ul><li>x</li><li>y</li></ul><p>b</p>"),
        ("<li>a</li> <li>b</li>c", "  • a\n  • b\nc", "<ul><li>a</li><li>b</li></ul>c"),
        ("<B>a<i>b</I></b></u><U onclick=x>c", "abc", "<b>a<i>b</i></b><u>c</u>"),
        ("<img src=x> <big>", "<img src=x> <big>", "&lt;img src=x&gt; &lt;big&gt;"),
        ('<A HREF="http://a.test/%1">%2</A>', "y (http://a.test/x)", '<a href="http://a.test/x">y</a>'),
        ("<a href=mailto:%1>%1", "x", '<a href="mailto:x">x</a>'),
    ],
)
def test_text_and_html(source, text, html):
    assert render(source, "x", "y") == text
    assert render(source, "x", "y", style="html") == html


def test_the_twelfth_parameter():
    assert render("%12 %13", *"abcdefghijkl") == "l a3"


def test_terminal_emphasis_always_ends():
    assert render("a<B>%1</B><U>c", "b", style="terminal") == "a\x1b[1mb\x1b[22m\x1b[4mc\x1b[24m"


def test_dated():
    assert Message("%MsgDD", 0).dated
    assert not Message("%1 %%D", 1).dated


@pytest.mark.parametrize(("source", "position"), [("ab %3", 4), ('<a href="%3">', 10)])
def test_a_missing_parameter_is_refused_with_its_position(source, position):
    with pytest.raises(ConfigError, match=f"`%3` at character {position} .* only 2 parameters"):
        Message(source, 2)


@pytest.mark.parametrize("href", ["javascript:alert(1)", " JavaScript:x", "data:text/html,x", "//a.test", "/a"])
def test_other_schemes_give_no_link(href):
    assert render('<a href="%1">go</a>', href, style="html") == "<a>go</a>"
    assert render('<a href="%1">go</a>', href) == "go"


def test_a_parameter_stays_one_value_of_a_query():
    assert render('<a href="https://a.test/?q=%1&amp;n=1"></a>', 'a&b "c"') == ("https://a.test/?q=a%26b%20%22c%22&n=1")


@given(st.lists(st.sampled_from(["%1", "%Y", "<B>", "\\n", '"', "&lt;", "\x1b[2J", "\x9b", "é"])).map("".join))
def test_a_parameter_is_always_text(parameter):
    printable = parameter.replace("\x1b", "").replace("\x9b", "")
    assert render("%1", parameter) == parameter
    assert render("%1", parameter, style="terminal") == printable
    source = '<a href="https://a.test/%1">%1</a>'
    assert render(source, parameter, style="terminal").isprintable()
    [link] = turbohtml.parse_fragment(render(source, parameter, style="html")).iter_elements()
    assert (link.text, list(link.attrs)) == (printable, ["href"])
