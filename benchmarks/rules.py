"""Parsing the real pages and running nine mixed rules, against parsel. Each side times its own loop."""

import json
import re
import subprocess
import sys
from pathlib import Path

from common import arguments, content_type, median_seconds

CSS = {"title": "title", "heading": "h1", "prices": "[class*=price]"}
ATTRIBUTES = {"links": ("a[href]", "href"), "images": ("img[src]", "src")}
XPATHS = {"description": "//meta[@name='description']/@content", "subheadings": "//h2"}
REGEX = r'"datePublished":\s*"([^"]+)"'
PHRASE = "google-analytics"


def parsel_side():
    from parsel import Selector
    from w3lib.encoding import html_to_unicode

    def text(match):
        return match.get() if isinstance(match.root, str) else " ".join(match.xpath("string()").get().split())

    def extract(body, kind):
        source = html_to_unicode(kind, body)[1]
        page = Selector(source)
        fields = {name: [text(match) for match in page.css(css)] for name, css in CSS.items()}
        fields |= {name: page.css(f"{css}::attr({attr})").getall() for name, (css, attr) in ATTRIBUTES.items()}
        fields |= {name: [text(match) for match in page.xpath(xpath)] for name, xpath in XPATHS.items()}
        return fields | {"published": re.findall(REGEX, source)}, source.lower().count(PHRASE)

    return extract


def pagehound_side():
    from pagehound import Page, Template

    fields = CSS | {name: {"css": css, "attr": attr} for name, (css, attr) in ATTRIBUTES.items()}
    fields |= {name: {"xpath": xpath} for name, xpath in XPATHS.items()} | {"published": {"regex": REGEX}}
    template = Template.from_dict({"fields": fields, "searches": {"s": {"contains": PHRASE, "in": "html"}}})

    def extract(body, kind):
        record = template.extract(Page(body, content_type=kind))
        return record.fields, record.searches["s"].count

    return extract


def parsing_alone():
    from pagehound import Page

    def parse(body, kind):
        Page(body, content_type=kind).tree()
        return {}, 0

    return parse


SIDES = {"parsel": parsel_side, "Pagehound": pagehound_side, "parsing alone": parsing_alone}


def run_side(name, data):
    pages = [(body, content_type(body)) for body in map(Path.read_bytes, sorted((data / "pages").iterdir()))]
    extract = SIDES[name]()
    values = sum(sum(map(len, fields.values())) + count for fields, count in (extract(*page) for page in pages))
    print(json.dumps([median_seconds(lambda: [extract(*page) for page in pages]) / len(pages), values]))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--side", choices=SIDES, help="time only this side, in this interpreter")
    given = parser.parse_args()
    if given.side:
        return run_side(given.side, given.data)
    import peers

    times = {}
    for name in SIDES:
        python = peers.peer("parsel") / "python" if name == "parsel" else sys.executable
        times[name], values = json.loads(
            subprocess.check_output([python, __file__, "--side", name, "--data", given.data])
        )
        print(f"{name:14}{times[name] * 1000:6.2f} ms a page, {values:,} values")
    return print(f"{times['parsel'] / times['Pagehound']:.1f} times as fast as parsel {peers.version('parsel')}")


if __name__ == "__main__":
    main()
