"""Adjusting an XPath must change nothing but the case of its names."""

import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pagehound import ConfigError, Page, Template

BODY = "<div id=1><p class=or>a<b>b</b></p><div id=2><p>c</p><p class=x>d<b>e</b></p></div></div>"
names = st.sampled_from(["div", "p", "b"])
axes = st.sampled_from(["", "child::", "descendant::", "ancestor::", "following-sibling::"])
predicates = st.sampled_from(
    ["", "[1]", "[last()]", "[{b}]", "[@{id} mod 2 = 0]", "[@{class}='or' or {p}]", "[4 div 2]"]
)
steps = st.tuples(st.sampled_from(["/", "//"]), axes, names.map("{{{}}}".format), predicates).map("".join)


@given(st.lists(steps, min_size=1, max_size=3).map("".join))
def test_upper_case_names_match_what_the_engine_gives_for_lower_case(path):
    words = ("div", "p", "b", "id", "class")
    lower, upper = (path.format(**{word: case(word) for word in words}) for case in (str.lower, str.upper))
    expected = [element.html for element in turbohtml.parse(BODY).xpath(f"//body{lower}")]
    template = Template.from_dict({"fields": {"f": {"xpath": f"//BODY{upper}", "keep": "html"}}})
    assert template.extract(Page(BODY)).fields["f"] == expected


@given(st.sampled_from(["xpath", "css", "json"]), st.text("ab/[]()@*.,:|'\"$=-+ 1>#\\", max_size=12))
def test_any_selector_is_refused_or_runs_and_explains(kind, source):
    try:
        template = Template.from_dict({"fields": {"f": {kind: source}}})
    except ConfigError as error:
        assert error.path[:2] == ("fields", "f")
    else:
        record = template.extract(Page("<a><b>1</b></a>"), explain=True)
        assert record.fields["f"] or record.misses["f"] or record.error
