import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.page import Page
from pagehound.page.structured import json_ld_blocks


def blocks(*texts):
    return json_ld_blocks(Page("".join(f'<script type="application/ld+json">{t}</script>' for t in texts)).tree())


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ('{"a": "one\ntwo"}', {"a": "one\ntwo"}),
        ('/* <![CDATA[ */ [{"a": 1}] /* ]]> */', [{"a": 1}]),
        ('<!-- {"a": 1}; -->', {"a": 1}),
        ('{"a": "http://x/,]", // note\n "b": [1,],}', {"a": "http://x/,]", "b": [1]}),
        (r"""{"a": "it\'s \\ \u00e9"}""", {"a": "it's \\ é"}),
        (r'{"a": NaN, "b": 1e999, "c": "\ud83d"}', {"a": None, "b": None, "c": "\ufffd"}),
    ],
)
def test_common_slips_are_let_pass(text, block):
    assert blocks(text) == [block]


def test_a_broken_block_costs_only_itself():
    assert blocks('{"a": }', "", "[" * 100_000, '{"b": 1}') == [{"b": 1}]


@given(st.dictionaries(st.text(), st.text() | st.integers(), min_size=1))
def test_mending_leaves_strings_alone(block):
    assert blocks(json.dumps(block).replace("<", r"\u003c")[:-1] + ",}") == [block]


def test_half_a_surrogate_pair_does_not_make_json_unreadable():
    page = Page(rb'["\ud83d", "\ud83d\ude00", "\\ud83d"]', content_type="application/json")
    assert page.json == ["\ufffd", "😀", r"\ud83d"]
