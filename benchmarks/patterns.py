"""Patterns take time linear in the page, also when they fail, and little time on real pages."""

from datetime import UTC, datetime
from functools import partial

from common import arguments, content_type, median_seconds

from pagehound.page import Page
from pagehound.rules.macros import Times
from pagehound.rules.pattern import Pattern

TIMES = Times.at(datetime.now(UTC))
GROWING = {
    "ten wildcards, failing": ("<td>{%}</td>{*}" * 5 + "<missing>", "<td>cell</td>\n"),
    "white space, failing": ("{%,1} missing", " "),
    "every occurrence": ("<td>{%}</td>", "<td>a cell with a few words in it</td>\n"),
}
ON_REAL_PAGES = ("<title>{%}</title>", '<a{*}href="{%}"', "<missing>{%}</missing>", "Missing text: {%}.")


def search_all(pattern, sources):
    for source in sources:
        pattern.find(source, TIMES, None)


def main():
    data = arguments(__doc__).parse_args().data
    for name, (source, unit) in GROWING.items():
        small, large = (
            median_seconds(partial(search_all, Pattern(source), [unit * (size // len(unit))]))
            for size in (1_000_000, 10_000_000)
        )
        print(f"{name:24} 1 MB {small * 1000:7.1f} ms, 10 MB {large * 1000:7.1f} ms: {large / small:.1f} times")
    bodies = [path.read_bytes() for path in sorted((data / "pages").rglob("*.htm*"))]
    sources = [Page(body, content_type=content_type(body)).source for body in bodies]
    for source in ON_REAL_PAGES:
        each = median_seconds(partial(search_all, Pattern(source), sources), 3) / len(sources)
        print(f"{source:24} {each * 1000:.2f} ms a page for all occurrences, on {len(sources)} pages")


if __name__ == "__main__":
    main()
