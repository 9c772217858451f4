"""Run urlwatch and changedetection.io on a loopback page that changes step by step, next to their imported jobs.

An imported watch must raise an alert at exactly the steps at which the original reports a change, but for DELIBERATE.
"""

import json
import sys
import tempfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import peers
from monitors import Changedetection, Urlwatch

from pagehound.hound import Hound

PAGE = """<!doctype html><html><head><title>Lamps</title>
<script type="application/ld+json">{{"@type": "Product", "name": "Lamp", "offers": {{"@type": "Offer",
"price": {price}, "priceCurrency": "USD", "availability": "https://schema.org/{availability}"}}}}</script></head>
<body class="{style}">
<h1>Lamp</h1>
<div id="offer">
<p>Price: <b class="price">${price}</b></p>
<p>{stock}</p>
<p>Visitors: <b>{visitors}</b></p>
<p class="ad">{ad}</p>
</div>
<ul>
{news}
</ul>
<p>Current version <a href="/{file}.zip">{version}</a></p>
<p id="age">Updated {age} minutes ago</p>
</body></html>"""
START = {"price": 30, "stock": "In stock", "availability": "InStock", "visitors": 1, "ad": "Buy socks", "style": "a"}
START |= {"news": ["Opened", "Moved"], "file": "a", "version": "1.0", "age": 5}
STEPS = {
    "nothing": {},
    "markup": {"style": "b"},
    "price": {"price": 25},
    "visitors": {"visitors": 2},
    "ad": {"ad": "Buy hats"},
    "item added": {"news": ["Opened", "Moved", "Sale"]},
    "items reordered": {"news": ["Sale", "Opened", "Moved"]},
    "item removed": {"news": ["Sale", "Opened"]},
    "link": {"file": "b"},
    "version": {"version": "2.0"},
    "sold out": {"stock": "Sold out", "availability": "OutOfStock"},
    "back": {"stock": "In stock", "availability": "InStock"},
    "price again": {"price": 15},
    "age": {"age": 6},
}
URLWATCH = {
    "source": {},
    "text": {"filter": ["html2text", "strip"]},
    "css": {"filter": "css:.price,html2text"},
    "exclude": {"filter": [{"css": {"selector": "#offer", "exclude": ".ad"}}, "html2text"]},
    "attribute": {"filter": [{"xpath": "//a/@href"}]},
    "grep": {"filter": ["html2text", {"grep": "Current.*version"}]},
    "grepi": {"filter": [{"element-by-id": "offer"}, "html2text", {"grepi": "Visitors|Buy"}]},
    "sort": {"filter": [{"css": "li"}, "html2text", "sort"]},
    "contains": {"filter": [{"css": 'p:contains("Price")'}, "html2text"]},
    "findall": {"filter": [{"re.findall": r"\$\d+"}]},
    "sub": {"filter": [{"css": "#offer"}, "html2text", {"re.sub": {"pattern": r"Visitors: \d+"}}]},
    "post": {"data": {"part": "news"}, "filter": ["html2text"]},
}
CHANGEDETECTION = {
    "text": {},
    "css": {"include_filters": [".price"]},
    "two filters": {"include_filters": ["xpath://ul", ".price", ".absent"]},
    "subtract": {"include_filters": ["#offer"], "subtractive_selectors": [".ad"]},
    "ignore": {"include_filters": ["#offer"], "ignore_text": ["visitors", r"/buy \w+/"]},
    "trigger": {"include_filters": ["#offer"], "trigger_text": ["In stock"]},
    "blocker": {"include_filters": ["#offer"], "text_should_not_be_present": ["Sold out"]},
    "extract": {"extract_text": [r"/version \d+/"]},
    "lines": {"extract_lines_containing": ["price"]},
    "sort": {"include_filters": ["li"], "sort_text_alphabetically": True},
    "added": {"include_filters": ["li"], "filter_text_removed": False},
    "json": {"include_filters": ["json:$.offers.price"]},
    "restock": {"processor": "restock_diff"},
}
DELIBERATE = {
    **{(tool, "text", "age"): "a relative time that ages is no change" for tool in ("urlwatch", "changedetection.io")},
    ("urlwatch", "source", "age"): "a relative time that ages is no change",
    ("changedetection.io", "trigger", "back"): "a check is compared with the one before it",
    ("changedetection.io", "blocker", "back"): "a check is compared with the one before it",
}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(PAGE.format_map(self.server.values | {"news": self.news()}))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/hook":
            self.server.alerted.add(json.loads(body)["watch"])
        self.answer(self.news() if body == b"part=news" else "")

    def news(self):
        return "\n".join(f"<li>{item}</li>" for item in self.server.values["news"])

    def answer(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def compare(kind, jobs, shop):
    """Gives the number of differences that are not deliberate."""
    tool, url, shop.values, rounds = kind.name, f"http://127.0.0.1:{shop.server_port}/", dict(START), {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        peer = kind(folder, {name: job | {"url": f"{url}#{name}"} for name, job in jobs.items()})
        if kind is Changedetection:
            stack.enter_context(peer)
        peer.round()
        hound = stack.enter_context(Hound(folder / "store.db"))
        names = [entry.name for entry in hound.import_file(peer.file).watches]
        for name in names:
            hound.edit(name, notify=[f"{url}hook"])
        for step, values in {"first check": {}, **STEPS}.items():
            shop.values, shop.alerted = shop.values | values, set()
            assert all(result.outcome != "failed" for result in hound.check())
            rounds[step] = peer.round().changed, shop.alerted
    print(f"{tool} {peers.version(tool)}: {len(names)} jobs, {len(rounds)} rounds")
    differences = [(name, step) for step, (their, our) in rounds.items() for name in their ^ our]
    for name in sorted(names):
        print(f"  {name:12}", ", ".join(step for step, (their, our) in rounds.items() if name in their & our))
    for name, step in differences:
        who = tool if name in rounds[step][0] else "Pagehound"
        print(f"  only {who} reports {step!r} for {name!r}: {DELIBERATE.get((tool, name, step), 'A FAULT')}")
    print(f"  {len(names) * len(rounds) - len(differences)} of {len(names) * len(rounds)} verdicts agree")
    return sum((tool, *difference) not in DELIBERATE for difference in differences)


def main():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        faults = compare(Urlwatch, URLWATCH, shop) + compare(Changedetection, CHANGEDETECTION, shop)
        shop.shutdown()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
