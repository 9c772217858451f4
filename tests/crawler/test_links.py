from hypothesis import given
from hypothesis import strategies as st

from pagehound.crawler.links import LinkRule, Links, links_of
from pagehound.crawler.scope import key_of, site_of
from pagehound.page import Page
from pagehound.page.urls import resolve

BASE = "https://shop.example/a/b?q=1"
RULE = LinkRule(site_of(BASE))


def urls(html, rule=RULE):
    return links_of(Page(html, BASE, "text/html"), rule).urls


def test_every_way_to_another_page_counts():
    html = """<link rel=stylesheet href=/s.css><link rel=Canonical href=/c><meta http-equiv=Refresh content="0;/m">
    <a href="//www.shop.example/w"></a><a href="https://ann:pw@shop.example/u"></a><map><area href=/r></map>
    <iframe src=/f></iframe><a href="https://sub.shop.example/"></a><a href="tel://+1 2"></a><a name=x></a>"""
    assert urls(html) == ["https://www.shop.example/w", *(f"https://shop.example/{path}" for path in "ucrfm")]


def test_a_page_that_is_all_noscript_has_its_links():
    assert urls("<body><noscript><a href=/t>Topic</a></noscript>") == ["https://shop.example/t"]


def test_keys_pass_over_what_does_not_change_the_page():
    assert key_of("http://a/%7e?b=2&a=%2f&PHPSESSID=1") == key_of("http://a/~?a=%2F&b=2")
    assert len({key_of(f"http://a/{rest}") for rest in ("x", "X", "x/", "x?sid=1", "x?a=1&a=2", "x?a=2&a=1")}) == 6


PIECES = ["/", "//", "\\", ".", "..", "?", "#", " ", "\t", "a", "é", ":", "https:", "http://", "shop.example", "%2e"]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_the_shortcuts_resolve_as_a_browser_does(href):
    found, expected = urls(f'<a href="{href}">', LinkRule(None)), resolve(href, BASE)
    if expected and expected.startswith(("http://", "https://")):
        assert found == [expected.partition("#")[0]]
        assert urls(f'<a href="{href}">') == [url for url in found if url.split("/")[2] == "shop.example"]
    else:
        assert not any(resolve(url, None) for url in found)


def test_links_keep_their_order_and_first_spelling():
    assert Links.of(["http://a/b", "http://a/", "http://a/%62"]).urls == ["http://a/b", "http://a/"]
