import turbohtml
from hypothesis import given, strategies
from support.site import Reply, Site

from pagehound.fetch.options import FetchOptions
from pagehound.watch.state import KeptPage
from pagehound.web import mirror
from pagehound.web.snapshots import Snapshot

PIECES = [
    *("<script>", "</script>", "<style>", "</style>", "<svg>", "</svg>", "<math>", "<mtext>", "<table>", "<td>"),
    *("<noscript>", "</noscript>", "<textarea>", "</textarea>", "<select>", "<form action=//x.test>", "<xmp>", "<!--"),
    *("<img src=//x.test onerror=a()>", "<a href=javascript:a()>", "<iframe srcdoc=x>", "<base href=//x.test>", "-->"),
    *("<meta http-equiv=refresh content=0>", "<link rel=dns-prefetch href=//x.test>", "<use href=//x.test>", "&lt;"),
    *("&lt;/style>&lt;script>", '<p title="</style><script>">', "<p data-pagehound=9 '\"=x>", "<foreignObject>", "x"),
]


def kept(html):
    return KeptPage("http://shop.test/a/", 200, "text/html; charset=utf-8", html.encode())


@given(strategies.lists(strategies.sampled_from(PIECES), max_size=12), strategies.booleans())
def test_nothing_in_a_mirror_can_run_or_reach_out(pieces, noscript):
    copy = turbohtml.parse(mirror.mirror(kept("".join(pieces)), noscript, None))
    assert not copy.select("script, iframe, meta, base, object, embed, [action], [srcdoc], link:not([rel=stylesheet])")
    for element in copy.select("*"):
        assert not any(name.startswith("on") for name in element.attrs)
        assert all((element.attr(name) or "#").startswith(("#", "asset?", "data:")) for name in ("href", "src"))


def test_elements_keep_the_numbers_of_the_engines_tree():
    page = kept("<script>x</script><table><tr><td>a</table><template><b></b></template><marquee><i>b</i></marquee>")
    original, copy = mirror.numbered(page.open().tree()), turbohtml.parse(mirror.mirror(page, False, None))
    assert [original[int(copy.select_one(tag).attr(mirror.NUMBER))].text for tag in ("td", "i")] == ["a", "b"]


def test_styles_and_images_come_through_the_server_without_credentials(api, site):
    site["/"] = '<link rel=stylesheet href="css/a.css"><p>x'
    site["/css/a.css"] = Reply("@import 'b.css'; p { background: url(../i.png) }", content_type="text/css")
    id = api.ok("POST", "snapshots", {"url": site.url(), "headers": {"X-Key": "k"}})["id"]
    href = turbohtml.parse(api.get(f"/snapshots/{id}/page").text).select_one("link").attr("href")
    css = api.get(f"/snapshots/{id}/{href}").text
    assert css.count('url("asset?url=http') == 2
    assert "%2Fcss%2Fb.css" in css
    assert [request.headers["X-Key"] for request in site.seen] == ["k", None]
    assert api.get(f"/snapshots/{id}/asset", params={"url": site.url()}).status_code == 422


def test_a_public_page_gets_no_image_from_a_private_address(api):
    with Site() as private:
        snapshot = Snapshot(kept(""), "html", False, True, FetchOptions())
        id = api.server.service.snapshots.add(snapshot)
        assert api.refused("GET", f"/snapshots/{id}/asset?url={private.url('/i.png')}")["kind"] == "address"
        assert not private.seen
