"""The standard cases of Google's robots.txt suite, each as a crawl of a loopback site."""

import json
import sys
import tempfile
from pathlib import Path

from common import ROOT, arguments

import pagehound
from pagehound.pipeline.pool import Pool

sys.path.insert(0, str(ROOT / "tests"))
from support.site import Reply, Site


def is_fetched(hound, pool, case):
    """Whether the server is asked for the case's URL. None if the case has no URL."""
    if not case["url"]:
        return None
    with Site() as site:
        site["/robots.txt"] = Reply(case["robotstxt_latin1"].encode("latin-1"), content_type="text/plain")
        url = site.url("/" + case["url"].split("/", 3)[3])
        hound.crawls.start(url, depth=0, headers={"User-Agent": case["useragent"]}, pool=pool).wait()
        return len(site.seen) > 1


def main():
    path = arguments(__doc__).parse_args().data / "suites" / "robots" / "cases.json"
    cases = [case for case in json.loads(path.read_text(encoding="utf-8")) if not case["google_specific"]]
    with tempfile.TemporaryDirectory() as folder, pagehound.open(Path(folder, "store.db")) as hound, Pool(1) as pool:
        failed = [case for case in cases if is_fetched(hound, pool, case) != case["allowed"]]
    for case in failed:
        print(f"{case['file']}: {case['url']!r} should be {'allowed' if case['allowed'] else 'refused'}")
    print(f"{len(cases) - len(failed)} of {len(cases)} cases pass")


if __name__ == "__main__":
    main()
