import io
import json
import zipfile

import brotli
import pytest
from support.site import Reply

from pagehound.importers.importer import import_upload

URL = "https://shop.example/lamp"


def backup(watch, settings=None, **files):
    members = {"changedetection.json": json.dumps({"settings": settings or {}}), "a/watch.json": json.dumps(watch)}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in (members | files).items():
            opened.writestr(name, content)
    return archive.getvalue()


def bring(hound, watch, settings=None, **files):
    content = backup({"url": URL, "title": "lamp"} | watch, settings, **files)
    return import_upload(hound.database, content, "backup.zip").watches[0]


def alerts(hound, site, watch, pages, **files):
    """Whether each page in turn raises an alert."""
    site["/hook"] = "ok"
    hook = site.url("/hook").replace("http", "post")
    bring(hound, {"url": site.url(), "notification_urls": [hook]} | watch, **files)
    raised = []
    for page in pages:
        site["/"] = page
        site.seen.clear()
        (result,) = hound.check()
        assert result.outcome != "failed", result.message
        raised.append(any(request.path == "/hook" for request in site.seen))
    return raised


def test_settings_come_from_the_watch_its_tags_and_the_globals(hound):
    tag = {"title": "shops", "ignore_text": ["Visitors"], "notification_urls": ["json://hooks.example/tag"]}
    settings = {
        "requests": {"time_between_check": {"hours": 6}},
        "application": {"global_subtractive_selectors": [".ad"], "notification_urls": ["json://hooks.example/all"]},
    }
    watch = {"tags": ["t"], "time_between_check": {"minutes": 5}, "time_between_check_use_default": True}
    bring(hound, watch, settings, **{"t/tag.json": json.dumps(tag), "headers.txt": "X-Team: blue\n"})
    (dumped,) = hound.dump()["watches"]
    assert (dumped["every"], dumped["tags"], dumped["headers"]) == ("6h", ["shops"], {"X-Team": "blue"})
    assert dumped["notify"] == ["json://hooks.example/tag"]
    assert (dumped["ignore"], dumped["template"]["remove"]) == ({"text": ["Visitors"]}, [".ad"])


def test_a_schedule_comes_over(hound):
    day = {"enabled": True, "start_time": "22:00", "duration": {"hours": "3", "minutes": "30"}}
    limit = {"enabled": True, "timezone": "Europe/Paris", "friday": day, "monday": day | {"enabled": False}}
    bring(hound, {"time_between_check": {"minutes": "90"}, "time_schedule_limit": limit})
    settings = hound.settings("lamp")
    assert [settings[key] for key in ("every", "active", "timezone")] == ["1h30m", "fri 22:00-01:30", "Europe/Paris"]


def test_history_shows_and_the_first_check_is_quiet(hound, site):
    files = {
        "a/history.txt": "1700000000,one.txt\n1700000100,two.txt\n1700000200,gone.txt\n",
        "a/one.txt": "  * Price   20",
        "a/two.txt.br": brotli.compress(b"  * Price   17"),
    }
    pages = ["<li>Price 17", "<li>Price 15"]
    assert alerts(hound, site, {"trigger_text": ["price"]}, pages, **files) == [False, True]
    assert [record.fields.get("text") for record in hound.history("lamp")][:2] == ["* Price 20", "* Price 17"]
    assert "[-20-]{+17+}" in hound.diff("lamp", 1, 2).message
    assert "[-17-]{+15+}" in hound.diff("lamp").message


def test_an_old_store_is_read_from_its_own_folder_only(hound, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    (folder := tmp_path / "data" / "a").mkdir(parents=True)
    (folder / "one.txt").write_text("first")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    paths = ["/datastore/a/one.txt", str(tmp_path / "secret.txt"), "../../secret.txt", "link.txt"]
    watch = {"url": URL, "title": "lamp", "tag": "a, b", "css_filter": "h1", "history": dict(enumerate(paths, 1))}
    (folder.parent / "url-watches.json").write_text(json.dumps({"watching": {"a": watch, "b": {"url": 5}}}))
    good, bad = hound.import_file(folder.parent).watches
    assert [omission.what for omission in good.omissions] == ["3 of 4 snapshots"]
    assert [record.fields["text"] for record in hound.history("lamp")] == ["first"]
    assert (hound.settings("lamp")["tags"], bad.outcome) == (["a", "b"], "skipped")
    assert hound.import_file(folder.parent / "url-watches.json").watches[0].outcome == "present"


BOX = "<h1>{}</h1><div id=box><p>Visitors: <b>{}</b></p>Price <b>{}</b><br>In stock</div>"
CASES = {
    "an ignored line hides only itself": (
        {"include_filters": ["#box"], "ignore_text": ["visitors"]},
        [BOX.format(*values) for values in ("a11", "b21", "b22")],
        [False, False, True],
    ),
    "an ignored line of preformatted text": (
        {"include_filters": ["pre"], "ignore_text": ["built"], "trigger_text": ["version"]},
        [f"<pre>Built {built}\nVersion {version}</pre>" for built, version in ("11", "21", "22")],
        [False, False, True],
    ),
    "an ignored regex hides its line": (
        {"ignore_text": [r"/^VISITORS/"]},
        [BOX.format(*values) for values in ("a11", "a21", "a22")],
        [False, False, True],
    ),
    "a picked line stays whole": (
        {"include_filters": ["//div"], "extract_lines_containing": ["price"]},
        [BOX.format(*values) for values in ("a11", "b11", "b12")],
        [False, False, True],
    ),
    "extracted text": (
        {"extract_text": [r"/Price \d+/"]},
        [BOX.format(*values) for values in ("a11", "b21", "b22")],
        [False, False, True],
    ),
    "one of several filters is enough": (
        {"include_filters": [".absent", "xpath://h1"]},
        [BOX.format(*values) for values in ("a11", "a22", "b22")],
        [False, False, True],
    ),
    "a trigger across the parts of a line": (
        {"include_filters": ["#box"], "ignore_text": ["visitors"], "trigger_text": ["Price 3"]},
        [BOX.format(*values) for values in ("a11", "a12", "a13")],
        [False, False, True],
    ),
    "a blocker that the page hides": (
        {"text_should_not_be_present": ["sold out"]},
        ["<p>Sold out 1", "<p>Sold out 2", '<p>Buy<p style="display:none">Sold out'],
        [False, False, True],
    ),
    "only added lines": ({"filter_text_removed": False}, ["<p>a<p>b", "<p>a", "<p>a<p>c"], [False, False, True]),
    "a trigger on a feed": (
        {"trigger_text": ["lamp"]},
        [f"<rss><channel><item><title>{title}</title></item></channel></rss>" for title in ("a", "b", "lamp")],
        [False, False, True],
    ),
    "jq with a trigger": (
        {"include_filters": ["jq:.items[]"], "trigger_text": ['"stock": true']},
        [
            Reply(json.dumps({"items": [{"stock": stock, "n": n}]}), content_type="application/json")
            for stock, n in ((False, 1), (False, 2), (True, 2))
        ],
        [False, False, True],
    ),
    "a lost filter of attributes widens to the source": (
        {"include_filters": ["xpath:for $a in //a return $a/@href"], "text_should_not_be_present": ["go"]},
        ["<a href=/1>go</a>", "<a href=/2>go</a>"],
        [False, True],
    ),
    "a price below its limit": (
        {"processor": "restock_diff", "restock": {"price": 30}, "restock_settings": {"price_change_min": 20}},
        [
            '<h1>Lamp</h1><script type="application/ld+json">'
            + json.dumps({"@type": "Product", "name": "Lamp", "offers": {"@type": "Offer", "price": price}})
            + "</script>"
            for price in (19, 25, 15)
        ],
        [False, False, True],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_alerts(hound, site, case):
    watch, pages, expected = CASES[case]
    assert alerts(hound, site, watch, pages) == expected


def test_no_setting_refers_to_the_environment(hound):
    watch = {
        "url": URL + "?key=${HOME}",
        "headers": {"X-Key": "${HOME}", "X-Plain": "1"},
        "notification_urls": ["json://hooks.example/${HOME}", "${HOME}", "json://hooks.example/ok"],
        "fetch_backend": "html_webdriver",
        "browser_steps": [{"operation": "Enter text in field", "selector": "#a", "optional_value": "${HOME}"}],
    }
    entry = bring(hound, watch)
    (dumped,) = hound.dump()["watches"]
    assert "${" not in json.dumps(dumped)
    assert (dumped["paused"], dumped["headers"], len(dumped["notify"])) == (True, {"X-Plain": "1"}, 1)
    assert {omission.what for omission in entry.omissions} == {"headers", "render", "a notification URL"}
    assert bring(hound, {"method": "POST", "body": "${HOME}"}).outcome == "skipped"


def test_bad_targets_are_left_out_and_secrets_stay_out_of_the_report(hound):
    targets = ["nosuch://ann:hunter2@x", "workflows://host/a/b?template=card.json", "json://hooks.example/ok"]
    entry = bring(hound, {"url": "https://ann:hunter2@shop.example/", "notification_urls": targets})
    assert hound.dump()["watches"][0]["notify"] == targets[-1:]
    assert len(entry.omissions) == 2
    assert "hunter2" not in repr(entry)


def test_bombs_cost_only_their_snapshot(hound):
    files = {
        "a/history.txt": "1,zip.txt\n2,bomb.txt.br\n3,cut.txt.br\n4,fine.txt",
        "a/zip.txt": b"a" * 11_000_000,
        "a/bomb.txt.br": brotli.compress(b"a" * 30_000_000, quality=1),
        "a/cut.txt.br": brotli.compress(bytes(range(256)))[:-9],
        "a/fine.txt": "fine",
    }
    entry = bring(hound, {"ignore_text": ["/((a{1000}){1000}){1000}/"]}, **files)
    assert (entry.outcome, entry.versions) == ("created", 1)
    assert [omission.what[:6] for omission in entry.omissions] == ["ignore", "2 of 4", "1 of 4"]


def test_one_snapshot_cannot_be_unpacked_without_end(hound):
    index = "".join(f"{time},big.txt\n" for time in range(1, 1000))
    entry = bring(hound, {}, **{"a/history.txt": index, "a/big.txt": b"a" * 11_000_000})
    assert "times its size" in entry.omissions[-1].why


def test_a_newer_backup_says_what_it_leaves_out(hound):
    files = {"a/history.txt": "1,a.txt", "a/a.txt": "a"}
    bring(hound, {}, **files)
    assert bring(hound, {}, **files).omissions == []
    entry = bring(hound, {"paused": True}, **files | {"a/history.txt": "1,a.txt\n2,a.txt"})
    assert [omission.what for omission in entry.omissions] == ["paused", "1 of 2 snapshots"]
