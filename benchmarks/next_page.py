"""How often the next-page link is right, or rightly absent."""

import json

from common import arguments
from groups import load_page, report_times
from split import is_held_out, page_sites

from pagehound.page.urls import resolve
from pagehound.rules.join import next_url
from pagehound.suggest.next_page import next_link


def address(page, element):
    link = element.closest("a") or element.select_one("a") or element
    href = (link.attr("href") or "").strip()
    if not href or href.startswith(("#", "javascript:")):
        href = link.attr("data-href") or link.attr("data-url") or href
    return (resolve(href, page.base_url) or href).partition("#")[0]


def is_right(page, label):
    """Whether the suggested selector, as a watch follows it, leads where a labelled link does, or there is neither."""
    found, tree = next_link(page), page.tree()
    if not found or not label:
        return not found and not label
    return next_url(page, found.css) in {address(page, link) for link in tree.select(label)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites")
    options = parser.parse_args()
    sites = page_sites(options.data)
    truth = json.loads((options.data / "truth" / "pagination.json").read_text(encoding="utf-8"))
    for held_out in (False,) if options.tuning_only else (False, True):
        labels = {name: label for name, label in truth.items() if is_held_out(sites[name]) == held_out}
        missed = [
            name
            for name, label in labels.items()
            if not is_right(load_page(options.data, name, label["Page URL"]), label["NEXT"])
        ]
        print(f"{'held out' if held_out else 'tuning'}: {len(labels) - len(missed)} of {len(labels)}")
        if missed and not held_out:
            print("  missed:", *missed)
    report_times(options.data, next_link)


if __name__ == "__main__":
    main()
