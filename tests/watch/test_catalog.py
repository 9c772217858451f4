"""Adding, applying and editing watches."""

import pytest

import pagehound
from pagehound import ConfigError, UsageError
from pagehound.config.yamlfile import to_yaml

URL = "http://127.0.0.1/lamp"
FILE = f"""
defaults: {{every: 2h, notify: [{URL}/hook]}}
tags:
  shop: {{every: 30m}}
watches:
  - {{name: lamp, url: {URL}, template: rules/shop.yaml, tags: shop, save: out/lamp.csv}}
  - name: terms
    url: {URL}/terms
    when: changed(t)
    template: {{fields: {{t: h1}}}}
"""


@pytest.fixture
def watches(cli):
    cli.file("conf/rules/shop.yaml", "fields: {t: h1}")
    return cli.file("conf/watches.yaml", FILE)


def test_apply_creates_once_and_tags_win_over_defaults(hound, watches):
    assert hound.apply(watches).created == ["lamp", "terms"]
    assert hound.apply(watches).unchanged == ["lamp", "terms"]
    assert [status.every for status in hound.watches()] == ["30m", "2h"]
    assert [status.name for status in hound.watches("shop")] == ["lamp"]


def test_a_dump_recreates_the_watches_in_another_store(hound, watches, cli, tmp_path):
    hound.apply(watches)
    dumped = cli.file("dump.yaml", to_yaml(hound.dump()))
    assert hound.apply(dumped).unchanged == ["lamp", "terms"]
    with pagehound.open(tmp_path / "other.db") as other:
        other.apply(dumped)
        assert other.dump() == hound.dump()


def test_apply_keeps_edits_made_elsewhere_unless_forced(hound, watches):
    hound.apply(watches)
    hound.edit("terms", every="5m")
    hound.pause("terms")
    watches.write_text(FILE.replace("changed(t)", "t"))
    assert "every" in hound.apply(watches).notes[0]
    assert {key: hound.settings("terms")[key] for key in ("every", "when", "paused")} == {
        "every": "5m",
        "when": "t",
        "paused": True,
    }
    hound.apply(watches, force=True)
    assert (hound.status("terms").every, hound.status("terms").paused) == ("2h", False)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("changed(t)", "changed(x)", 9, "watches[2].when"),
        ("t: h1", "t: 'h1['", 10, "invalid CSS"),
        ("name: terms", "name: lamp", 7, "also the name"),
        ("rules/shop", "shop", 6, "there is no file"),
        ("lamp.csv", "'{nme}.csv'", 6, "not"),
        ("when:", "fields:", 9, "belongs in the watch's `template:`"),
        ("every: 2h", "every: soon", 2, "not a length of time"),
        ("every: 30m", "every: 30", 4, "not a length of time"),
    ],
)
def test_a_bad_file_changes_nothing(hound, watches, old, new, line, words):
    watches.write_text(FILE.replace(old, new))
    with pytest.raises(ConfigError) as refusal:
        hound.apply(watches)
    assert (refusal.value.line, hound.watches()) == (line, [])
    assert words in str(refusal.value)


def test_watches_follow_a_shared_file_and_outlive_it(site, hound, cli):
    site["/"] = "<h1>One</h1><h2>Two</h2>"
    rules = cli.file("t.yaml", "fields: {t: h1}")
    name = hound.add(site.url(), pagehound.Template.load(rules))
    hound.check()
    rules.write_text("fields: {t: h2}")
    assert hound.check()[0].outcome == "unchanged"
    rules.write_text("fields: {t: 'h2['}")
    with pytest.warns(UserWarning, match="copy stays in use"):
        hound.check()
    assert hound.status(name).summary == "t: Two"


def test_pausing_removing_and_purging(site, hound):
    site["/"] = "<p>x"
    hound.add(site.url(), name="a")
    hound.pause("a")
    assert hound.check() == []
    hound.resume("a")
    assert hound.check()[0].outcome == "first"
    hound.remove("a")
    assert (hound.watches(), hound.check(), len(list(hound.history("a")))) == ([], [], 1)
    hound.add(site.url(), name="a")
    assert (hound.check()[0].outcome, len(list(hound.history("a")))) == ("first", 2)
    hound.remove("a", purge=True)
    with pytest.raises(UsageError, match="no watch named"):
        hound.history("a")


def test_names_are_made_up_and_never_reused(hound):
    assert [hound.add("https://www.shop.example/lamps/desk.html?x=1") for _ in range(2)] == [
        "shop.example-lamps-desk",
        "shop.example-lamps-desk-2",
    ]
    with pytest.raises(UsageError, match="already a watch"):
        hound.add(URL, name="shop.example-lamps-desk")


def test_literal_secrets_are_hidden_when_shown(hound):
    name = hound.add(URL, auth="me:sesame", headers={"X-Key": "sesame"}, notify="json://me:sesame@127.0.0.1/")
    assert "sesame" not in repr(hound.settings(name))
