"""Crawl speed against Scrapy, new rules on a stored crawl, and how memory and time grow.

python benchmarks/crawl.py docs        Debian's python3.11-doc
python benchmarks/crawl.py large       --pages real pages
python benchmarks/crawl.py scale       --pages and ten times as many, then filters and sorts on the larger
"""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import peers
from common import arguments, median_seconds
from crawl_site import build_site
from parsing_floor import parsing_rate
from servers import nginx

DOCS = Path("/usr/share/doc/python3.11/html")
RULES = [
    *("--css", "title", "title", "--limit", "title", "1"),
    *("--css", "headings", "h2"),
    *("--xpath", "description", "//meta[@name='description']/@content", "--limit", "description", "1"),
    *("--css", "images", "img", "--attr", "images", "src"),
    *("--regex", "year", r"Copyright (\d{4})", "--limit", "year", "1"),
    *("--contains", "analytics", "google-analytics", "--in", "analytics", "html"),
]
NEW_RULES = ["--css", "heading", "h1", "--limit", "heading", "1", "--css", "price", ".price"]
QUERIES = [
    (None, None),
    (None, "title"),
    (None, "-inlinks"),
    (None, "-url"),
    ("status >= 400", None),
    ("analytics and not year", "-size"),
    ("year < 2015", "year"),
    ('title contains "the"', "title"),
    ('images contains "logo"', None),
    ('title matches "^The"', None),
    (r'url matches "\d7\.html"', None),
    ("count(headings) > 3", "description"),
    ("duplicate_h1 or missing_alt", "depth"),
    ("size / 1000 > inlinks", None),
    ("title != h1", None),
    ("count(images) > count(headings)", None),
    ('images matches "png$"', None),
]


def crawl(url, folder, *options):
    """With the defaults: pages stored, built-in checks on, robots.txt and sitemaps read."""
    for old in folder.glob("store.db*"):
        if old.is_file():
            old.unlink()
    command = [*peers.pagehound(), "crawl", url, "--name", "site", "--store", folder / "store.db", *RULES, *options]
    return peers.measure([*command, "-o", folder / "ours.jsonl"], stderr=subprocess.DEVNULL)


def scrapy(url, folder):
    spider = Path(__file__).with_name("crawl_spider.py")
    return peers.measure([peers.peer("scrapy") / "python", spider, url, folder / "theirs.jsonl"])


def rows(path):
    with path.open(encoding="utf-8") as file:
        return {row["url"]: row for row in map(json.loads, file)}


def report(name, runs, pages):
    seconds, cpu = (statistics.median(getattr(run, key) for run in runs) for key in ("seconds", "cpu_seconds"))
    memory = max(run.peak_bytes for run in runs) / 1e6
    print(
        f"{name}: {pages:,} pages, {seconds:.2f} s, {pages / seconds:,.0f} a second, {cpu:.2f} s CPU, {memory:.0f} MB"
    )
    return seconds


def against_scrapy(url, folder, runs):
    pairs = [(crawl(url, folder, "--per-host", "32"), scrapy(url, folder)) for _ in range(runs)]
    ours, theirs = rows(folder / "ours.jsonl"), rows(folder / "theirs.jsonl")
    our_time = report("Pagehound", [pair[0] for pair in pairs], len(ours))
    their_time = report(f"Scrapy {peers.version('scrapy')}", [pair[1] for pair in pairs], len(theirs))
    if differing := ours.keys() ^ theirs.keys():
        raise SystemExit(f"{len(differing)} pages were found by one side only, such as {sorted(differing)[:5]}")
    titled = [url for url, row in theirs.items() if row.get("title")]
    same = sum(ours[url]["fields"]["title"] == " ".join(theirs[url]["title"].split()) for url in titled)
    print(f"the same pages; the same title on {same:,} of {len(titled):,}; {their_time / our_time:.1f} times as fast")
    command = [*peers.pagehound(), "results", "site", "--store", folder / "store.db", *NEW_RULES]
    report("New rules", [peers.measure([*command, "-o", folder / "new.jsonl"])], len(ours))
    print(f"  the floor, unpacking and parsing alone on every core: {parsing_rate(folder / 'store.db'):,.0f} a second")


def scale(data, folder, pages):
    runs = []
    for size in (pages, 10 * pages):
        with tempfile.TemporaryDirectory() as site:
            build_site(data, Path(site), size, small=True)
            with nginx(site) as (origin,):
                runs.append(crawl(f"{origin}/index.html", folder))
        report("Pagehound", runs[-1:], size)
    small, large = runs
    print(f"ten times the pages: {large.seconds / small.seconds:.1f} times the time,", end=" ")
    print(f"{large.peak_bytes / (small.peak_bytes or float('nan')):.2f} times the memory")
    queries(folder / "store.db")


def queries(store):
    import pagehound

    with pagehound.open(store) as hound:
        for where, sort in QUERIES:

            def ask(where=where, sort=sort):
                return hound.crawls.results("site").slice(where, sort)

            print(f"{median_seconds(ask) * 1000:6.0f} ms {ask().total:8,} pages  where {where}, sort {sort}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("case", choices=["docs", "large", "scale"])
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if given.case == "scale":
            scale(given.data, folder, given.pages)
            return
        if given.case == "large":
            build_site(given.data, folder / "site", given.pages)
        with nginx(DOCS if given.case == "docs" else folder / "site") as (origin,):
            against_scrapy(f"{origin}/index.html", folder, given.runs)


if __name__ == "__main__":
    main()
