import csv
import io
import threading
import time

import feedparser
from support.runaway import RUNAWAY_PAGE, RUNAWAY_XPATH
from support.site import Reply

from pagehound.crawler import run

PRICE = {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}}
LINK = {"css": "a", "attr": "href", "limit": 1, "as": "url"}
POSTS = {"groups": {"posts": {"css": "li", "key": "link", "fields": {"title": {"css": "a", "limit": 1}, "link": LINK}}}}


def posts(*titles):
    return "".join(f'<li><a href="/{len(title)}">{title}</a>' for title in titles)


def finished(api, name):
    while (status := api.ok("GET", f"crawls/{name}"))["state"] == "running":
        time.sleep(0.05)
    return status


def test_a_watch_from_start_to_end(api, site):
    site["/"] = "<p class=price>$19.90"
    assert api.post("watches", json={"name": "a/b ü?", "url": site.url(), "template": PRICE}).status_code == 201
    path = "watches/a%2Fb%20%C3%BC%3F"
    assert api.ok("POST", f"{path}/check")["outcome"] == "first"
    site["/"] = "<p class=price>$17.50"
    assert api.ok("POST", f"{path}/check")["message"] == "price: 19.9 → 17.5"
    assert api.ok("GET", path)["unread"] == 1
    assert {"kind": "added", "text": "17.50"} in api.ok("GET", f"{path}/diff")["text"]
    assert [each["version"] for each in api.ok("GET", f"{path}/versions")["items"]] == [2, 1]
    rows = csv.DictReader(io.StringIO(api.get(f"{path}/history?format=csv").content.decode("utf-8-sig")))
    assert [row["price"] for row in rows] == ["19.9", "17.5"]
    replayed = api.ok("POST", f"{path}/history", {"fields": {"raw": "p"}})
    assert [record["fields"]["raw"] for record in replayed] == [["$19.90"], ["$17.50"]]

    assert api.ok("PATCH", path, {"name": "c", "every": "2h"})["every"] == "2h"
    assert api.ok("PATCH", "watches/c", {"every": None})["every"] == "1h"
    api.ok("DELETE", "watches/c")
    api.refused("GET", "watches/c", status=404)
    assert "Removed" in api.get("/watches/c").text
    api.ok("DELETE", "watches/c?purge=true")
    api.refused("GET", "watches/c/history", status=404)


def test_a_refusal_names_the_field(api, site):
    error = api.refused("POST", "watches", {"url": site.url(), "template": {"fields": {"a": "p[["}}})
    assert error["path"] == ["template", "fields", "a", "css"]
    assert "did you mean 'every'" in api.refused("POST", "watches", {"url": site.url(), "evry": "1h"})["message"]
    assert api.refused("GET", "watches?limit=0")["path"] == ["limit"]
    for body in (b"{", b"[]", b'{"a":' * 50 + b"1" + b"}" * 50):
        assert api.post("watches", data=body).status_code == 400
    assert api.get("watches").json()["total"] == 0


def test_paging_search_and_bulk_actions(api, site):
    for number in range(7):
        api.hound.add(site.url(f"/{number}"), name=f"{'Éclair' if number % 2 else 'bun'} {number}%")

    def names(query):
        found, path = [], f"/api/v1/watches?limit=2&sort=name&{query}"
        while path:
            page = api.ok("GET", path)
            found, path = found + [watch["name"] for watch in page["items"]], page["next"]
        assert len(found) == page["total"]
        return found

    assert len(set(names(""))) == 7
    assert names("q=éclair") == ["Éclair 1%", "Éclair 3%", "Éclair 5%"]
    assert names("q=BUN+4%25") == ["bun 4%"]
    assert names("q=b_n") == []
    assert api.ok("POST", "bulk", {"action": "tag", "tag": "sweet", "matching": {"words": "éclair"}})["count"] == 3
    api.ok("POST", "bulk", {"action": "pause", "names": ["Éclair 1%", "bun 0%"]})
    assert names("tag=sweet&state=paused") == ["Éclair 1%"]
    api.refused("POST", "bulk", {"action": "remove", "names": ["bun 0%", "no such"]}, 409)
    api.ok("POST", "bulk", {"action": "remove", "matching": {"tag": "sweet"}})
    assert len(names("")) == 4


def test_changes_are_unread_until_marked(api, site):
    api.hound.add(site.url(), name="a")
    for number in range(4):
        site["/"] = f"<p>Number {number}"
        api.hound.check()
    first = api.ok("GET", "changes?limit=2")
    assert [change["version"] for change in first["items"] + api.ok("GET", first["next"])["items"]] == [4, 3, 2]
    assert api.ok("GET", "watches?state=unread")["items"][0]["unread"] == 3
    api.ok("POST", "bulk", {"action": "read", "names": ["a"]})
    assert api.ok("GET", "watches?state=unread")["total"] == 0
    site["/"] = "<p>More"
    api.hound.check()
    assert [change["unread"] for change in api.ok("GET", "changes")["items"]] == [True, False, False, False]


def test_an_undelivered_alert_is_a_problem(api, site):
    site["/"], site["/hook"] = "<p class=price>$5", Reply(status=500)
    api.hound.add(site.url(), PRICE, name="a", when="price < 10", notify=site.url("/hook"))
    api.hound.check()
    assert api.ok("GET", "watches?state=problems")["items"][0]["undelivered"] == 1
    assert "pagehound_undelivered 1\n" in api.get("/metrics").text
    assert "HTTP 500" in api.get("/watches/a").text
    site["/hook"] = "ok"
    assert api.ok("POST", "outbox/deliver")["count"] == 0
    assert api.ok("POST", "watches/a/test-alert") == {site.url("/hook"): None}


def test_shared_templates(api, site):
    api.ok("POST", "templates", {"name": "shop", "template": PRICE})
    api.ok("POST", "watches", {"name": "a", "url": site.url(), "template": "shop", "when": "price < 5"})
    api.ok("POST", "watches", {"name": "shop", "url": site.url()})
    assert api.ok("GET", "templates")["items"][0]["watches"] == ["a"]
    assert "'a' would no longer work" in api.refused("PUT", "templates/shop", {"template": POSTS}, 409)["message"]
    assert api.ok("GET", "templates/shop")["template"] == PRICE
    api.refused("DELETE", "templates/shop", status=409)
    api.ok("DELETE", "watches/a")
    api.ok("DELETE", "templates/shop")


def test_extract(api, site):
    site["/"] = "<p class=price>€3,50"
    assert api.ok("POST", "extract", {"url": site.url(), "template": PRICE})["fields"] == {"price": 3.5}
    assert api.ok("POST", "extract", {"html": "<h1>é", "template": {"fields": {"a": "h1"}}})["fields"] == {"a": ["é"]}
    assert api.ok("POST", "extract", {"url": site.url("/gone")})["error"]["kind"] == "http"


def test_a_runaway_rule_costs_one_answer(api):
    template = {
        "fields": {"a": {"xpath": RUNAWAY_XPATH}},
        "rule_timeout": 0.2,
    }
    assert api.ok("POST", "extract", {"html": RUNAWAY_PAGE, "template": template})["error"]
    assert api.ok("POST", "extract", {"html": "<p>x"})["fields"] == {"text": "x"}


def test_a_list_becomes_a_feed(api, site):
    site["/"] = posts("One")
    api.hound.add(site.url(), POSTS, name="a", tags=["news"])
    api.hound.check()
    site["/"] = posts("&lt;script>\x01", "Three", "One")
    api.hound.check()
    response = api.get("/feeds/watches/a.atom")
    feed = feedparser.parse(io.BytesIO(response.content))
    assert not feed.bozo
    assert [(entry.title, entry.link) for entry in feed.entries[1:]] == [
        ("Three", site.url("/5")),
        ("One", site.url("/3")),
    ]
    assert "&lt;script&gt;" in feed.entries[0].content[0].value
    assert len({entry.id for entry in feed.entries}) == 3
    assert api.get("/feeds/watches/a.atom", headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    for path, count in (("changes", 2), ("tags/news", 2), ("tags/other", 0)):
        assert len(feedparser.parse(io.BytesIO(api.get(f"/feeds/{path}.atom").content)).entries) == count


def test_metrics(api, site):
    api.hound.add(site.url("/gone"), name="a")
    api.ok("POST", "watches/a/check")
    samples = dict(line.split() for line in api.get("/metrics").text.splitlines() if not line.startswith("#"))
    assert samples['pagehound_watches{health="failing"}'] == samples['pagehound_checks_total{outcome="failed"}'] == "1"


def test_a_crawl_stops_resumes_and_is_compared(api, site):
    reached, go_on = threading.Event(), threading.Event()
    site["/"], site["/a"] = '<title>Home</title><a href="/slow">s</a>', "<title>A</title>"
    site["/slow"] = lambda _: (reached.set(), go_on.wait(60), '<a href="/a">a</a>')[2]
    assert api.ok("POST", "crawls", {"url": site.url(), "name": "old"})["state"] == "running"
    assert reached.wait(60)
    assert api.ok("POST", "crawls/old/stop")["state"] == "stopped"
    go_on.set()
    api.ok("POST", "crawls/old/resume")
    assert finished(api, "old")["pages"] == 3
    assert api.refused("POST", "crawls", {"url": site.url(), "name": "old"}, 409)["path"] == ["name"]

    api.ok("POST", "crawls/old/rules", {"template": {"fields": {"link": "a"}}})
    assert [page["url"] for page in api.ok("GET", "crawls/old/pages?unmatched=link")["items"]] == [site.url("/a")]
    assert api.refused("GET", "crawls/old/pages?where=nope")["path"] == ["where"]
    assert api.ok("GET", 'crawls/old/pages?q=") or status or ("')["total"] == 0

    site["/a"] = "<title>B</title>"
    finished(api, api.ok("POST", "crawls", {"url": site.url(), "name": "new"})["name"])
    assert [change["new"] for change in api.ok("GET", "crawls/new/comparison?old=old")["items"]] == ["B"]
    api.ok("DELETE", "crawls/old")
    assert [crawl["name"] for crawl in api.ok("GET", "crawls")["items"]] == ["new"]


def test_a_site_watch_is_shown_page_by_page(api, site):
    site["/"], site["/a"] = '<a href="/a">a</a>', "<p>Open on Monday"
    api.ok("POST", "watches", {"name": "a", "url": site.url(), "crawl": {"max_pages": 10}})
    api.ok("POST", "watches/a/check")
    assert "No page has changed yet" in api.get("/watches/a").text
    site["/a"] = "<p>Open on Friday"
    api.ok("POST", "watches/a/check")
    assert "<ins>Friday</ins>" in api.get("/watches/a").text
    assert "<del>Monday</del><ins>Friday</ins>" in api.get("/watches/a", params={"page": site.url("/a")}).text


def test_a_crawl_has_not_ended_until_it_is_free(api, site, monkeypatch):
    closing, go_on, leave = threading.Event(), threading.Event(), run.Pool.__exit__

    def leave_slowly(pool, *error):
        closing.set()
        go_on.wait(60)
        return leave(pool, *error)

    site["/"] = "<h1>Home</h1>"
    with monkeypatch.context() as patch:
        patch.setattr(run.Pool, "__exit__", leave_slowly)
        api.ok("POST", "crawls", {"url": site.url(), "name": "a"})
        assert closing.wait(60)
    states = api.ok("GET", "crawls/a")["state"], api.ok("GET", "crawls")["items"][0]["state"]
    go_on.set()
    assert states == ("running", "running")
    assert finished(api, "a")["state"] == "complete"
    api.ok("POST", "crawls/a/rules", {"fields": {"heading": "h1"}})


def test_a_crawl_lists_inlinks_and_what_it_left_out(api, site):
    site["/"], site["/a"] = '<title>Home</title><a href="/a">a</a><a href="/b">b</a>', '<a href="/a/c">c</a>'
    finished(
        api, api.ok("POST", "crawls", {"url": site.url(), "name": "a", "crawl": {"exclude": ["/b", "/a/*"]}})["name"]
    )
    assert api.ok("GET", f"crawls/a/inlinks?url={site.url('/a')}")["items"] == [{"url": site.url(), "text": "Home"}]
    first = api.ok("GET", "crawls/a/left-out?limit=1")
    assert first["items"] == [{"url": site.url("/a/c"), "text": "excluded"}]
    assert api.ok("GET", first["next"]) == {"items": [{"url": site.url("/b"), "text": "excluded"}], "next": None}
    assert "2 addresses not fetched" in api.get("/crawls/a").text


def test_a_check_waits_for_the_one_that_is_under_way(serve, site, monkeypatch):
    api, reached, asked_again = serve(scheduler=True), threading.Event(), threading.Event()
    site["/"] = lambda _: (reached.set(), asked_again.wait(60), "<p>Open")[2]
    api.ok("POST", "watches", {"name": "a", "url": site.url()})
    assert reached.wait(60)
    rounds, start = [], api.hound.round

    def counted(name):
        if rounds:
            asked_again.set()
        rounds.append(name)
        return start(name)

    monkeypatch.setattr(api.hound, "round", counted)
    assert api.ok("POST", "watches/a/check")["outcome"] == "unchanged"


def test_rules_may_come_as_a_template_file_has_them(api, site):
    site["/"], text = "<h1>Lamp</h1>", "fields:\n  title: h1\n"
    for rules in ({"fields": {"title": "h1"}}, {"template": text}):
        assert api.ok("POST", "extract/", {"url": site.url(), **rules})["fields"] == {"title": ["Lamp"]}
    shared = api.request("PUT", "templates/a", data=text, headers={"Content-Type": "application/yaml"}).json()
    assert shared["template"] == {"fields": {"title": {"css": "h1"}}}
    assert api.ok("PUT", "templates/a", shared) == shared
    assert api.refused("POST", "watches", {"url": site.url(), "template": "a", "fields": {}})["path"] == ["fields"]


def test_a_mistyped_request_is_told_what_would_work(api):
    assert "did you mean 'limit'?" in api.refused("GET", "watches?limt=1")["message"]
    assert "did you mean 'max_pages'?" in api.refused("POST", "crawls", {"maxpages": 1})["message"]
    assert "POST" in api.refused("GET", "extract", status=405)["message"]


def test_put_replaces_every_setting(api, site):
    api.ok("PUT", "watches/a", {"url": site.url(), "every": "2h", "tags": ["x"]})
    assert api.ok("POST", "watches/a/pause")["paused"]
    assert not api.ok("POST", "watches/a/resume")["paused"]
    assert api.ok("PUT", "watches/a", {"url": site.url("/b")})["settings"] == {"name": "a", "url": site.url("/b")}
    assert api.refused("POST", "watches", {"name": "a", "url": site.url()}, 409)["path"] == ["name"]


def test_changes_after_an_id(api, site):
    api.hound.add(site.url(), name="a")
    for word in ("one", "two", "three", "four"):
        site["/"] = word
        api.ok("POST", "watches/a/check")
    newest, middle, oldest = api.ok("GET", "changes")["items"]
    assert api.ok("GET", f"changes?after={oldest['id']}")["items"] == [newest, middle]
    second = api.ok("GET", "changes?offset=1&limit=1")
    assert (second["items"], api.ok("GET", second["next"])["items"]) == ([middle], [oldest])


def test_the_stream_marks_numbers_rows_and_selectors(api, site):
    api.hound.add(site.url(), PRICE | POSTS, name="a")
    for body in (
        "<p class=price>19.90</p>" + posts("One"),
        "<p class=price>17.50</p>" + posts("One", "&lt;i>"),
        posts("One"),
    ):
        site["/"] = body
        api.ok("POST", "watches/a/check")
    stream = api.get("/changes").text
    assert "price: <del>19.90</del> <ins>17.50</ins>" in stream
    assert ">Added</span> posts: title: &lt;i&gt;" in stream
    assert "<code>.price</code>" in stream


def test_long_lists_are_folded_and_compared_by_item(api, site):
    for name, numbers in (("old", range(100, 130)), ("new", [*range(101, 130), 777])):
        site["/"] = "".join(f"<b>item{number}</b>" for number in numbers)
        api.ok("POST", "crawls", {"url": site.url(), "name": name, "template": {"fields": {"b": "b"}}})
        finished(api, name)
    page = api.get("/crawls/new/comparison?old=old").text
    assert all(part in page for part in ("<del>item100</del>", "<ins>item777</ins>", "29 unchanged"))
    assert 'item103<br><span class="muted">and 27 more' in api.get("/crawls/new?tab=extraction").text
