import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.site import Reply

from pagehound.demo.shop import Shop

PRICE = {"css": ".price", "limit": 1, "as": "price"}
RULES = {
    "fields": {"price": PRICE, "news": {"pattern": "<h1>{%}</h1>", "message": "<B>%1</B>"}},
    "groups": {"products": {"css": ".product", "key": "name", "fields": {"name": ".name", "price": PRICE}}},
    "searches": {"sold_out": "Sold out"},
}
PATHS = (
    *("/", "/changes", "/watches/shop", "/watches/shop?view=side", "/watches/gone", "/crawls", "/new-crawl"),
    *("/crawls/new?tab=checks", "/crawls/new?tab=search", "/crawls/new/comparison?old=old", "/templates"),
    *("/templates/shop", "/settings", "/import", "/login", "/nowhere", "/watches/gone/edit"),
    *("/watches/shop/replay", "/crawls/new/left-out"),
)


def violations(page):
    """The frame is left out: what it shows is not ours, and axe cannot run in it."""
    found = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(page.url, each["id"], [node["target"] for node in each["nodes"]]) for each in serious]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_no_serious_violation_and_nothing_overflows(api, visit, site, scheme, width):
    site["/hook"] = Reply(status=500)
    api.ok("POST", "templates", {"name": "shop", "template": RULES})
    with Shop() as shop:
        api.hound.add(shop.url, "shop", name="shop", tags=["lamps"], notify=site.url("/hook"))
        api.hound.add(shop.url + "paper-lantern", RULES, name="gone")
        for name in ("old", "new"):
            api.hound.check()
            api.hound.crawls.start(shop.url, RULES, name=name).wait()
            shop.change()
        page, found = visit(api, color_scheme=scheme, viewport={"width": width, "height": 800}), []
        for path in PATHS:
            page.goto(path)
            if path == "/templates/shop":
                expect(page.locator("#preview table")).to_be_visible()
            page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((fold) => (fold.open = true))")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
            found += violations(page)
        page.goto("/templates/shop")
        page.get_by_role("button", name="Pick a value…").click()
        page.frame_locator("#frame").locator(".price").first.click()
        expect(page.locator("#matches li")).to_have_count(3)
        page.get_by_role("button", name="Text view").click()
        assert found + violations(page) == []
