"""Every other feature at a usual size and at ten times that. It should take about ten times as long."""

import functools
import json
import random
import tempfile
from pathlib import Path

from common import arguments, median_seconds

import pagehound
from pagehound import Page, Template
from pagehound.compare.ignore import Ignore
from pagehound.compare.records import compare
from pagehound.export import FORMATS, Output, write_file
from pagehound.suggest.repair import propose

ROW = {"id": {"attr": "data-id", "limit": 1}, "name": {"css": "a", "limit": 1}, "price": {"css": ".price", "limit": 1}}
GROUP = {"groups": {"rows": {"css": ".item", "key": "id", "fields": ROW}}}
RULES = {
    "text of the page": {},
    "css": {"fields": {"f": ".item .price"}},
    "css :has": {"fields": {"f": "li:has(> .price)"}},
    "css :nth-child": {"fields": {"f": "li:nth-child(2n) a"}},
    "xpath": {"fields": {"f": {"xpath": "//li[@data-id]/a/@href"}}},
    "regex": {"fields": {"f": {"regex": r'data-id="(\d+)"'}}},
    "pattern": {"fields": {"f": {"pattern": '<a href="{%}">{%}</a>', "message": "%2: %1", "limit": "all"}}},
    "json": {"fields": {"f": {"json": "$..price"}}},
    "auto": {"fields": {name: {"auto": name} for name in ("price", "availability", "title", "author", "published")}},
    "as: price": {"fields": {"f": {"css": ".price", "as": "price"}}},
    "as: date": {"fields": {"f": {"css": "time", "as": "date"}}},
    "as: url": {"fields": {"f": {"css": "a", "attr": "href", "as": "url"}}},
    "group, css": GROUP,
    "group, xpath": {"groups": {"rows": {"xpath": "//li", "fields": {"name": {"xpath": "//a", "limit": 1}}}}},
    "search, remove": {"searches": {"s": "oak table"}, "remove": ["time"]},
}
WORDS = ["oak", "pine", "steel", "glass", "table", "chair", "lamp", "shelf", "small", "large", "round", "white"]


@functools.cache
def listing(rows, seed=0, price="price"):
    """A shop's list. With another seed, a tenth of the prices differ."""
    names, changes = random.Random(1), random.Random(seed)
    items = "\n".join(
        f'<li class="item" data-id="{number}"><a href="/p/{number}">{" ".join(names.sample(WORDS, 3))} {number}</a> '
        f'<span class="{price}">€{number % 90 + 9 + (changes.random() < 0.1)}.90</span> '
        f"<time>{number % 28 + 1} May 2026</time></li>"
        for number in range(rows)
    )
    data = json.dumps({"items": [{"price": number} for number in range(rows)]})
    return f'<html lang="en"><script type="application/ld+json">{data}</script><h1>Shop</h1><ul>{items}</ul>'


def page(*arguments):
    return Page(listing(*arguments), url="https://shop.example/")


def extracting(rules, rows):
    template = Template.from_dict(rules)
    return lambda: template.extract(page(rows)).raise_error()


def comparing(rules, ignore, rows):
    template = Template.from_dict(rules)
    old, new = template.extract(page(rows)), template.extract(page(rows, 1))
    return lambda: compare(old, new, template, ignore)


def exporting(name, folder, rows):
    template = Template.from_dict(GROUP)
    records = [template.extract(page(rows))]
    return lambda: write_file(records, template.layout, Output(name), folder / "out")


def with_watches(act, folder, rows):
    path = folder / f"{rows}.json"
    path.write_text(json.dumps([{"url": f"http://127.0.0.1:9/{number}"} for number in range(rows)]))
    hound = pagehound.open(folder / f"{rows}.db")
    hound.apply(path)
    return lambda: act(hound, path)


def cases(folder):
    partial = functools.partial
    yield from ((name, partial(extracting, rules)) for name, rules in RULES.items())
    yield "difference of rows", partial(comparing, GROUP, Ignore())
    yield "difference of text", partial(comparing, {}, Ignore())
    yield "the same, ignoring dates and order", partial(comparing, {}, Ignore(presets=("dates", "order")))
    yield from ((f"export as {name}", partial(exporting, name, folder)) for name in FORMATS)
    yield "suggest groups", lambda rows: lambda: pagehound.suggest_template(page(rows), groups=True)
    yield "suggest from an example", lambda rows: lambda: pagehound.suggest_template(page(rows), {"price": "12.90"})
    prices = Template.from_dict(RULES["css"])
    yield "repair", lambda rows: lambda: propose(prices, "f", page(rows), page(rows, 1, "cost"))
    yield "apply, unchanged", partial(with_watches, lambda hound, path: hound.apply(path), folder)
    yield "list", partial(with_watches, lambda hound, path: hound.watches(), folder)
    yield "dump", partial(with_watches, lambda hound, path: hound.dump(), folder)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=500)
    rows = parser.parse_args().rows
    print(f"{'ms for':36}{rows:>8,}{10 * rows:>8,}  rows or watches")
    with tempfile.TemporaryDirectory() as folder:
        for name, prepare in cases(Path(folder)):
            usual, large = (median_seconds(prepare(size), runs) for size, runs in ((rows, 5), (10 * rows, 3)))
            print(f"{name:36}{usual * 1000:8.1f}{large * 1000:8.1f}{large / usual:6.1f}x")


if __name__ == "__main__":
    main()
