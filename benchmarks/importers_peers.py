"""Run urlwatch and changedetection.io on a loopback page that changes step by step, next to their imported jobs.

An imported watch must raise an alert at exactly the steps at which the original reports a change, but for DELIBERATE.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import peers
import yaml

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
OFFLINE = {
    "DISABLE_VERSION_CHECK": "true",
    "LLM_FEATURES_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
    "FETCH_WORKERS": "10",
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


@contextmanager
def urlwatch(folder, url):
    """Yields what to import, and a function that runs a round and gives the jobs that reported a change."""
    jobs = folder / "urls.yaml"
    jobs.write_text(yaml.dump_all({"name": name, "url": f"{url}#{name}"} | job for name, job in URLWATCH.items()))
    command = [peers.peer("urlwatch") / "urlwatch", "--urls", jobs, "--config", folder / "config.yaml"]

    def run():
        time.sleep(1)
        output = subprocess.check_output(
            [*command, "--cache", folder / "cache.db"], text=True, stderr=subprocess.STDOUT
        )
        assert "ERROR" not in output, output
        return set(re.findall(r"^CHANGED: (\S+)", output, re.MULTILINE))

    yield jobs, run


@contextmanager
def changedetection(folder, url):
    (data := folder / "data").mkdir()
    settings = {"requests": {"time_between_check": {"weeks": 52}}}
    settings["application"] = {"schema_version": 33, "api_access_token": "bench"}
    (data / "changedetection.json").write_text(json.dumps({"app_guid": str(uuid.uuid4()), "settings": settings}))
    homes = {name: data / str(uuid.uuid4()) for name in CHANGEDETECTION}
    for name, home in homes.items():
        home.mkdir()
        watch = {"title": name, "url": url, "processor": "text_json_diff", "fetch_backend": "html_requests"}
        (home / "watch.json").write_text(json.dumps(watch | CHANGEDETECTION[name]))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = peers.peer("changedetection.io") / "changedetection.io"
    command = [program, "-d", data, "-h", "127.0.0.1", "-p", str(port), "-l", "WARNING"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | OFFLINE, stdout=log, stderr=log)
    try:
        wait_for_checks(homes, dict.fromkeys(homes, 0))
        yield data, lambda: recheck(homes, port)
    finally:
        server.kill()
        server.wait()


def check_counts(homes):
    return {name: json.loads((home / "watch.json").read_bytes()).get("check_count", 0) for name, home in homes.items()}


def wait_for_checks(homes, before):
    deadline = time.monotonic() + 180
    while any(count <= before[name] for name, count in check_counts(homes).items()):
        if time.monotonic() > deadline:
            raise SystemExit("changedetection.io did not finish its round")
        time.sleep(0.2)
    time.sleep(1.5)  # its snapshots are named by the second, and it passes over a watch that is still busy


def recheck(homes, port):
    def snapshots():
        return {name: [index.read_text() for index in home.glob("history*.txt")] for name, home in homes.items()}

    before, counts = snapshots(), check_counts(homes)
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/api/v1/watch?recheck_all=1", headers={"x-api-key": "bench"})
    connection.getresponse().read()
    connection.close()
    wait_for_checks(homes, counts)
    return {name for name, index in snapshots().items() if index != before[name]}


def compare(tool, peer, shop):
    """Gives the number of differences that are not deliberate."""
    url, shop.values, rounds = f"http://127.0.0.1:{shop.server_port}/", dict(START), {}
    with tempfile.TemporaryDirectory() as folder, peer(Path(folder), url) as (file, theirs):
        theirs()
        with Hound(Path(folder) / "store.db") as hound:
            names = [entry.name for entry in hound.import_file(file).watches]
            for name in names:
                hound.edit(name, notify=[f"{url}hook"])
            for step, values in {"first check": {}, **STEPS}.items():
                shop.values, shop.alerted = shop.values | values, set()
                assert all(result.outcome != "failed" for result in hound.check())
                rounds[step] = theirs(), shop.alerted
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
        faults = compare("urlwatch", urlwatch, shop) + compare("changedetection.io", changedetection, shop)
        shop.shutdown()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
