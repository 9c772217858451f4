import re
import signal
from pathlib import Path

import pytest
import requests
from support.cli import Cli

import pagehound.web
from pagehound.web.app import OPERATIONS
from pagehound.web.feeds import feed_link

STATIC = [f"/static/{file.name}" for file in (Path(pagehound.web.__file__).parent / "static").iterdir()]
ROUTES = [(each.method, re.sub(r"{\w+}", "a", each.path)) for each in OPERATIONS] + [("GET", path) for path in STATIC]
OPEN = {"/healthz", "/login", "/static/base.css", "/static/icon.svg"}


def test_every_route_is_closed_unless_it_is_listed_as_open(api, site):
    api.hound.add(site.url(), name="a")
    api.stranger()
    assert len(ROUTES) > 70
    for method, path in [*ROUTES, ("GET", "/no/such/page"), ("GET", "/static/base.css/../app.js")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{api.keys.cookie}=wrong"}):
            status = api.request(method, path, headers=headers).status_code
            assert status == (200 if path in OPEN and method == "GET" else 401), (method, path)


def test_a_cookie_alone_changes_nothing(api):
    assert api.stranger().get(f"/login?token={api.keys.token}").status_code == 303
    assert api.get("watches").ok
    for method, path in ROUTES:
        if method != "GET" and path != "/login":
            for headers in ({}, {"X-CSRF-Token": "wrong"}):
                assert api.request(method, path, headers=headers).status_code == 403, (method, path)
    assert api.post("/logout", headers={"X-CSRF-Token": api.keys.csrf}).status_code == 204
    assert api.get("watches").status_code == 401


def test_signing_in(api):
    sent = api.stranger().get("/changes?tag=a", headers={"Accept": "text/html"})
    assert sent.headers["location"] == "/login?next=%2Fchanges%3Ftag%3Da"
    refused = api.post(sent.headers["location"], data={"token": "wröng"})
    assert refused.status_code == 401
    assert api.keys.csrf not in refused.text
    done = api.post(sent.headers["location"], data={"token": api.keys.token})
    assert done.headers["location"] == "/changes?tag=a"
    assert "HttpOnly" in done.headers["set-cookie"]
    assert api.keys.token not in done.headers["set-cookie"]
    for elsewhere in ("//other.test", "/\\other.test", "/\t/other.test", "https://other.test"):
        assert api.get("/login", params={"token": api.keys.token, "next": elsewhere}).headers["location"] == "/"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("Hound.test", 200), ("other.test", 421), ("other.test@localhost", 421)],
)
def test_the_host_is_checked(serve, host, status):
    assert serve(allow_hosts=("hound.test",)).get("/healthz", headers={"Host": host}).status_code == status


def test_every_answer_has_a_strict_policy(api):
    for path in ("/", "/login", "/nowhere", "/api/v1/watches", "/static/app.js"):
        policy = api.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert "http" not in policy


def test_a_feed_token_opens_its_own_feed_only(api, site):
    for name in ("a/é", "b"):
        api.hound.add(site.url(), name=name)
    link = feed_link(api.keys, watch="a/é")
    token = link.partition("=")[2]
    assert api.stranger().get(link).ok
    for path in ("/feeds/watches/b.atom", "/feeds/changes.atom", "/api/v1/watches", "/login"):
        assert api.get(f"{path}?token={token}").status_code == 401
    assert api.get("watches", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    api.post("/settings/renew-feeds", headers={"Authorization": f"Bearer {api.keys.token}"})
    assert api.get(link).status_code == 401


def test_the_token_outlasts_a_restart_unless_the_environment_gives_one(serve, monkeypatch):
    assert serve().server.link.partition("?")[2] == serve().server.link.partition("?")[2] != ""
    monkeypatch.setenv("PAGEHOUND_TOKEN", "from-the-environment")
    api = serve()
    assert api.keys.token == "from-the-environment"
    assert api.keys.token not in api.server.link


def test_serve_prints_a_link_and_stops_cleanly(tmp_path):
    with Cli(tmp_path).start("serve", "--port", "0") as server, requests.Session() as session:
        try:
            link = server.stderr.readline().decode().split()[-1]
            assert "Nothing is being watched yet" in session.get(link, timeout=60).text
            port = re.search(r":(\d+)/", link)[1]
            assert "choose another --port" in Cli(tmp_path)("serve", "--port", port, status=2).err
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
        assert b"Traceback" not in server.stderr.read()
