"""Take the pictures in docs/images, from the demo shop."""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright

import pagehound
from pagehound.demo.shop import Shop
from pagehound.fetch.browser_setup import installed_chromium
from pagehound.web.server import Listening, Server

DAY = 86_400
PRICE = {"css": ".price", "limit": 1, "as": "price"}
STOCK = {"css": ".stock", "limit": 1}
OFFER = {"fields": {"price": PRICE, "stock": STOCK}}
CATALOGUE = {
    "groups": {
        "products": {
            "css": ".product",
            "key": "name",
            "fields": {"name": {"css": ".name", "limit": 1}, **OFFER["fields"]},
        }
    }
}
AUDIT = {"fields": {"heading": {"css": "h1", "limit": 1}, "price": PRICE}, "searches": {"in_stock": "In stock"}}
PRICES = {30: "24.90", 23: "22.90", 17: "23.50", 11: "21.00", 5: "19.90"}
"""The desk lamp's, by days ago."""


def fill(hound, shop):
    """A month of watching, made by checking with the clock set back."""
    now = time.time()
    hound.add(shop.url + "desk-lamp", OFFER, name="Desk lamp", when="price < 18", tags=["prices"])
    hound.add(shop.url + "floor-lamp", OFFER, name="Floor lamp", tags=["prices"])
    hound.add(shop.url + "paper-lantern", OFFER, name="Paper lantern", tags=["prices"])
    hound.add(shop.url, CATALOGUE, name="Catalogue")
    hound.add(shop.url + "terms", name="Terms of sale", tags=["legal"])
    for days, price in PRICES.items():
        shop.products[0] = shop.products[0]._replace(price=price)
        with mock.patch("time.time", return_value=now - days * DAY):
            hound.check()
    shop.change()
    with mock.patch("time.time", return_value=now - DAY / 8):
        hound.check()
    hound.check()
    hound.crawls.start(shop.url, AUDIT, name="Lamp shop").wait()


@contextmanager
def demo_server():
    with tempfile.TemporaryDirectory() as folder, Shop() as shop, pagehound.open(Path(folder, "demo.db")) as hound:
        fill(hound, shop)
        with Server(hound, Listening(port=0), lambda result: None, {}) as server:
            yield server, shop


def signed_in(browser, server, height, scheme="light"):
    page = browser.new_page(viewport={"width": 1100, "height": height}, color_scheme=scheme)
    page.goto(f"{server.url}/login?token={server.service.keys.token}")
    return page


def pick_the_price(page, shop):
    page.get_by_label("Address of a page to watch").fill(shop.url)
    page.get_by_role("button", name="Pick parts").click()
    page.frame_locator("#frame").locator(".price").first.click()
    page.locator("#matches li").first.wait_for()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=Path(__file__).resolve().parent.parent / "docs" / "images")
    into = parser.parse_args().into
    with demo_server() as (server, shop), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium())
        page = signed_in(browser, server, height=690)
        page.screenshot(path=into / "watches.png")
        pick_the_price(page, shop)
        page.evaluate("document.activeElement.blur()")
        page.screenshot(path=into / "assistant.png")
        for name, path, scheme, height in (
            ("watch", "/watches/Desk%20lamp", "light", 828),
            ("rows", "/watches/Catalogue?view=side", "dark", 702),
            ("crawl", "/crawls/Lamp%20shop?tab=extraction", "light", 610),
        ):
            page = signed_in(browser, server, height=height, scheme=scheme)
            page.goto(server.url + path)
            page.screenshot(path=into / f"{name}.png")


if __name__ == "__main__":
    main()
