import csv

import pytest
from support.site import Reply

PRICE = {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}}


def index(*paths):
    return "<h1>Shop</h1>" + "".join(f"<a href={path}>go</a>" for path in paths)


def product(price, kind="price"):
    return f"<main><h1>Lamp</h1><p>Price: <b class={kind}>${price}</b></p></main>"


@pytest.fixture
def shop(site, hound, hook):
    """Adds a site watch and takes its baseline. Gives a function that checks it again."""
    site.pages |= {"/": index("/a", "/more"), "/more": index("/b"), "/a": product(1), "/b": product(2)}

    def check():
        (result,) = hound.check(retries=0)
        return result

    def watch(**settings):
        hound.add(site.url(), PRICE, name="shop", notify=hook.url, **{"crawl": True} | settings)
        assert check().outcome == "first"
        return check

    return watch


def summary(result):
    return sorted((change.kind, change.url.rpartition("/")[2], change.field) for change in result.changes)


def test_one_alert_lists_the_pages_that_came_went_and_changed(site, hook, hound, shop):
    check = shop()
    assert (check().outcome, hook.alerts) == ("unchanged", [])
    site.pages |= {"/": index("/a", "/more", "/c"), "/a": product(5), "/b": Reply("", 410), "/c": product(3)}
    result = check()
    assert summary(result) == [("added", "c", None), ("changed", "a", "price"), ("removed", "b", None)]
    (alert,) = hook.alerts
    assert f"{site.url('/a')} price: 1.0 → 5.0" in alert["message"]
    assert f"+ new page: {site.url('/c')} (price: 3.0)" in alert["message"]
    assert check().outcome == "unchanged"
    assert hound.diff("shop").message == result.message
    assert [record.fields["price"] for record in hound.history("shop") if record.url == site.url("/a")] == [1, 5]


def test_a_page_that_nothing_links_to_is_gone_with_those_behind_it(site, shop):
    check = shop()
    site["/"] = index("/a")
    assert summary(check()) == [("removed", "b", None), ("removed", "more", None)]


def test_a_page_that_merely_failed_is_not_gone_nor_are_those_behind_it(site, hook, shop):
    check = shop()
    site["/more"] = Reply("", 500)
    assert [check().changes for _ in range(3)] == [[], [], []]
    assert hook.reasons == ["notice"]
    assert f"{site.url('/more')} failed" in hook.alerts[0]["message"]


def test_a_site_that_is_down_fails_the_check(site, shop):
    check = shop()
    pages, site.pages = site.pages, {}
    assert check().outcome == "failed"
    site.pages = pages
    assert check().outcome == "unchanged"


def test_a_304_reuses_the_stored_links(site, shop):
    def cached(request):
        return Reply("", 304) if request.headers["If-None-Match"] else Reply(index("/b"), headers={"ETag": '"1"'})

    site["/more"] = cached
    check = shop()
    site["/b"] = product(9)
    assert summary(check()) == [("changed", "b", "price")]
    assert [request.headers["If-None-Match"] for request in site.seen if request.path == "/more"] == [None, '"1"']


def test_pages_that_only_a_sitemap_names(site, shop):
    def sitemap(*paths):
        return Reply("\n".join(map(site.url, paths)), content_type="text/plain")

    site.pages |= {"/sitemap.xml": sitemap("/", "/hidden"), "/hidden": product(4)}
    check = shop()
    site["/sitemap.xml"] = Reply("", 500)
    assert check().changes == []
    site["/sitemap.xml"] = sitemap("/")
    assert summary(check()) == [("removed", "hidden", None)]


def test_when_runs_per_page(site, hook, shop):
    check = shop(when="price > 10")
    site.pages |= {"/a": product(3), "/b": product(20)}
    assert len(check().changes) == 2
    assert [change["url"] for change in hook.alerts[0]["changes"]] == [site.url("/b")]


def test_reaching_max_pages_is_told_once(hook, shop):
    check = shop(crawl={"max_pages": 2})
    assert check().outcome == "unchanged"
    assert hook.reasons == ["notice"]


def test_a_redesign_is_missing_where_the_rule_matched_and_can_be_repaired(site, hound, hook, shop):
    check = shop()
    assert hound.status("shop").health == "ok"
    site.pages |= {"/a": product(1, "cost"), "/b": product(7, "cost")}
    assert summary(check()) == [("missing", "a", "price"), ("missing", "b", "price")]
    assert (hook.reasons, hound.status("shop").missing) == (["missing"], ["price"])
    assert hound.repair("shop")["price"]
    assert summary(check()) == [("changed", "b", "price")]
    assert hound.status("shop").health == "ok"


def test_a_rule_that_matches_on_no_page_is_missing(site, hook, shop):
    site.pages |= {"/a": "<p>a", "/b": "<p>b"}
    shop()()
    assert hook.reasons == ["missing"]


def test_a_replaced_file_holds_the_whole_site(site, shop, tmp_path):
    check = shop(save={"file": str(tmp_path / "site.csv"), "mode": "replace"})
    site["/a"] = product(5)
    check()
    with (tmp_path / "site.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["price"] for row in csv.DictReader(file)) == ["", "", "2.0", "5.0"]


def test_pages_whose_urls_hold_a_secret_are_watched_and_it_is_never_told(site, hound, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2zz")
    start, second = "/?key=hunter2zz", "/?key=hunter2zz&p=2"
    site.pages |= {start: index(f"'{second}'"), second: product(1)}
    hound.add(site.url("/?key=${KEY}"), PRICE, crawl=True)
    told = [hound.check()[0].message]
    site[second] = product(2)
    told.append(hound.check()[0].message)
    site[start] = index()
    told.append(hound.check()[0].message)
    name = site.url("/?key=${KEY}&p=2")
    assert told[:2] == ["2 pages", f"{name} price: 1.0 → 2.0"]
    assert told[2].startswith(f"- page gone: {name} (nothing links to it")


def test_a_page_that_robots_txt_comes_to_forbid_has_failed_and_its_links_stay(site, hook, shop):
    check = shop()
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /more", content_type="text/plain")
    assert [check().changes for _ in range(3)] == [[]] * 3
    del site.pages["/robots.txt"]
    check()
    assert [alert["message"] for alert in hook.alerts] == [
        f"{site.url('/more')} failed: robots.txt no longer allows it",
        f"{site.url('/more')} works again",
    ]


def test_a_page_that_has_never_worked_is_named(site, shop):
    site["/b"] = Reply("", 500)
    assert shop()().message.startswith(f"{site.url('/b')} failed: HTTP 500")
