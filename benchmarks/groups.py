"""How often the first suggested group of a forum page is its posts, alone and with one post as the example."""

import json
import re
import statistics
import time

from common import arguments, content_type
from split import is_held_out, page_sites

from pagehound.page import Page
from pagehound.page.text import text_of
from pagehound.rules.template import Template
from pagehound.suggest.groups import group_around, needs_noscript, suggest_groups

_GRAM = 8


def load_page(data, name, url=None):
    body = (data / "pages" / name).read_bytes()
    return Page(body, url, content_type(body))


def forum_pages(data, held_out):
    """Each forum page of one part of the split: its name, the page, and the texts of its labelled posts."""
    sites = page_sites(data)
    for name, truth in json.loads((data / "truth" / "forum-posts.json").read_text(encoding="utf-8")).items():
        if is_held_out(sites[name]) == held_out:
            posts = [post["post_text"]["surface_form"] for post in truth["posts"]]
            yield name, load_page(data, name, truth["url"]), posts


def _letters(text):
    return re.sub(r"\W+", "", text).lower()


def _holds(text, post):
    """The labels differ from the page in smileys and cut quotes, so 80% of a post's runs of letters will do."""
    grams = [post[start : start + _GRAM] for start in range(0, max(len(post) - _GRAM, 0) + 1, _GRAM)]
    return sum(gram in text for gram in grams) >= 0.8 * len(grams)


def posts_found(rows, posts):
    """How many posts can each be given a row of their own that holds their text, and how many have any text."""
    rows, posts = [_letters(row) for row in rows], list(filter(None, map(_letters, posts)))
    fits = [[index for index, row in enumerate(rows) if _holds(row, post)] for post in posts]
    owners = {}

    def place(post, tried):
        for row in fits[post]:
            if row not in tried:
                tried.add(row)
                if row not in owners or place(owners[row], tried):
                    owners[row] = post
                    return True
        return False

    return sum(place(post, set()) for post in range(len(posts))), len(posts)


def are_the_posts(rows, posts):
    """Whether these texts, one for each row, hold 90% of the posts, with at most a fifth more rows (or one)."""
    found, labelled = posts_found(rows, posts)
    return found >= 0.9 * labelled and len(rows) - len(posts) <= max(1, 0.2 * len(posts))


def first_group_rows(page, template):
    """Run a template, given as a dict, and join the values of each row of its first group."""
    rows = next(iter(Template.from_dict(template).extract(page).groups.values()), [])
    return [" ".join(str(value) for value in row.values() if value is not None) for row in rows]


def example_element(page, posts):
    """The smallest element that holds the post of median length, or None if the page's tree has none."""
    labelled = sorted(filter(None, map(_letters, posts)), key=len)
    post = labelled[len(labelled) // 2]
    body = page.tree(noscript=needs_noscript(page)).select_one("body")
    texts = {element: _letters(text_of(element)) for element in body.select(":not(script, style, noscript, textarea)")}
    holders = [element for element, text in texts.items() if _holds(text, post)]
    return min(holders, key=lambda element: len(texts[element]), default=None)


def readable(page, posts):
    """Whether a browser would show the posts at all: a stray `<textarea/>` swallows the rest of some saved pages."""
    body = page.tree(noscript=needs_noscript(page), remove="textarea").select_one("body")
    text = _letters(text_of(body, noscript=needs_noscript(page)))
    return statistics.fmean(_holds(text, post) for post in map(_letters, posts) if post) >= 0.9


def suggested(page, posts):
    template = {"groups": suggest_groups(page), "noscript": needs_noscript(page)}
    return are_the_posts(first_group_rows(page, template), posts)


def from_example(page, posts):
    example = example_element(page, posts)
    found = None if example is None else group_around(page, [example])
    return bool(found) and are_the_posts([text_of(row) for row in found[1]], posts)


def report_times(data, answer):
    """CPU time of `answer(page)`, parsing included, on the 21 pages around the median size, and on all pages."""
    names = sorted(page_sites(data), key=lambda name: (data / "pages" / name).stat().st_size)
    middle = len(names) // 2

    def milliseconds(name):
        page, start = load_page(data, name, "https://example.org/"), time.process_time()
        answer(page)
        return 1000 * (time.process_time() - start)

    milliseconds(names[middle])
    usual = [milliseconds(name) for name in names[middle - 10 : middle + 11]]
    print(f"pages of median size: {statistics.median(usual):.0f} ms, at worst {max(usual):.0f} ms")
    print(f"the slowest of all {len(names)} pages: {max(map(milliseconds, names)):.0f} ms")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites")
    options = parser.parse_args()
    checks = {"posts in the tree": readable, "first group": suggested, "one example": from_example}
    for held_out in (False,) if options.tuning_only else (False, True):
        pages = list(forum_pages(options.data, held_out))
        for label, check in checks.items():
            missed = [name for name, page, posts in pages if not check(page, posts)]
            print(f"{'held out' if held_out else 'tuning'}, {label}: {len(pages) - len(missed)} of {len(pages)}")
            if missed and not held_out:
                print("  missed:", *missed)
    report_times(options.data, suggest_groups)


if __name__ == "__main__":
    main()
