"""Rendered pages per second: Pagehound against a plain Playwright loop that opens a page for each URL.

Both use the same Chromium on the same script-built shop, and both are timed with the browser's start.
"""

import argparse
import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from common import seconds
from playwright.sync_api import sync_playwright

from pagehound.fetch.browser_setup import installed_chromium
from pagehound.fetch.client import Fetcher
from pagehound.fetch.messages import Request
from pagehound.fetch.options import FetchOptions

PAGE = """<!DOCTYPE html><title>Shop</title><link rel=stylesheet href=/shop.css>
<main></main><script src=/shop.js></script>"""
SCRIPT = """fetch('/api' + location.pathname).then(answer => answer.json()).then(items => {
  document.querySelector('main').innerHTML = items.map(item => `<p class=item>${item}</p>`).join('');
})"""
ITEMS = 50


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        files = {"/shop.js": ("text/javascript", SCRIPT), "/shop.css": ("text/css", ".item { margin: 1em }")}
        kind, text = files.get(self.path, ("text/html", PAGE))
        if self.path.startswith("/api/"):
            kind, text = "application/json", json.dumps([f"{self.path} item {n}" for n in range(ITEMS)])
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def check(html):
    if html.count('<p class="item">') != ITEMS:
        raise SystemExit("a page was read before its script had filled it")


def plain_playwright(urls):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium())
        for url in urls:
            page = browser.new_page()
            page.goto(url)
            page.wait_for_selector(".item")
            check(page.content())
            page.close()
        browser.close()


async def pagehound(urls):
    fetcher, options = Fetcher(), FetchOptions(render=True)
    polite = asyncio.Semaphore(options.per_host)

    async def fetch(url):
        async with polite:
            check((await fetcher.step(Request(url, options))).body.decode())

    try:
        await asyncio.gather(*map(fetch, urls))
    finally:
        await fetcher.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200)
    pages = parser.parse_args().pages
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{number}" for number in range(pages)]
        ours = seconds(lambda: asyncio.run(pagehound(urls)))
        theirs = seconds(lambda: plain_playwright(urls))
        server.shutdown()
    print(f"Pagehound         {pages / ours:6.1f} pages/s")
    print(f"plain Playwright  {pages / theirs:6.1f} pages/s")
    print(f"ratio             {theirs / ours:6.1f}")


if __name__ == "__main__":
    main()
