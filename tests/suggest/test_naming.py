import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pagehound.suggest.naming import escape, is_generated, marks_of, meaningful_classes, quote, words_of


def element(markup):
    return turbohtml.parse(markup).select_one("body > *")


@pytest.mark.parametrize(
    "name", ["css-1x2y3z", "sc-bdVaJa", "jsx-2947163892", "_2xKfz", "post-18273", "x7Gh2kQ", "ember412", ":r1:"]
)
def test_generated_names(name):
    assert is_generated(name)


@pytest.mark.parametrize("name", ["price", "productTitle", "card__title", "add2cart", "h2", "post_body", "价格"])
def test_written_names(name):
    assert not is_generated(name)


def test_meaningful_classes_leave_out_styling_state_and_hashes():
    found = element('<p class="mt-4 col-md-6 is-open active css-1x2y3z lead price text-red-500">')
    assert meaningful_classes(found) == ["price", "lead"]


def test_marks_keep_the_stable_part_of_a_name():
    found = element('<p id="post-4711" class="Card_title__x7Gh2" data-sku="A1" itemprop="name">')
    assert {mark.css for mark in marks_of(found)} == {
        '[itemprop="name"]',
        '[class*="Card_title__"]',
        '[id^="post-"]',
        "[data-sku]",
    }


def test_words():
    assert words_of("productCard__SKU-title2") == ["product", "card", "sku", "title"]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1))
def test_any_name_can_be_selected(name):
    tree = turbohtml.parse("<!doctype html><p></p><p></p>")
    target = tree.select("p")[1]
    target.attrs["id"] = name
    assert tree.select(f"#{escape(name)}") == tree.select(f"[id={quote(name)}]") == [target]
