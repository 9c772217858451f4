"""Watch files and backups through the web."""

import json
from pathlib import Path

import pytest

import pagehound


def test_a_watch_file_is_applied_whole_or_not_at_all(api, site):
    api.hound.add(site.url(), name="a", tags=["kept"])
    a, b = {"name": "a", "url": site.url()}, {"name": "b", "url": site.url("/b")}
    assert api.refused("POST", "apply", [a | {"every": "5m"}, b | {"when": "nope"}])["path"] == ["watches", 1, "when"]
    assert [watch.every for watch in api.hound.watches()] == ["1h"]
    done = api.ok("POST", "apply", {"defaults": {"every": "2h"}, "watches": [a, b]})
    assert (done["updated"], done["created"]) == (["a"], ["b"])
    assert api.ok("GET", "watches/a")["settings"] == a | {"tags": ["kept"], "every": "2h"}
    again = api.request("POST", "apply", data=api.get("dump").content, headers={"Content-Type": "application/yaml"})
    assert again.json()["unchanged"] == ["a", "b"]
    for unsafe in ({"auth": "a:${HOME}"}, {"save": {"file": "../out.csv"}}, {"template": __file__}):
        assert api.refused("POST", "apply", [b | unsafe])["path"][:3] == ["watches", 0, *unsafe]
        assert api.refused("POST", "apply", {"tags": {"kept": unsafe}})["path"][:3] == ["tags", "kept", *unsafe]


def test_a_watch_file_sets_a_tag_for_old_and_new_watches(api, site):
    site["/"] = site["/b"] = "text"
    api.hound.add(site.url(), name="a", tags=["shop"])
    tags = {"shop": {"every": "5m", "headers": {"Authorization": "Bearer typed"}}}
    api.ok("POST", "apply", {"tags": tags, "watches": [{"name": "b", "url": site.url("/b"), "tags": ["shop"]}]})
    assert [watch.every for watch in api.hound.watches()] == ["5m", "5m"]
    dumped = api.get("dump").content
    assert b"typed" not in dumped
    assert api.request("POST", "apply", data=dumped, headers={"Content-Type": "application/yaml"}).status_code == 200
    api.ok("POST", "apply", {"tags": {"shop": {"every": None}}})
    assert api.hound.dump()["tags"] == {"shop": {"headers": {"Authorization": "Bearer typed"}}}


@pytest.mark.parametrize("holder", ["watch", "mine", "other"])
@pytest.mark.parametrize("secret", [{"auth": "ann:hidden"}, {"headers": {"Authorization": "${HOME}"}}])
def test_a_tag_cannot_send_a_secret_to_a_new_place(api, site, tmp_path, holder, secret):
    given = {"watch": {}, "mine": {}, "other": {}} | {holder: secret}
    watch = {"name": "a", "url": site.url(), "tags": ["other", "mine"], **given.pop("watch")}
    (tmp_path / "file.json").write_text(json.dumps({"tags": given, "watches": [watch]}))
    api.hound.apply(tmp_path / "file.json")
    before = api.hound.dump()
    reply = api.request("POST", "apply", json={"tags": {"mine": {"proxy": site.url()}}})
    if holder == "mine" and "headers" in secret:
        assert "${HOME} was dropped" in reply.json()["notes"][1]
        assert "HOME" not in str(api.hound.dump())
    else:
        assert "secret" in reply.text
        assert api.hound.dump() == before


def test_a_backup_is_written_to_the_output_folder(api, site):
    api.hound.add(site.url(), name="a")
    first, second = (Path(api.ok("POST", "backups")["file"]) for _ in range(2))
    assert first != second
    assert first.parent.parts[-2:] == ("output", "backups")
    with pagehound.open(first) as copy:
        assert [watch.name for watch in copy.watches()] == ["a"]
