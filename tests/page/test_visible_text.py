import sys

import pytest

from pagehound.page import Page
from pagehound.page.text import lines_of, text_of, tidy_lines


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<h1>One</h1>t<b>w</b>o<br>three&nbsp; \n four", ["One", "two", "three four"]),
        ("a<script>x</script><style>x</style><template>x</template><p hidden>x</p><!-- x -->", ["a"]),
        ("a<noscript><p>x</p></noscript><iframe>x</iframe><svg><title>x</title></svg>", ["a"]),
        ("<ol><li>a<li>b<ul><li>c</ul></ol>", ["a", "b", "c"]),
        ("<table><tr><th>a<th>b<tr><td>a wide cell<td>2</table>", ["a b", "a wide cell 2"]),
        (
            "<select><option>S<option>M</select><button>Buy</button><button>Save</button>",
            ["S", "M", "Buy Save"],
        ),
        ('<a href="/x">link</a> <img alt="x"> <q>y</q><hr><blockquote>z</blockquote>', ["link y", "z"]),
        ("a<a href=x><h2>b</h2>c</a>d<x-y><p>e</p>f</x-y>", ["a", "b", "cd", "e", "f"]),
        ("<table><tr><td><p>a</p>b<td>c</table>", ["a", "b c"]),
        ("a<pre>b\n  <b>c</b> d<br>e<div>f</div>g</pre>h<textarea>i\nj</textarea>", ["a", "b", "c d", *"efghij"]),
        ("<dl><dt>a<dd>b</dl><details><summary>c</summary>d</details>", ["a", "b", "c", "d"]),
    ],
)
def test_text_is_what_a_reader_would_copy(html, lines):
    page = Page(f"<title>Tab</title><body><div>{html}</div>")
    assert page.text().split("\n") == lines
    assert text_of(page.tree().select_one("div")) == " ".join(lines)


def test_an_element_within_preformatted_text_keeps_its_lines():
    tree = Page("<pre><code>a\nb</code><code>c\n<b>d</b><br>e</code></pre>").tree()
    assert [lines_of(code) for code in tree.select("code")] == ["a\nb", "c\nd\ne"]


def test_a_page_with_nothing_but_noscript_is_not_empty():
    assert Page("<body><noscript><p>Post</p></noscript>").text() == "Post"


def test_declarative_shadow_roots_are_read():
    assert Page("<div><template shadowrootmode=open><p>Inside</p></template></div>").text() == "Inside"


def test_a_script_that_is_asked_for_gives_its_text():
    assert text_of(Page("<script>a  < b</script>").tree().select_one("script")) == "a < b"


def test_reading_text_leaves_the_tree_alone():
    page = Page("<ul><li>a<script>x</script></ul>")
    before = page.tree().root.html
    assert page.text() == text_of(page.tree().select_one("ul")) == "a"
    assert page.tree().root.html == before


def test_every_kind_of_white_space_is_collapsed_or_ends_a_line():
    for space in filter(str.isspace, map(chr, range(sys.maxunicode + 1))):
        is_break = len(f"a{space}b".splitlines()) == 2
        assert tidy_lines(f"{space}a {space}{space}b{space}c{space}") == ("a\nb\nc" if is_break else "a b c")
