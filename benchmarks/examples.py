"""How well a template learned from examples holds: on a shop's other pages, on later versions, and on forums."""

import itertools
import json
import random
from collections import Counter
from urllib.parse import urlsplit

from common import arguments, content_type
from groups import are_the_posts, first_group_rows, forum_pages, load_page, report_times
from split import is_held_out, page_sites, site_of

from pagehound.errors import UsageError
from pagehound.page import Page
from pagehound.page.text import text_of
from pagehound.rules.convert import read_price
from pagehound.rules.template import Template
from pagehound.suggest.examples import learn


def learned(page, name, value):
    """The template, or one with no rules where the example is refused, which then counts as a miss."""
    try:
        return learn(page, [(name, value)])
    except UsageError:
        return {}


def sibling_prices(data, held_out):
    """Learn from one product's labelled price, and read that of another product on the same host."""
    sites = page_sites(data)
    truth = json.loads((data / "truth" / "products.json").read_text(encoding="utf-8"))
    names = [name for name in truth if truth[name].get("price") and is_held_out(sites[name]) == held_out]
    for one, other in itertools.permutations(names, 2):
        if urlsplit(truth[one]["url"]).hostname == urlsplit(truth[other]["url"]).hostname:
            yield price_on(data, truth, one, other)


def own_prices(data, held_out):
    """A product's price gives one field, and no group."""
    sites = page_sites(data)
    truth = json.loads((data / "truth" / "products.json").read_text(encoding="utf-8"))
    for name in truth:
        if truth[name].get("price") and is_held_out(sites[name]) == held_out:
            yield price_on(data, truth, name, name)


def price_on(data, truth, taught, tried):
    template = learned(load_page(data, taught, truth[taught]["url"]), "price", truth[taught]["price"][0])
    price = Template.from_dict(template).extract(load_page(data, tried, truth[tried]["url"])).fields.get("price")
    return price in map(read_price, truth[tried]["price"]), f"{tried}: {price} from {template}"


def single_texts(page):
    """The texts that just one childless element of the body has."""
    leaves = page.tree().select("body :not(script, style, noscript, template, [hidden], [hidden] *, :has(*))")
    counts = Counter(map(text_of, leaves))
    shown = page.text()
    return {text for text, count in counts.items() if count == 1 and 5 <= len(text) <= 200 and text in shown}


def later_versions(data, held_out):
    """Learn from texts of a series' first version that its last one still has, and look for them there."""
    for name, series in json.loads((data / "versions.json").read_text(encoding="utf-8")).items():
        if is_held_out(site_of(series.get("url") or name)) != held_out:
            continue
        bodies = [(data / "versions" / name / series["versions"][end]["file"]).read_bytes() for end in (0, -1)]
        first, last = (Page(body, series.get("url"), content_type(body)) for body in bodies)
        kept = sorted(single_texts(first) & single_texts(last))
        for text in random.Random(0).sample(kept, min(5, len(kept))):
            template = learned(first, "value", text)
            record = Template.from_dict(template).extract(last)
            values = [record.fields.get("value"), *(row["value"] for rows in record.groups.values() for row in rows)]
            yield text in values, f"{name}: {text[:40]!r} from {template}"


def forum_posts(data, held_out):
    """The example is the text of the labelled post of median length."""
    for name, page, posts in forum_pages(data, held_out):
        texts = sorted((post for post in posts if post.strip()), key=len)
        template = learned(page, "text", texts[len(texts) // 2])
        yield are_the_posts(first_group_rows(page, template), posts), f"{name}: {template}"


def learn_a_line(page):
    lines = page.text().splitlines() or [""]
    learned(page, "value", lines[len(lines) // 2])


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites; list misses")
    options = parser.parse_args()
    checks = {
        "price, on its own page": own_prices,
        "price, on a sibling page": sibling_prices,
        "a text, on the last version": later_versions,
        "one post gives the posts": forum_posts,
    }
    for held_out in (False,) if options.tuning_only else (False, True):
        for label, check in checks.items():
            results = list(check(options.data, held_out))
            missed = [detail for right, detail in results if not right]
            print(f"{'held out' if held_out else 'tuning'}, {label}: {len(results) - len(missed)} of {len(results)}")
            for detail in missed if options.tuning_only else ():
                print(f"  {detail}")
    report_times(options.data, learn_a_line)


if __name__ == "__main__":
    main()
