"""Watch the saved series of real pages: is every change reported and nothing else, and how big is the store?"""

import json
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import turbohtml
from common import ROOT, arguments, content_type

import pagehound

sys.path.insert(0, str(ROOT / "tests"))
from support.site import Reply, Site


def region(series):
    remove = series.get("remove") or []
    return {"fields": {"region": ", ".join(series["select"])}, "remove": remove} if series.get("select") else None


def play(data, every_series, store, template_of):
    """Serve each series' versions in turn. Gives each watch's outcomes."""
    outcomes = {name: [] for name in every_series}
    with Site() as site, pagehound.open(store) as hound:
        for name, series in every_series.items():
            hound.add(site.url(f"/{name}"), template_of(series), name=name, proxy="none")
        for step in range(max(len(series["versions"]) for series in every_series.values())):
            names = [name for name, series in every_series.items() if step < len(series["versions"])]
            for name in names:
                body = (data / "versions" / name / every_series[name]["versions"][step]["file"]).read_bytes()
                site[f"/{name}"] = Reply(body, content_type=content_type(body))
            for result in hound.check(*names):
                outcomes[result.watch].append(result.outcome)
        pasts = [hound.past(name) for name in every_series]
        kept = [len(past.version(entry.page, entry.number).pages[0].body) for past in pasts for entry in past.entries]
    with closing(sqlite3.connect(store)) as connection:
        content = sum(
            connection.execute(f"SELECT sum(length(data)) FROM {t}").fetchone()[0] for t in ("versions", "changes")
        )
    size, raw = store.stat().st_size, sum(kept)
    print(f"  {len(kept)} versions kept, {raw:,} bytes raw; stored in {content:,} ({content / raw:.1%})")
    print(f"  the whole store file has {size:,} bytes ({size / raw:.1%})")
    return outcomes


def main():
    data = arguments(__doc__).parse_args().data
    every_series = json.loads((data / "versions.json").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        print("Watching each page's whole text:")
        play(data, every_series, Path(folder, "text.db"), lambda series: None)
        print("Watching each ota-* series' region, and the whole text of the others:")
        outcomes = play(data, every_series, Path(folder, "regions.db"), region)
    counts = Counter()
    for name, series in every_series.items():
        for step in range(1, len(series["versions"]) if name.startswith("ota-") else 0):
            label = "a change" if series["versions"][step]["selected_text_changed"] else "no change"
            if label == "a change" and characters(data, name, series, step) == characters(data, name, series, step - 1):
                label = "a change of markup or white space only"
            counts[label, outcomes[name][step]] += 1
    for (label, outcome), number in sorted(counts.items()):
        print(f"ota-*: {number} steps with {label} gave `{outcome}`")
    return any((label == "a change") != (outcome == "changed") for label, outcome in counts)


def characters(data, name, series, step):
    """The region's text without white space, found without Pagehound's own text layout."""
    tree = turbohtml.parse((data / "versions" / name / series["versions"][step]["file"]).read_bytes())
    regions = tree.remove("script, style").select(", ".join(series["select"]))
    return "".join("".join(element.text for element in regions).split())


if __name__ == "__main__":
    sys.exit(main())
