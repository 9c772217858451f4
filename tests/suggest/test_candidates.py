import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import UsageError
from pagehound.suggest.candidates import best_selector, candidates, elements_with_text

SHOP = """<!doctype html><title>Desk lamp</title><script>"Desk lamp"</script>
<div id="product"><h1 class="css-1x2y3z">Desk <b>lamp</b></h1>
  <span class="price was">$24.99</span> <span class="price sc-bdVaJa">$19.99</span>
  <span class="mt-2" itemprop="sku">L-1</span></div>
<ul class="related">
  <li id="item-101"><a>Bulb</a><span class="price">$2</span></li>
  <li id="item-102"><a>Shade for a desk lamp</a><span class="price">$5</span></li>
  <li id="item-103" class="ad"><a>Sofa</a><span class="price">$9</span></li>
</ul>"""


@pytest.fixture
def tree():
    return turbohtml.parse(SHOP)


def texts(elements):
    return [element.text for element in elements]


@pytest.mark.parametrize(
    ("text", "css"),
    [("Desk lamp", "h1"), ("L-1", '[itemprop="sku"]'), ("$24.99", ".price.was"), ("$2", ".related .price")],
)
def test_names_are_preferred_to_hashes_and_positions(tree, text, css):
    assert best_selector(tree, elements_with_text(tree, text)) in (css, css.removeprefix(".price"))


def test_a_lookalike_is_left_out_by_name(tree):
    css = best_selector(tree, elements_with_text(tree, "$19.99"))
    assert texts(tree.select(css)) == ["$19.99"]
    assert "nth" not in css
    assert "sc-" not in css


def test_candidates_run_from_narrow_to_broad(tree):
    found = candidates(tree, elements_with_text(tree, "$5"))
    assert all(tree.select(one.css) == one.matches and 0 < one.score < 1 for one in found)
    matched = [texts(one.matches) for one in found]
    assert matched[0] == ["$5"]
    assert matched.index(["$2", "$5", "$9"]) < matched.index(["$24.99", "$19.99", "$2", "$5", "$9"])


def test_more_examples_and_counter_examples_refine(tree):
    bulb, shade, sofa = tree.select("li a")
    assert all({bulb, sofa} <= set(one.matches) for one in candidates(tree, [bulb, sofa]))
    assert [one.matches for one in candidates(tree, [bulb, shade], [sofa])] == [[bulb, shade]]


def test_a_row_is_searched_without_its_ids():
    row = turbohtml.parse("<table><tr><td id=ann>Ann<td id=age>7<tr><td>Bo<td>9").select_one("tr")
    css = best_selector(row, [row.select_one("#age")])
    assert row.next_sibling.select_one(css).text == "9"


def test_text_is_found_across_tags_and_in_any_case_but_not_in_scripts(tree):
    assert elements_with_text(tree, " DESK\xa0lamp ") == tree.select("h1")
    assert texts(elements_with_text(tree, "for a desk")) == ["Shade for a desk lamp"]
    assert elements_with_text(tree, "chair") == elements_with_text(tree, " ") == []


def test_impossible_choices_are_refused(tree):
    title = tree.select_one("h1")
    with pytest.raises(UsageError, match="at least one"):
        candidates(tree, [])
    with pytest.raises(UsageError, match="inside"):
        candidates(tree.select_one("ul"), [title])
    with pytest.raises(UsageError, match="both"):
        candidates(tree, [title], [title])


MARKUP = st.recursive(
    st.just("x"),
    lambda inner: st.builds(
        lambda tag, names, children: f"<{tag} {names}>{''.join(children)}</{tag}>",
        st.sampled_from(["div", "span", "section", "o:p", "svg"]),
        st.sampled_from(["", "id=main", "class=price", "class='price old'", "class='w-1/2 a\"b'", "data-x=1"]),
        st.lists(inner, max_size=4),
    ),
    max_leaves=15,
)


@given(MARKUP, st.data())
def test_any_elements_can_be_selected(markup, data):
    tree = turbohtml.parse(markup)
    root = data.draw(st.sampled_from([tree, tree.root]))
    chosen = data.draw(st.lists(st.sampled_from(root.select("*")), min_size=1, max_size=3, unique=True))
    assert set(root.select(best_selector(root, chosen))[: len(chosen)]) == set(chosen)
