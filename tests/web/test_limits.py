"""What settings that come through the web cannot do."""

import pytest
from support.site import Site

from pagehound.watch.catalog import find, settings_of

SECRET = "s3cr3t-value"


@pytest.fixture(autouse=True)
def _secret(monkeypatch):
    monkeypatch.setenv("SECRET", SECRET)


@pytest.fixture
def other():
    with Site() as server:
        server["/"] = "<p>other"
        yield server


def stored(api, name="a"):
    with api.hound.database.read() as connection:
        return settings_of(find(connection, [name])[0])


def test_no_variable_is_taken_from_the_web(api, site):
    url = site.url()
    for given in (
        {"url": url + "?q=${SECRET}"},
        {"url": url, "headers": {"X": "${SECRET}"}},
        {"url": url, "headers": {"${SECRET}": "x"}},
        {"url": url, "body": "${SECRET}"},
        {"url": url, "auth": "${SECRET}"},
        {"url": url, "render": [{"type": "input", "text": "${SECRET}"}]},
    ):
        for path in ("watches", "extract", "snapshots", "crawls"):
            assert "${SECRET} is not filled in" in api.refused("POST", path, given)["message"]
    assert api.refused("POST", "watches", {"url": url, "notify": [url + "${SECRET}"]})["path"] == ["notify", 0]
    assert not site.seen


def test_no_file_is_read(api, site, tmp_path):
    file = tmp_path / "rules.yaml"
    file.write_text("fields: {leaked: h1}")
    for path in ("watches", "extract", "crawls"):
        assert api.refused("POST", path, {"url": site.url(), "template": str(file)})["path"] == ["template"]
        assert "url" in api.refused("POST", path, {"url": file.as_uri()})["path"]
    assert api.refused("POST", "templates", {"name": str(file), "template": {}})["path"] == ["name"]
    for target in (f"slack://a/b/c?Templ%61te={file}", f"mailto://a:b@127.0.0.1?pgppub={file}", "syslog://"):
        assert api.refused("POST", "watches", {"url": site.url(), "notify": target})["path"] == ["notify", 0]


def test_a_template_with_a_files_name_does_not_follow_that_file(api, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.yaml").write_text("fields: {leaked: h1}")
    site["/"] = "<h1>x</h1>"
    api.ok("POST", "templates", {"name": "rules.yaml", "template": {"fields": {"own": "h1"}}})
    api.ok("POST", "watches", {"name": "a", "url": site.url(), "template": "rules.yaml"})
    assert api.ok("POST", "watches/a/check")["message"] == "own: x"


def test_saves_stay_in_the_output_folder(serve, site, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "link").symlink_to(tmp_path)
    api = serve(output=out)
    for save in (
        *("../x.csv", "a/../../x.csv", "..\\x.csv", str(tmp_path / "x.csv"), "~/x.csv", "C:x.csv", "link/x.csv"),
        {"file": "x.csv", "folder": str(tmp_path)},
    ):
        assert api.refused("POST", "watches", {"url": site.url(), "save": save})["path"][0] == "save"
    site["/"] = "<p>x"
    api.ok("POST", "watches", {"name": "../a", "url": site.url(), "save": "sub/{name}.csv"})
    api.hound.check()
    assert [file.parent for file in (*tmp_path.glob("*.csv"), *out.glob("*.csv"), *out.glob("sub/*"))] == [out / "sub"]


def test_a_save_from_the_command_line_survives_an_edit(api, site, tmp_path):
    api.hound.add(site.url(), name="a", save=str(tmp_path / "x.csv"))
    before = stored(api)
    api.ok("PATCH", "watches/a", api.ok("GET", "watches/a")["settings"])
    assert stored(api) == before


def test_secrets_are_never_shown_and_their_masks_never_saved(api, site):
    site["/"] = "<p>x"
    url = site.url().replace("//", f"//ann:{SECRET}@")
    hook = site.url(f"/hook?token={SECRET}")
    api.hound.add(url, name="a", auth=f"ann:{SECRET}", headers={"X-Key": SECRET}, notify=[hook], secret=SECRET)
    api.hound.check()
    site["/"] = "<p>y"
    pages = ("/", "/changes", "/watches/a", "/watches/a/edit", "/settings", "/feeds/changes.atom")
    seen = [api.post("watches/a/check")]
    seen += map(api.get, (*pages, "watches", "watches/a", "changes", "dump", "outbox", "watches/a/history"))
    assert all(response.ok and SECRET not in response.text for response in seen)

    before, shown = stored(api), api.ok("GET", "watches/a")["settings"]
    api.ok("PATCH", "watches/a", shown | {"every": "2h", "notify": [site.url("/new"), *shown["notify"]]})
    assert stored(api) == before | {"every": "2h", "notify": [site.url("/new"), hook]}
    assert api.refused("PATCH", "watches/a", {"notify": [shown["notify"][0] + "&b=1"]})["path"] == ["notify", 0]


def test_a_hidden_secret_does_not_follow_a_watch_to_another_site(api, site, other):
    api.hound.add(site.url(), name="a", headers={"X-Key": SECRET})
    for edit in ({"url": other.url()}, {"url": other.url(), "headers": {"X-Key": "***"}}, {"proxy": other.origin}):
        assert api.refused("PATCH", "watches/a", edit)["path"][0] == "headers"
        assert api.refused("POST", "snapshots?watch=a", edit)["path"][0] == "headers"
    api.ok("PATCH", "watches/a", {"url": site.url("/moved")})
    api.ok("PATCH", "watches/a", {"url": other.url(), "headers": {"X-Key": "typed again"}})


@pytest.mark.parametrize("key", ["url", "proxy"])
def test_a_variable_is_dropped_when_an_edit_moves_it(api, site, other, key):
    site["/"] = "<p>x"
    api.hound.add(site.url(), name="a", headers={"X-Key": "${SECRET}", "Accept": "text/html"})
    assert not api.ok("PATCH", "watches/a", {"every": "2h"})["notes"]
    api.ok("POST", "watches/a/check")
    assert site.seen[-1].headers["X-Key"] == SECRET

    assert "${SECRET} was dropped" in api.ok("PATCH", "watches/a", {key: other.origin})["notes"][0]
    api.ok("POST", "watches/a/check")
    assert other.seen[-1].headers["X-Key"] is None
    assert stored(api)["headers"] == {"Accept": "text/html"}


def test_a_tags_secret_goes_to_no_new_place(api, site, other, tmp_path):
    file = tmp_path / "watches.yaml"
    file.write_text(f"tags: {{work: {{auth: '${{SECRET}}'}}}}\nwatches: [{{name: a, url: '{site.url()}', tags: work}}]")
    api.hound.apply(file)
    api.hound.add(other.url(), name="b")
    assert api.refused("POST", "watches", {"url": other.url(), "tags": ["work"]})["path"] == ["tags"]
    assert api.refused("POST", "extract", {"url": other.url(), "tags": ["work"]})["path"] == ["tags"]
    assert api.refused("POST", "bulk", {"action": "tag", "tag": "work", "names": ["b"]})["path"] == ["tags"]
    assert api.refused("PATCH", "watches/a", {"url": other.url()})["path"] == ["tags"]
    api.ok("PATCH", "watches/a", {"every": "2h"})


def test_a_preview_does_not_show_a_variable_that_the_page_repeats(api, site):
    site["/"] = lambda request: f"<p>Hello, {request.headers['X-Key']}"
    api.hound.add(site.url(), name="a", headers={"X-Key": "${SECRET}"})
    snapshot = api.ok("POST", "snapshots?watch=a", {})["id"]
    assert "Hello, ${SECRET}" in api.get(f"/snapshots/{snapshot}/page").text


@pytest.mark.parametrize("listening", [{"host": "0.0.0.0"}, {"allow_hosts": ("hound.test",)}])
def test_a_server_that_others_reach_needs_leave_for_private_addresses(serve, site, listening):
    api, by_name = serve(**listening), site.url().replace("127.0.0.1", "localhost")
    for path in ("watches", "extract", "snapshots", "crawls"):
        for url in (site.url(), by_name):
            assert "--allow-private" in api.refused("POST", path, {"url": url})["message"]
    api.hound.add(site.url(), name="a")
    hook = site.url().replace("http", "json")
    for edit in ({"proxy": site.origin}, {"notify": [site.url()]}, {"notify": [hook]}, {"allow_private": True}):
        assert api.refused("PATCH", "watches/a", edit)["path"][0] in edit
    assert api.post("imports", data=site.url("/b")).json()["watches"][0]["outcome"] == "skipped"
    assert not site.seen
    serve(allow_private=True, **listening).ok("POST", "watches", {"url": site.url()})
