"""Every file of the feed and PDF suites is read correctly, or refused with its cause.

A feed is correct if it has a row for each of its item or entry tags, if XPath finds as many, and, where the
file's name gives its encoding, if its letters are those that Python's own codec gives.
"""

import re
import sys

from common import arguments

from pagehound.errors import PageError
from pagehound.page import Page


def letters(text):
    return "".join(filter(str.isalpha, text))


def named_encoding(path):
    name = re.sub(r"-[a-z]{5,}$", "", path.name.partition("__")[0])
    return {"GB2312": "gb18030", "SHIFT_JIS": "cp932", "EUC-KR": "cp949", "TIS-620": "cp874"}.get(name, name)


def feed_faults(page):
    tags = len(re.findall(rb"<(?:item|entry)[\s>]", page.body))
    nodes = len(page.tree().xpath("//*[local-name()='item' or local-name()='entry']"))
    if not len(page.entries) == tags == nodes:
        yield f"{len(page.entries)} rows and {nodes} elements for {tags} tags"
    if any(entry["text"] and not entry["id"] for entry in page.entries):
        yield "an entry with text has no id"


def faults(path, page):
    if "__" in path.name and letters(page.source) != letters(page.body.decode(named_encoding(path), "ignore")):
        yield f"wrongly decoded as {page.encoding}"
    if page.kind == "feed":
        yield from feed_faults(page)
    elif path.suffix != ".xml" and page.kind != path.suffix[1:]:
        yield f"taken for {page.kind}"
    if not page.text():
        yield "no text"


def outcome(path):
    page = Page(path.read_bytes(), url="https://example.org/")
    try:
        found = list(faults(path, page))
    except PageError as error:
        return "refused", str(error)
    size = f"{len(page.entries)} entries" if page.kind == "feed" else f"{len(page.text().split())} words"
    return ("WRONG", "; ".join(found)) if found else ("read", f"{page.kind}, {size}")


def main():
    suites = arguments(__doc__).parse_args().data / "suites"
    paths = sorted(path for suite in ("feeds", "pdf") for path in (suites / suite).rglob("*.*"))
    verdicts = []
    for path in paths:
        verdict, detail = outcome(path)
        verdicts.append(verdict)
        print(f"{verdict:8} {path.name:56} {detail}")
    print(", ".join(f"{verdicts.count(verdict)} {verdict.lower()}" for verdict in ("read", "refused", "WRONG")))
    sys.exit("WRONG" in verdicts or not paths)


if __name__ == "__main__":
    main()
