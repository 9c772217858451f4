"""A regex is not run on text that lacks a part which every match needs."""

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from pagehound import Page, Template
from pagehound.errors import ConfigError
from pagehound.rules.regexes import compile_regex, needed_text


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*"aab.?*+^|", r"\.", r"\d", r"\x61", "{0}", "{e<=1}", "[ab]", "(a)", "(?i)"]), max_size=6
    ),
    st.text("abA.1", max_size=6),
)
def test_every_match_holds_the_needed_text(pieces, text):
    pattern = "".join(pieces)
    try:
        found = compile_regex(pattern).search(text)
    except ConfigError:
        reject()
    assert not found or needed_text(pattern) in text


def test_the_needed_text_is_the_longest_plain_run():
    assert needed_text(r"^p\d7\.html?$") == "7.htm"


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_a_regex_matches_in_any_encoding(encoding):
    page = Page("<p>Café since 1987".encode(encoding), content_type=f"text/html; charset={encoding}")
    rules = {"year": r"since (\d+)", "name": "Café", "absent": r"until \d+"}
    template = Template.from_dict({"fields": {name: {"regex": regex} for name, regex in rules.items()}})
    assert template.extract(page).fields == {"year": ["1987"], "name": ["Café"], "absent": []}
