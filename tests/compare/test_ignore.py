import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.compare.ignore import Ignore
from pagehound.config.typed import read
from pagehound.errors import ConfigError


def same(old, new, rules=()):
    return read(list(rules), Ignore).same(old, new)


@pytest.mark.parametrize(
    "ages",
    [
        "just now|a few seconds ago|5m ago|1h 5m ago|about an hour ago",
        "today|2 days, 3 hours ago|Yesterday|last week",
        "gerade eben|vor 5 Min.|vor einer Stunde|gestern|vor 3 Tagen",
        "à l’instant|il y a 5 minutes|hier|il y a un mois",
        "hace un momento|hace 2 horas|ayer",
        "há 5 minutos|2 dias atrás|ontem",
        "5 minuti fa|un'ora fa|ieri",
        "zojuist|2 uur geleden|gisteren",
        "för 5 minuter sedan|igår",
        "5 minut temu|godzinę temu|wczoraj",
        "только что|5 минут назад|час назад|вчера",
        "az önce|5 dakika önce|dün",
        "刚刚|5分钟前|3个月前|昨天",
        "たった今|約2時間前|3日前",
        "방금 전|5분 전|어제",
        "منذ 5 دقائق|منذ ساعتين",
        "5 मिनट पहले|2 घंटे पहले",
    ],
)
def test_a_stamp_that_ages_is_no_change(ages):
    first, *later = ages.split("|")
    assert [age for age in later if not same(f"ann, {first} (2)", f"ann, {age} (2)")] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("3 years ago", "2 minutes ago"),
        ("5 minutes ago", "4 minutes ago"),
        ("yesterday", "today"),
        ("vor 3 Tagen", "gerade eben"),
        ("3日前", "2時間前"),
    ],
)
def test_a_stamp_that_starts_again_is_a_change(old, new):
    assert not same(f"Restocked {old}", f"Restocked {new}")
    assert not same([{"at": old}], [{"at": new}])
    assert same(old, new, ["times"])


@pytest.mark.parametrize(
    ("old", "new"), [("47 hours ago", "1 day ago"), ("3 hours ago", "today"), ("5 minut temu", "dzisiaj")]
)
def test_a_stamp_that_is_rounded_down_has_not_started_again(old, new):
    assert same(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ships in 3 days", "Ships in 5 days"),
        ("30 days", "14 days"),
        ("30 days 2 hours ago", "14 days 2 hours ago"),
        ("in 3 days, 2 hours ago", "in 4 days, 2 hours ago"),
        ("19 5 minutes ago", "17 5 minutes ago"),
        ("Arrives today", "Arrives tomorrow"),
        ("in the last month", "in the last year"),
        ("Nur heute", "Nur hier"),
        ("12月31日前", "12月15日前"),
        ("3日前まで", "7日前まで"),
        ("3일 전까지", "7일 전까지"),
        ("Sold", "Sold 2 days ago"),
        ("2027-03-07 10:00", "2027-03-07 10:01"),
        ("Lamp", "lamp"),
        ("1 00", "100"),
        ("a\nb", "b\na"),
        (["a", "b"], ["b", "a"]),
        ([""], []),
        (1, True),
    ],
)
def test_nothing_else_is_ignored_unasked(old, new):
    assert not same(old, new)


@pytest.mark.parametrize(
    ("rule", "old", "noise", "news"),
    [
        ("dates", "Sunday, 7 March 2027: 5", "Mon, Mar 8th, 2027: 5", "7 March 2027: 6"),
        ("dates", "07.03.2027 v1.2.10", "2027-03-08 v1.2.10", "07.03.2027 v1.2.11"),
        ("dates", "May 19.90 on 3/7/27", "May 19.90 on 3/8/27", "May 17.90 on 3/7/27"),
        ("times", "9:05 am, 2:1", "17:30:01, 2:1", "9:05 am, 3:1"),
        ("numbers", ["999 seen", 4], ["1,000 seen", 5.5], ["999 seen", None]),
        ("order", ["a\nb", {"x": 1}], [{"x": 1}, "b\na"], ["a\nb\nb", {"x": 1}]),
        ("case", {"x": "Straße"}, {"x": "STRASSE"}, {"x": "Strafe"}),
        ({"text": "visitors"}, "a\nVisitors: 5\nb", "a\nVISITORS 6\nb", "a\nVisitors: 5\nc"),
        ({"text": "Sponsored"}, ["a"], ["Sponsored: b", "a"], ["b", "a"]),
        ({"regex": r"id=\w+"}, "a id=x1 b", "a b", "a id=x1 c"),
    ],
)
def test_a_rule_hides_its_noise_only(rule, old, noise, news):
    assert not same(old, noise)
    assert same(old, noise, [rule])
    assert not same(old, news, [rule])


def test_both_ways_of_writing_it():
    expected = Ignore(selectors=(".ad",), text=("a", "b"), presets=("dates",))
    assert read(["Dates", {"css": ".ad"}, {"text": "a"}, {"text": ["b"]}], Ignore) == expected
    assert read({"selectors": ".ad", "text": ["a", "b"], "presets": "dates"}, Ignore) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["date"], "'dates'"),
        ([".ad"], "css:"),
        ({"regex": "("}, r"regex\[1\]"),
        ({"text": " "}, "every line"),
    ],
)
def test_refused(rules, message):
    with pytest.raises(ConfigError, match=message):
        read(rules, Ignore)


def test_strip_leaves_what_the_user_did_not_name():
    ignore = Ignore(text=("visitors",), regex=(r"#\d+",), presets=("numbers", "case"))
    text = "Lamp #12 19.90\nVisitors: 5\n2 days ago"
    assert ignore.strip(text) == "Lamp 19.90\n2 days ago"


@given(st.lists(st.text("ab1.", min_size=1)), st.sampled_from(["  ", "\n", "\xa0", "\r\n\t"]))
def test_white_space_is_no_change(words, space):
    assert same(" ".join(words), space + space.join(words))


lines = st.lists(st.sampled_from(["a", "b", "a b", "", " ", "5 minutes ago", "5 mins ago", "ad 1"]), max_size=7)


@given(lines, lines, lines, st.sampled_from([Ignore(), Ignore(text=("ad",)), Ignore(presets=("order",))]))
def test_same_agrees_with_the_normal_forms(shared, old, new, ignore):
    old, new = "\n".join(shared + old), "\n".join(shared + new)
    assert ignore.same(old, new) == (ignore.normalise(old) == ignore.normalise(new))
