"""Workers, backlog and lateness."""

import time
from unittest import mock

import pytest
from playwright.sync_api import expect

from pagehound.errors import UsageError


def samples(api):
    lines = (line.split() for line in api.get("/metrics").text.splitlines() if not line.startswith("#"))
    return {name.removeprefix("pagehound_"): float(value) for name, value in lines}


def test_late_checks_are_shown(api, site):
    with mock.patch("time.time", return_value=time.time() - 7200):
        api.hound.add(site.url(), name="a")
    found = samples(api)
    assert (found["workers"], found["backlog"], round(found["lateness_seconds"] / 3600)) == (0, 1, 2)
    assert "Checks are running 2 hours late" in api.get("/").text
    assert "1 watch is due, the first for 2 hours" in api.get("/settings").text
    api.ok("POST", "watches/a/check")
    assert api.ok("GET", "load") == {"workers": [], "backlog": 0, "lateness": 0}


def test_workers_are_listed_and_take_a_crawl(postgres_url, serve, visit, site):
    site["/"] = "<title>Home</title>"
    api = serve(store=postgres_url, scheduler=True)
    page = visit(api)
    page.goto("/settings")
    expect(page.locator("#workers tbody tr")).to_have_count(1)
    assert samples(api)["workers"] == 1
    page.goto("/new-crawl")
    page.get_by_label("Start at").fill(site.url())
    expect(page.get_by_label("Leave it to the workers")).to_be_checked()
    page.get_by_role("button", name="Start the crawl").click()
    expect(page.locator("#progress")).to_contain_text("Complete")
    expect(page.locator("#results")).to_contain_text("Home")


def test_stopping_a_crawl_takes_it_back_from_the_workers(postgres_url, serve, site):
    api = serve(store=postgres_url)
    api.ok("POST", "crawls", {"url": site.url(), "name": "a", "hand_over": True})
    api.hound.recall("a")
    api.ok("POST", "crawls/a/resume", {"hand_over": True})
    assert api.ok("POST", "crawls/a/stop")["state"] == "stopped"
    with pytest.raises(UsageError, match="not with the workers"):
        api.hound.recall("a")
