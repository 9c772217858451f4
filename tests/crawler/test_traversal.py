import gzip
import random
import re
import time

import pytest
from msgspec.structs import replace
from support.crawling import Endless, asked, links, moved, text, urlset
from support.runaway import RUNAWAY_PAGE, RUNAWAY_XPATH
from support.site import Reply, Site

from pagehound.crawler import traps
from pagehound.crawler.frontier import Frontier
from pagehound.crawler.links import Links
from pagehound.crawler.settings import Course
from pagehound.crawler.sitemaps import read_sitemap
from pagehound.crawler.traversal import Traversal
from pagehound.pipeline.job import Job


def depths(pages):
    return {path: record.extra["depth"] for path, record in pages.items()}


def slowly(page, seconds):
    def answer(request):
        time.sleep(seconds)
        return page

    return answer


def test_each_page_is_fetched_once_and_other_sites_never(site, crawl):
    with Site() as other:
        site["/"] = links("/a", "/a#top", "a?utm_source=x", "/%61", other.url("/"), "mailto:a@b.example", "/d/")
        site["/a"] = site["/a?utm_source=x"] = site["/%61"] = links("/")
        site["/d/"] = '<base href="/e/">' + links("f")
        site["/e/f"] = "end"
        assert depths(crawl()) == {"/": 0, "/a": 1, "/d/": 1, "/e/f": 2}
        assert not other.seen
    assert sorted(asked(site)) == ["/", "/a", "/d/", "/e/f", "/robots.txt", "/sitemap.xml"]


def test_depth_is_the_shortest_way_even_if_that_answers_last(site, crawl):
    site["/"] = links("/slow", "/quick")
    site["/slow"] = slowly(links("/goal"), 0.2)
    site["/quick"], site["/long"], site["/goal"] = links("/long"), links("/goal"), "end"
    assert depths(crawl())["/goal"] == 2


def test_a_redirect_costs_no_click(site, crawl, crawls):
    site["/"] = links("/a", "/old")
    site["/a"], site["/old"], site["/new"] = links("/new", "/deep"), moved("/new"), "end"
    assert depths(crawl(depth=1)) == {"/": 0, "/a": 1, "/old": 1, "/new": 1}
    assert crawls.status("site").left_out == {"depth": 1}
    assert list(crawls.results("site").left_out()) == [(site.url("/deep"), "depth")]
    assert depths(crawl(name="whole"))["/new"] == 1
    assert crawls.status("whole").queued == 0


def test_the_page_limit_is_exact_and_can_be_raised(site, crawl, crawls, pool):
    chance = random.Random(1)
    site.pages = Endless(lambda path: slowly(links(*(f"{path}{n}" for n in range(3))), chance.random() / 100))
    assert list(crawl(max_pages=6)) == ["/", "/0", "/1", "/2", "/00", "/01"]
    assert len(site.seen) == 7
    assert crawls.status("site").state == "max_pages"
    more = crawls.resume("site", max_pages=8, pool=pool)
    assert [record.url for record in more] == [site.url("/02"), site.url("/10")]


def test_globs_match_path_and_query(site, crawl, crawls):
    site.pages = Endless(lambda path: links("/blog/a", "/blog/a?sort=1", "/blog/x.pdf?v=1", "/shop", "/blog/go"))
    site["/blog/go"] = moved("/shop")
    assert set(crawl(include="/blog/*", exclude=["*?sort=*", "*.pdf"])) == {"/", "/blog/a", "/blog/go"}
    assert crawls.status("site").left_out == {"excluded": 3}
    assert "/shop" not in asked(site)


def test_the_scope_follows_the_start_but_credentials_do_not(site, crawl):
    with Site() as other:
        site["/"], other["/home"], other["/a"] = moved(other.url("/home")), links("/a", site.url("/b")), "end"
        assert list(crawl(headers={"X-Key": "secret"})) == [other.url("/home"), other.url("/a")]
        assert not any("X-Key" in request.headers for request in other.seen)
    assert asked(site) == ["/robots.txt", "/"]


def test_scope_and_robots_hold_on_every_hop(site, crawl):
    with Site() as other:
        site["/robots.txt"] = text("User-agent: *\nDisallow: /private")
        site["/"], site["/away"], site["/sly"] = links("/away", "/sly"), moved(other.url("/")), moved("/private")
        pages = crawl()
        assert not other.seen
    assert "/private" not in asked(site)
    assert (pages["/away"].status, pages["/away"].error) == (301, None)
    assert pages["/sly"].extra["redirects"] == [site.url("/private")]


def test_a_redirect_that_sets_a_cookie_and_returns_is_no_loop(site, crawl):
    site["/"] = links("/a")
    site["/a"] = lambda request: "<title>In</title>" if request.headers["Cookie"] else moved("/gate", 302)
    site["/gate"] = moved("/a", 302, **{"Set-Cookie": "seen=1"})
    pages = crawl()
    assert list(pages) == ["/", "/a"]
    assert pages["/a"].extra["title"] == "In"


def test_a_start_that_counts_as_public_reaches_no_private_address(site, crawl):
    assert crawl(from_public=True)["/"].error.kind == "address"
    assert not site.seen


def test_robots_picks_our_group_and_its_delay(site, crawl, crawls):
    site.pages = Endless(lambda path: links("/a", "/b"))
    site["/robots.txt"] = text("User-agent: *\nDisallow: /\n\nUser-agent: pagehound\nDisallow: /b\nCrawl-delay: 0.1")
    started = time.monotonic()
    assert list(crawl()) == ["/", "/a"]
    assert time.monotonic() - started >= 0.2
    assert crawls.status("site").left_out == {"robots": 1}
    assert list(crawl(name="own", ignore_robots=True)) == ["/", "/a", "/b"]


@pytest.mark.parametrize("robots", [text("User-agent: *\nDisallow: /"), text("", 500)])
def test_a_barred_start_is_a_row_with_its_cause(site, crawl, crawls, robots):
    site["/robots.txt"], site["/"] = robots, "page"
    assert "--ignore-robots" in crawl(retries=0)["/"].error.message
    assert crawls.status("site").state == "start_failed"
    assert asked(site) == ["/robots.txt"]


def test_sitemaps_of_every_kind_add_pages(site, crawl, crawls):
    site.pages = Endless(lambda path: "page")
    with Site() as other:
        site["/robots.txt"] = text(f"Sitemap: {site.url('/index.xml')}\nSitemap: {other.url('/map.xml')}")
        names = ("/a.gz", "/b.txt", "/cut.xml", "/index.xml")
        site["/index.xml"] = urlset(*map(site.url, names), root="sitemapindex", item="sitemap")
        site["/a.gz"] = Reply(gzip.compress(urlset(site.url("/linked"), site.url("/one"), other.url("/")).encode()))
        site["/b.txt"], site["/cut.xml"] = text(site.url("/two")), urlset(site.url("/lost"))[:-5]
        site["/"] = links("/linked")
        pages = crawl()
        assert not other.seen
    assert depths(pages) == {"/": 0, "/linked": 1, "/one": None, "/two": None, "/cut.xml": None}
    assert [path for path, record in pages.items() if "orphan" in record.extra["checks"]] == ["/one", "/two"]
    assert "not well-formed" in pages["/cut.xml"].error.message
    assert "another site" in crawls.status("site").notes[0]
    assert list(crawl(name="links", sitemaps=False)) == ["/", "/linked"]


def test_a_page_in_place_of_an_undeclared_sitemap_is_no_fault(site, crawl):
    site["/"] = site["/sitemap.xml"] = "<!doctype html><html><title>App</title>"
    assert list(crawl()) == ["/"]


def test_a_list_is_fetched_on_any_host_and_not_followed(site, crawl):
    with Site() as other:
        site["/a"], other["/b"] = links("/c"), "page"
        pages = crawl(start=[site.url("/gone"), site.url("/a"), other.url("/b"), site.url("/a#again"), "http://["])
    assert {path: record.status for path, record in pages.items()} == {
        "/gone": 404,
        "/a": 200,
        other.url("/b"): 200,
        "http://[": None,
    }


def test_next_follows_one_link(site, crawl):
    site["/"], site["/2"] = links("/item") + '<a rel=next href="/2">', '<a rel=next href="/">'
    assert list(crawl(next="a[rel=next]")) == ["/", "/2"]


def test_external_links_are_checked_when_asked_and_not_followed(site, crawl):
    with Site() as other:
        site["/"], other["/"] = links(other.url("/"), other.url("/gone")), links("/more")
        pages = crawl(check_external=True)
        assert sorted(asked(other)) == ["/", "/gone", "/robots.txt"]
    assert pages[other.url("/gone")].extra["linked_from"] == [site.url("/")]
    assert pages[other.url("/")].extra["checks"] == []


def test_bad_pages_become_rows_and_the_crawl_goes_on(site, crawl):
    def dripping(request):
        request.wire.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not site.stopping.wait(0.05):
            request.wire.wfile.write(b"x")

    def endless_file(request):
        request.wire.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\nContent-Length: 9000000000\r\n\r\n")
        site.stopping.wait()

    site["/"] = links("http://[bad", "/loop", "/drip", "/bomb", "/film", "/fine")
    site["/loop"], site["/drip"], site["/film"], site["/fine"] = moved("/loop"), dripping, endless_file, "page"
    site["/bomb"] = Reply(gzip.compress(bytes(5_000_000)), headers={"Content-Encoding": "gzip"})
    pages = crawl(timeout=1, max_bytes=1_000_000)
    kinds = {path: record.error.kind for path, record in pages.items() if record.error}
    assert kinds == {"http://[bad": "url", "/loop": "redirect", "/drip": "timeout", "/bomb": "too_large"}
    assert (pages["/film"].extra["content_type"], pages["/film"].extra["size"]) == ("video/mp4", 9_000_000_000)
    assert "redirect_loop" in pages["/loop"].extra["checks"]
    assert pages["/fine"].status == 200


def test_a_rule_that_runs_away_costs_one_page_and_not_its_links(site, crawl):
    site["/"], site["/next"] = "a" * 5000 + links("/next"), "ab"
    pages = crawl({"fields": {"run": {"regex": r"(a|aa)+\1b|b"}}, "rule_timeout": 0.1})
    assert pages["/"].error.kind == "rule_timeout"
    assert pages["/next"].error is None


def test_a_worker_that_has_to_be_killed_costs_one_page(site, crawl):
    site["/"], site["/huge"], site["/fine"] = links("/huge", "/fine"), RUNAWAY_PAGE, "<p>"
    pages = crawl(
        {
            "fields": {"all": {"xpath": RUNAWAY_XPATH}},
            "rule_timeout": 0.2,
        }
    )
    assert [record.error and record.error.kind for record in pages.values()] == [None, "rule_timeout", None]


@pytest.mark.parametrize(("status", "timeout"), [(503, 30), (429, 0.9)])
def test_a_busy_host_is_asked_again_however_long_its_pause(site, crawl, status, timeout):
    answers = iter([Reply(status=status, headers={"Retry-After": "1"}), "page"])
    site["/"] = lambda request: next(answers)
    assert crawl(timeout=timeout)["/"].status == 200


def _next_month(path):
    year, month = map(int, re.findall(r"\d+", path) or (time.gmtime().tm_year, 1))
    return links(f"/calendar/{year + month // 12}-{month % 12 + 1:02}")


@pytest.mark.parametrize(
    "page",
    [
        lambda path: links("deeper/"),
        lambda path: links(path + "x" * 300),
        lambda path: links(f"/?page={int(path.partition('=')[2] or 0) + 1}"),
        lambda path: links(*(f"/?a=1&b=1&c=1&d={path.rpartition('=')[2]}{n}" for n in range(3))),
        _next_month,
    ],
)
def test_endless_url_spaces_end(site, crawl, crawls, monkeypatch, page):
    monkeypatch.setattr(traps, "MAX_QUERY_DEPTH", 30)
    monkeypatch.setattr(traps, "MAX_VARIANTS", 30)
    site.pages = Endless(page)
    assert len(crawl()) < 50
    assert crawls.status("site").left_out["trap"]
    assert len(crawl(name="on", ignore_traps=True, max_pages=50)) == 50


def test_a_caller_can_traverse_in_memory_with_validators_and_known_pages(site, pool):
    site.pages = Endless(lambda path: lambda request: Reply(status=304 if request.headers["If-None-Match"] else 200))
    frontier, visited = Frontier(), []

    def job_for(entry, request, rule):
        return Job(
            read_sitemap, (True,), replace(request, etag='"1"' if entry.depth == 0 else None)
        )  # any work will do

    def on_page(visit):
        visited.append((visit.entry.url.removeprefix(site.origin), visit.status))
        return Links.of([site.url("/stored")]) if visit.status == 304 else None

    frontier.begin([site.url("/")])
    course = Course(site.url("/"))
    Traversal(pool, course, frontier, job_for, on_page, seeds=[(site.url("/known"), 3)]).advance()
    while not frontier.standing.ended:
        pool.pump()
    assert visited == [("/", 304), ("/known", 200), ("/stored", 200)]


def test_a_long_number_is_no_session_id(site, crawl):
    stories = [f"/story?sid=2027010418300012{number}" for number in (3, 4)]
    site["/"] = links(*stories, f"/?sid={'a1' * 16}")
    assert list(crawl()) == ["/", *stories]


def test_each_url_of_a_list_gets_its_row(site, crawl):
    paths = ["/?utm_source=1", "/"]
    assert list(crawl(start=[site.url(path) for path in (*paths, "/#top")])) == paths


def test_a_query_is_sent_in_the_encoding_of_its_page(site, crawl):
    site["/"] = Reply(links("/é?q=café").encode("cp1252"), content_type="text/html; charset=windows-1252")
    assert list(crawl()) == ["/", "/%C3%A9?q=caf%E9"]


def test_a_redirects_target_that_is_refused_counts_as_left_out(site, crawl, crawls):
    site.pages |= {"/": links("/r", "/x"), "/r": moved("/private"), "/x": moved("/excluded")}
    site["/robots.txt"] = text("User-agent: *\nDisallow: /private")
    crawl(exclude=["/excluded"])
    assert crawls.status("site").left_out == {"robots": 1, "excluded": 1}


def test_resuming_tries_a_failed_start_again(site, crawl, crawls, pool):
    assert crawl()["/"].status == 404
    site.pages |= {"/": links("/a"), "/a": "A"}
    assert [record.status for record in crawls.resume("site", pool=pool)] == [200, 200]


def test_a_next_selector_that_finds_nothing_is_told(site, crawl, crawls):
    site["/"] = links("/2")
    crawl(next=".nxt")
    assert "finds no link" in crawls.status("site").notes[0]
