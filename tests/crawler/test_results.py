import pytest
from sqlalchemy import select
from support.crawling import links, moved
from support.site import Reply

from pagehound.crawler.checks import CHECKS, Check
from pagehound.crawler.facts import facts_of
from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.store import tables

PRICE = {"fields": {"price": {"css": ".price", "limit": 1}}}


def good(name, more=""):
    return f'<title>{name}</title><meta name=description content="About {name}">{more}<h1>{name}</h1>'


@pytest.fixture
def shop(site):
    site["/"] = good("Shop") + links("/lamp", "/desk", "/pen", "/gone")
    for name, price in (("lamp", "$19.90"), ("desk", "$120"), ("pen", "$2")):
        site[f"/{name}"] = good(name) + f"<p class=price>{price}</p><p class=stock>{len(name)}</p>" + links("/gone")
    return site


def paths(site, records):
    return [record.url.removeprefix(site.origin) for record in records]


def test_each_check_finds_its_page_and_no_other(site, crawl, crawls):
    site.pages |= {
        "/bare": "nothing here",
        "/twin1": good("Twin"),
        "/twin2": good("Twin"),
        "/h1s": good("Two") + "<h1>More</h1>",
        "/hidden": good("Hidden", '<meta name=ROBOTS content="NoIndex, follow">'),
        "/header": Reply(good("Header"), headers={"X-Robots-Tag": "noindex"}),
        "/copy": good("Copy", "<link rel=canonical href=/>"),
        "/astray": good("Astray", "<link rel=canonical href=/gone>"),
        "/images": good("Images", "<link rel=canonical href=/images>") + "<img src=a alt><img src=b>",
        "/heavy": good("Heavy") + " " * 2_000_000,
        "/once": moved("/"),
        "/twice": moved("/once"),
        "/ping": moved("/pong"),
        "/pong": moved("/ping"),
    }
    site["/"] = good("Home") + "<img src=a alt>" + links(*site.pages)
    pages = crawl()
    twin = ["duplicate_title", "duplicate_description", "duplicate_h1", "duplicate_content"]
    loop = ["broken", "redirect", "redirect_chain", "redirect_loop"]
    assert {path: record.extra["checks"] for path, record in pages.items()} == {
        "/": [],
        "/bare": ["missing_title", "missing_description", "missing_h1"],
        "/twin1": twin,
        "/twin2": twin,
        "/h1s": ["multiple_h1"],
        "/hidden": ["noindex"],
        "/header": ["noindex"],
        "/copy": ["canonical_elsewhere"],
        "/astray": ["canonical_elsewhere", "bad_canonical"],
        "/images": ["missing_alt"],
        "/heavy": ["heavy"],
        "/once": ["redirect"],
        "/twice": ["redirect", "redirect_chain"],
        "/ping": loop,
        "/pong": loop,
        "/gone": ["broken"],
    }
    assert paths(site, crawls.results("site").records('error contains "loop"')) == ["/ping", "/pong"]
    assert crawls.status("site").checks["noindex"] == 2
    assert list(CHECKS) == [check.name for check in Check]


@pytest.mark.parametrize(("scheme", "mixed"), [("https", True), ("http", False)])
def test_mixed_content_needs_a_secure_page(scheme, mixed):
    page = Page('<script src="HTTP://cdn.example/a.js"></script>', f"{scheme}://shop.example/", "text/html")
    assert bool(facts_of(page, {}).checks & Check.mixed_content) == mixed


def test_a_broken_link_names_the_pages_to_mend_even_behind_a_redirect(shop, crawl, crawls):
    shop["/pen"], shop["/old"] = links("/old"), moved("/gone")
    assert crawl()["/gone"].extra["linked_from"] == [shop.url(path) for path in ("/", "/lamp", "/desk", "/pen")]
    assert paths(shop, crawls.results("site").inlinks(shop.url("/gone"))) == ["/", "/lamp", "/desk", "/old"]


def test_slices_are_filtered_sorted_and_counted(shop, crawl, crawls):
    crawl(PRICE)
    results = crawls.results("site")
    assert paths(shop, results.records(sort="price")) == ["/pen", "/lamp", "/desk", "/", "/gone"]
    assert paths(shop, results.records(sort="-title")) == ["/", "/pen", "/lamp", "/desk", "/gone"]
    assert paths(shop, results.slice(sort="url", limit=2).records) == ["/", "/desk"]
    assert paths(shop, results.slice(sort="price", offset=2, limit=2).records) == ["/desk", "/"]
    part = results.slice("price", "-price", offset=1, limit=1)
    assert (paths(shop, part.records), part.total) == (["/lamp"], 3)
    assert results.slice("price", offset=9).total == 3
    assert b"$120" in results.page(shop.url("/desk")).body
    assert results.page(shop.url("/gone")) is None
    with pytest.raises(UsageError, match="did you mean 'price'"):
        results.slice(sort="prise")


def test_new_rules_run_without_the_network_and_stay(shop, crawl, crawls, pool):
    crawl(PRICE)
    shop.seen.clear()
    crawls.add_rules("site", {"fields": {"stock": ".stock"}, "remove": [".price"]}, pool=pool)
    (pen,) = crawls.results("site").records("stock == 3 and price < 5")
    assert pen.fields == {"price": "$2", "stock": ["3"]}
    crawls.add_rules("site", {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}}, pool=pool)
    crawls.drop_rules("site", "stock")
    assert crawls.results("site").record(shop.url("/pen")).fields == {"price": 2}
    assert not shop.seen


def test_interrupted_new_rules_change_nothing(shop, crawl, crawls):
    def interrupt():
        raise KeyboardInterrupt

    before = crawl(PRICE)
    with pytest.raises(KeyboardInterrupt):
        crawls.add_rules("site", {"fields": {"price": "h1"}}, on_page=interrupt)
    assert list(crawls.results("site").records()) == list(before.values())


def test_two_crawls_differ_by_pages_and_values(shop, crawl, crawls):
    crawl(PRICE, name="old")
    shop["/"] = good("Shop") + links("/lamp", "/desk", "/new")
    shop["/lamp"], shop["/new"] = good("lamp") + "<p class=price>$17.50</p>", "new"
    shop["/desk"] = Reply(status=410)
    crawl(PRICE, name="new")
    changes = [(each.url.removeprefix(shop.origin), each.kind, each.field) for each in crawls.compare("old", "new")]
    assert changes == [
        ("/lamp", "changed", "price"),
        ("/desk", "changed", "status"),
        ("/new", "added", None),
        ("/pen", "removed", None),
        ("/gone", "removed", None),
    ]


def test_names_are_never_reused_and_deleting_leaves_other_crawls(shop, crawl, crawls, pool):
    crawl()
    with pytest.raises(UsageError, match="already a crawl"):
        crawl()
    for _ in range(2):
        crawls.start(shop.url("/"), pool=pool).wait()
    crawls.delete("site")
    first, second = crawls.all()
    assert second.name == f"{first.name}-2"
    assert crawls.results(first.name).slice().total == 5


def test_a_claimed_crawl_is_not_run_twice_or_deleted(shop, crawls):
    with crawls.start(shop.url("/"), name="site"):
        assert crawls.status("site").state == "running"
        for refused in (crawls.resume, crawls.delete):
            with pytest.raises(UsageError, match="is running"):
                refused("site")
    assert crawls.status("site").state == "stopped"


def test_variables_are_filled_in_only_where_allowed_and_never_stored(shop, crawl, monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_KEY", "s3cret-value")
    for variables, sent in ((True, "s3cret-value"), (False, "${SHOP_KEY}")):
        crawl(name=str(variables), variables=variables, headers={"X-Key": "${SHOP_KEY}"})
        assert shop.seen[-1].headers["X-Key"] == sent
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.glob("store.db*") if path.is_file())


def test_a_deleted_crawl_leaves_no_cells(site, hound):
    site["/"] = "<title>a</title>"
    hound.crawls.start(site.url(), name="one").wait()
    hound.crawls.delete("one")
    with hound.database.read() as connection:
        assert connection.execute(select(tables.crawl_cells)).all() == []


def test_a_long_list_sorts_by_its_first_price(site, hound):
    site["/"] = links("/long", "/short")
    site["/long"], site["/short"] = "<b>$5.00</b>" * 20 + "<b>Call us</b>", "<b>$147.60</b>"
    hound.crawls.start(site.url(), {"fields": {"price": "b"}}, name="site").wait()
    assert paths(site, hound.crawls.results("site").records(sort="price")) == ["/long", "/short", "/"]


def test_an_unknown_name_lists_the_rules_first(shop, crawl, crawls):
    crawl(PRICE)
    with pytest.raises(UsageError, match="choose from price, url"):
        crawls.results("site").slice("zzz < 3")
