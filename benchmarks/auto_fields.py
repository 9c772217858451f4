"""Score the `auto:` fields against the publishers' labels, and time them."""

import json
import re
import statistics
import time
from collections import Counter

from common import arguments, content_type
from split import is_held_out, page_sites

from pagehound.page import Page
from pagehound.rules.auto import auto_value

FIELDS = ("price", "currency", "availability", "title", "author", "published")
FOR_SALE = (
    "InStock",
    "LimitedAvailability",
    "OnlineOnly",
    "InStoreOnly",
    "MadeToOrder",
    "PreOrder",
    "PreSale",
)
NO_PRODUCT = ("article", "news", "government", "forum", "listing")


def same_price(found, labels):
    return any(abs(found - float(label)) < 0.005 for label in labels)


def same_mended_price(found, labels):
    """Some labels keep a mark for thousands as a decimal point: Rs 23,450 is labelled 23.450."""
    return same_price(found, labels) or same_price(found, [float(one) * 1000 for one in labels if "." in one])


def same_stock(found, labels):
    return ("InStock" if found in FOR_SALE else "OutOfStock") in labels


def words(text):
    return " ".join(re.findall(r"\w+", text.lower())).removeprefix("by ")


def same_text(found, label):
    """The labels often keep the site's name or a job title, so either may hold the other."""
    return words(found) in words(label) or words(label) in words(found)


def same_day(found, label):
    return found[:10] == label[:10]


# A field, its file of labels and key there, how to compare, and whether no label means no value.
CHECKS = (
    ("price", "products", "price", same_price, True),
    ("price", "products", "price", same_mended_price, True),
    ("availability", "products", "availability", same_stock, True),
    ("title", "article-metadata", "title", same_text, False),
    ("author", "article-metadata", "byline", same_text, False),
    ("published", "article-metadata", "publishedTime", same_day, False),
)


def score(check, data, pages, show_errors):
    field, file, key, same, complete = check
    truth = json.loads((data / "truth" / f"{file}.json").read_text(encoding="utf-8"))
    counts = Counter()
    for name, labels in truth.items():
        label = labels.get(key)
        if name not in pages or not (label or complete):
            continue
        found = auto_value(pages[name], field)
        right = bool(found is not None and label and same(found, label))
        counts.update(pages=1, right=right, answered=found is not None, labelled=bool(label))
        if show_errors and not right and (label or found is not None):
            print(f"    {name}: {found!r}, labelled {label!r}")
    f1 = 2 * counts["right"] / (counts["answered"] + counts["labelled"] or 1)
    title = "price, labels mended" if same is same_mended_price else field
    print(
        f"  {title:20} F1 {f1:.3f}: {counts['right']} right of {counts['answered']} answers;"
        f" {counts['labelled']} labels on {counts['pages']} pages"
    )


def count_false_prices(pages, about, show_errors):
    others = [name for name in pages if about[name]["kind"] in NO_PRODUCT]
    for field in ("price", "availability"):
        wrong = {name: found for name in others if (found := auto_value(pages[name], field)) is not None}
        print(f"  {field} given on {len(wrong)} of {len(others)} articles, forums and listings")
        if show_errors and wrong:
            print(f"    {wrong}")


def time_fields(pages):
    print("CPU ms for one answer, parsing included: median, slowest")
    for field in FIELDS:
        spent = []
        for page in pages.values():
            start = time.process_time()
            auto_value(Page(page.body, page.url, page.content_type), field)
            spent.append((time.process_time() - start) * 1000)
        print(f"  {field:13} {statistics.median(spent):6.1f} {max(spent):7.1f}")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning", action="store_true", help="leave out the held-out sites, and list each error")
    options = parser.parse_args()
    about = json.loads((options.data / "pages.json").read_text(encoding="utf-8"))
    sets = {"Tuning sites": {}, "Held-out sites": {}}
    for name, site in page_sites(options.data).items():
        body = (options.data / "pages" / name).read_bytes()
        pages = sets["Held-out sites" if is_held_out(site) else "Tuning sites"]
        pages[name] = Page(body, about[name]["url"], content_type(body))
    if options.tuning:
        del sets["Held-out sites"]
    for title, pages in sets.items():
        print(title)
        for check in CHECKS:
            score(check, options.data, pages, options.tuning)
        count_false_prices(pages, about, options.tuning)
    time_fields({name: page for pages in sets.values() for name, page in pages.items()})


if __name__ == "__main__":
    main()
