import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.compare.ignore import Ignore
from pagehound.compare.noise import narrowest_ignore


def page(noise, price="19.90"):
    return f"Lamp\nPrice: {price} EUR\nAbout us\n{noise}\nImprint"


@pytest.mark.parametrize(
    ("old", "new", "later"),
    [
        ("Visitors: 998", "Visitors: 999", "Visitors: 1,004"),
        ("Visitors\n998", "Visitors\n999", "Visitors\n5"),
        ("访问量998次", "访问量999次", "访问量1200次"),
        ("Built in 0.12 s (14 queries)", "Built in 0.31 s (9 queries)", "Built in 1.5 s (2 queries)"),
        (
            "As of Sun, 7 March 2027 9:05 am",
            "As of Sun, 7 March 2027 9:35 am",
            "As of Thu, 1 April 2027 1:00 pm",
        ),
        ("09:05:03", "09:35:10", "17:00:00"),
        ("Request ID 8f3a9c2e71", "Request ID b7710e4d2a", "Request ID 00aa11bb22"),
        ("Tip of the day: Eat well", "Tip of the day: Eat more greens", "Tip of the day: Sleep"),
        ("Sofa 5 views\nDesk 7 views", "Sofa 6 views\nDesk 9 views", "Sofa 16 views\nDesk 10 views"),
        ("5 minutes ago, 3 online", "an hour ago, 4 online", "yesterday, 12 online"),
        ("Help", "Help\nChat with 3 agents now", "Help\nChat with 4 agents now"),
        ("red\nblue\ngreen", "blue\nred\ngreen", "green\nblue\nred"),
    ],
)
def test_silences_its_like_and_nothing_else(old, new, later):
    ignore = narrowest_ignore([(page(old), page(new))], Ignore())
    assert ignore.normalise(page(old)) == ignore.normalise(page(new)) == ignore.normalise(page(later))
    assert ignore.normalise(page(new)) != ignore.normalise(page(new, price="17.50"))


def test_adds_one_readable_rule_to_the_current_ones():
    current = Ignore(selectors=(".ad",), regex=("x{3}",))
    pairs = [({"id": 1, "seen": [f"{name} 5 views"]}, {"id": 1, "seen": [f"{name} 6 views"]}) for name in "ab"]
    assert narrowest_ignore(pairs, current) == Ignore(selectors=(".ad",), regex=("x{3}", r"\d[\d,.]* views"))


@pytest.mark.parametrize(
    ("old", "new"), [("19.90", "17.50"), ("$5", "$6"), (1, 2), ("In stock", "Sold out"), (None, "5")]
)
def test_no_broad_rule_is_offered(old, new):
    assert narrowest_ignore([(old, new)], Ignore()) is None


def test_no_wildcard_covers_a_paragraph():
    rest = " We keep your data for a year." * 8
    assert narrowest_ignore([("Write to us at home." + rest, "Write to us at work." + rest)], Ignore()) is None


TEXTS = st.lists(st.sampled_from([*"\n\n  ([\\.:$", "Lamp", "seen", "5", "17", "9:05", "today"])).map("".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_any_text_gives_a_working_rule_or_none(head, old, new, tail):
    old, new = head + old + tail, head + new + tail
    ignore = narrowest_ignore([(old, new)], Ignore())
    assert ignore is None or ignore.normalise(old) == ignore.normalise(new)
