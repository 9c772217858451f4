"""How fast each page, filter and sort of the web UI answers, with a full store and while checks run."""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from common import arguments, seconds
from crawl_site import build_site
from servers import nginx

import pagehound
from pagehound.watch import shelf

TOKEN = "benchmark"
GOAL_SECONDS = 0.2
RULES = {
    "fields": {
        "heading": {"css": "h1", "limit": 1},
        "year": {"regex": r"(20\d\d)", "limit": 1, "optional": True},
        "images": {"css": "img", "attr": "src"},
    },
    "searches": {"analytics": {"contains": "google-analytics", "in": "html"}},
}
PATHS = [
    *("/", "/?sort=name", "/?sort=checked", "/?sort=added", "/?state=unread", "/?state=problems", "/?tag=tag-7"),
    *("/?q=watch-12", "/?q=no such words", "/?sort=name&offset=5000", "/changes", "/changes?tag=tag-7"),
    *("/watches/watch-1", "/watches/watch-1?view=side", "/watches/watch-1/edit", "/watches/watch-2", "/new"),
    *("/templates", "/templates/shared", "/settings", "/feeds/changes.atom", "/metrics", "/api/v1/watches", "/crawls"),
    *(
        f"/crawls/site?{query}"
        for query in (
            *("", "offset=50000", "sort=page.title", "sort=-page.inlinks", "sort=-page.url", "q=77", "tab=checks"),
            *("tab=checks&check=missing_alt&sort=page.title", "tab=search&matched=analytics"),
            *("tab=search&unmatched=analytics", "tab=extraction&sort=heading", "tab=extraction&unmatched=heading"),
            *("where=status >= 400", 'where=title contains "the"&sort=page.title', "tab=extraction&where=year < 2015"),
            *('where=url matches "\\d7\\.html"', "where=duplicate_h1 or missing_alt&sort=page.depth"),
            *("where=size / 1000 > inlinks", "where=title != h1", 'tab=extraction&where=images contains "logo"'),
        )
    ),
]


def add_watches(hound, folder, urls, **settings):
    """Every second one watches its page's text, and the others share a template."""
    watches = [
        {"name": f"watch-{number}", "url": url, "tags": [f"tag-{number % 20}"], **settings}
        | ({} if number % 2 else {"template": "shared"})
        for number, url in enumerate(urls)
    ]
    shelf.put_template(hound.database, "shared", pagehound.Template.from_dict(RULES), new=True)
    (folder / "watches.json").write_text(json.dumps({"watches": watches}))
    hound.apply(folder / "watches.json")


def fill(store, site, origin, watches):
    """A crawl of the whole site, and watches with a baseline and a change each."""
    with pagehound.open(store) as hound:
        hound.crawls.start(f"{origin}/index.html", RULES, name="site").wait()
        numbers = range(1, watches + 1)
        add_watches(hound, store.parent, [f"{origin}/p/{number}.html" for number in numbers], every="1m")
        hound.check()
        for number in numbers:
            page = site / "p" / f"{number}.html"
            page.write_bytes(page.read_bytes().replace(b"<p>Copy ", b"<h1>Now changed</h1><p>Copy "))
        hound.check()


@contextmanager
def serving(store):
    command = [sys.executable, "-m", "pagehound", "serve", "--port", "0", "--store", store]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PAGEHOUND_TOKEN": TOKEN}, **quiet) as server:
        try:
            address = server.stderr.readline().split("//")[1].strip("/\n")
            yield address
        finally:
            server.terminate()


def get(address, path):
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", quote(path, "/?&="), headers={"Authorization": f"Bearer {TOKEN}"})
        response = connection.getresponse()
        body = response.read().decode()
    if response.status != 200 or 'class="fault"' in body:
        raise SystemExit(f"{path} failed with {response.status}: {body[:300]}")
    return body


def checks_done(address):
    lines = get(address, "/metrics").splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("pagehound_checks_total"))


def time_pages(store, runs):
    with serving(store) as address:
        while not checks_done(address):
            time.sleep(0.5)
        for path in PATHS:
            get(address, path)
        times, done, start = {path: [] for path in PATHS}, checks_done(address), time.monotonic()
        for _ in range(runs):
            for path in PATHS:
                times[path].append(seconds(lambda path=path: get(address, path)))
        rate = (checks_done(address) - done) / (time.monotonic() - start)
    tails = {path: statistics.quantiles(each, n=20, method="inclusive")[-1] for path, each in times.items()}
    print("median    p95")
    for path, tail in tails.items():
        print(f"{statistics.median(times[path]) * 1000:6.0f} {tail * 1000:6.0f} ms  {path}")
    slow = sum(tail >= GOAL_SECONDS for tail in tails.values())
    print(
        f"{slow} of {len(PATHS)} miss the {GOAL_SECONDS * 1000:.0f} ms goal; meanwhile {rate:.0f} checks a second ran"
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--watches", type=int, default=10_000)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=40)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        store, site = Path(name, "store.db"), Path(name, "site")
        build_site(given.data, site, given.pages, small=True)
        with nginx(site, directives="charset utf-8; etag off; if_modified_since off;") as (origin,):
            fill(store, site, origin, min(given.watches, given.pages - 1))
            time_pages(store, given.runs)


if __name__ == "__main__":
    main()
