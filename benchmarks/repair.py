"""How often a repair finds an element again after a redesign, and proposes nothing for a deleted one."""

import json
import statistics
import time
from collections import Counter

from common import arguments, content_type
from split import is_held_out, site_of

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


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave out the held-out sites, and list the misses")
    options = parser.parse_args()
    cases = json.loads((options.data / "redesigns.json").read_text(encoding="utf-8"))
    for held_out in (False,) if options.tuning_only else (False, True):
        part = [case for case in cases if is_held_out(site_of(case["site"])) == held_out]
        report("Held-out sites" if held_out else "Tuning sites", part, options.data / "redesigns", options.tuning_only)


if __name__ == "__main__":
    main()
