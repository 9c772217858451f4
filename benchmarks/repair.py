"""How often a repair finds an element again after a redesign, and proposes nothing for a deleted one."""

import copy
import json
import re
import statistics
import time
import zlib
from collections import Counter

from common import arguments, content_type
from split import is_held_out, page_sites, site_of

from pagehound.page import Page
from pagehound.rules.template import Template
from pagehound.suggest.repair import propose


def load(path):
    body = path.read_bytes()
    return Page(body, content_type=content_type(body))


def judge(case, folder):
    """`right`, `wrong` or `none`, the selector, and the CPU seconds, parsing included."""
    old, new = load(folder / case["old_file"]), load(folder / case["new_file"])
    template = Template.from_dict({"fields": {"it": {"xpath": case["old_xpath"], "limit": 1}}})
    start = time.process_time()
    repair = propose(template, "it", old, new)
    spent = time.process_time() - start
    if repair is None:
        return "none", None, spent
    labelled = new.tree().xpath_one(case["new_xpath"]) if case["new_xpath"] else None
    return "right" if new.tree().select_one(repair.css) == labelled else "wrong", repair.css, spent


def report(title, cases, folder, misses):
    survived, deleted, times = Counter(), Counter(), []
    for case in cases:
        outcome, css, spent = judge(case, folder)
        (survived if case["new_xpath"] else deleted)[outcome] += 1
        times.append(spent)
        if misses and outcome != ("right" if case["new_xpath"] else "none"):
            print(f"  {case['site']} {case['old_xpath']} -> {case['new_xpath']}: {css}")
    print(f"{title}:")
    print(
        f"  survived: {survived['right']} of {survived.total()} right ({survived['right'] / survived.total():.0%}),"
        f" {survived['wrong']} another element, {survived['none']} no proposal"
    )
    print(
        f"  deleted: no proposal for {deleted['none']} of {deleted.total()} ({deleted['none'] / deleted.total():.0%})"
    )
    print(f"  CPU: median {statistics.median(times) * 1000:.0f} ms, most {max(times) * 1000:.0f} ms")


def restyled(page, target, delete):
    """The page with all classes and ids new, and with the target's digits changed or the target deleted."""
    tree = copy.deepcopy(page.tree())
    element = tree.xpath_one(target.xpath_path())
    for one in tree.select("[class], [id]"):
        for key in ("class", "id"):
            if names := (one.attr(key) or "").split():
                one.attrs[key] = " ".join(f"css-{zlib.crc32(name.encode()):x}" for name in names)
    if delete:
        element.decompose()
    else:
        element.text = element.text.translate(str.maketrans("0123456789", "3456789012"))
        element.attrs["style"] = "--target"
    return Page(tree.html, content_type="text/html")


def simulate(data, held_out):
    """The labels of the real redesigns are noisy, and hold few figures. Here the answer is known."""
    right, quiet, total = 0, 0, 0
    for name, site in page_sites(data).items():
        if not name.startswith("product") or is_held_out(site) != held_out:
            continue
        old = Page(load(data / "pages" / name).tree().html, content_type="text/html")
        prices = old.tree().select("body [class*=price i]:not(:has(*))")
        if target := next((price for price in prices if re.search(r"\d", price.text)), None):
            template = Template.from_dict({"fields": {"it": {"xpath": target.xpath_path(), "limit": 1}}})
            new = restyled(old, target, delete=False)
            repair = propose(template, "it", old, new)
            right += bool(repair) and new.tree().select_one(repair.css).attr("style") == "--target"
            quiet += propose(template, "it", old, restyled(old, target, delete=True)) is None
            total += 1
    print(f"  simulated: {right} of {total} prices right, and no proposal for {quiet} once deleted")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites, and list the misses")
    options = parser.parse_args()
    cases = json.loads((options.data / "redesigns.json").read_text(encoding="utf-8"))
    for held_out in (False,) if options.tuning_only else (False, True):
        part = [case for case in cases if is_held_out(site_of(case["site"])) == held_out]
        title = "Held-out sites" if held_out else "Tuning sites"
        report(title, part, options.data / "redesigns", options.tuning_only)
        simulate(options.data, held_out)


if __name__ == "__main__":
    main()
