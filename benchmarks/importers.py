"""Import each public watch list twice, and account for every entry. The URLs are live, so none is checked."""

import json
import re
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import openpyxl
import yaml
from common import arguments

from pagehound.hound import Hound


def entries_in(path):
    """Counted without the importers."""
    if path.is_dir():
        return len(json.loads((path / "url-watches.json").read_bytes())["watching"])
    if path.suffix == ".zip":
        return sum(name.endswith("/watch.json") for name in zipfile.ZipFile(path).namelist())
    if path.suffix == ".xlsx":
        return sum(any(row) for row in openpyxl.load_workbook(path).active.values) - 1
    if path.suffix == ".yaml":
        return sum(job is not None for job in yaml.safe_load_all(path.read_bytes()))
    sign = {".txt": rb"(?m)^[^#\s]", ".htm": rb"(?i)<a\s", ".opml": rb"xmlUrl="}[path.suffix]
    return len(re.findall(sign, path.read_bytes()))


def measure(path, reasons):
    with tempfile.TemporaryDirectory() as folder, Hound(Path(folder) / "store.db") as hound:
        report = hound.import_file(path)
        (dump := Path(folder) / "watches.json").write_text(json.dumps(hound.dump()))
        with Hound(Path(folder) / "copy.db") as copy:
            valid = len(copy.apply(dump).created)
        versions = sum(len(list(hound.history(watch.name))) for watch in hound.watches())
        again = hound.import_file(path).count("created")
    reasons.update(omission.why for entry in report.watches for omission in entry.omissions)
    counts = Counter(entry.outcome for entry in report.watches)
    partly = sum(bool(entry.omissions) for entry in report.watches if entry.outcome == "created")
    counts.update(entries=entries_in(path), partly=partly, versions=versions, again=again)
    explained = all(entry.omissions for entry in report.watches if entry.outcome == "skipped")
    return counts, explained and not again and valid == counts["created"] and len(report.watches) == counts["entries"]


def main():
    suites = arguments(__doc__).parse_args().data / "suites"
    columns = ("entries", "created", "partly", "present", "skipped", "versions", "again")
    total, reasons, faults = Counter(), Counter(), 0
    print(f"{'':50}", *(f"{column:>8}" for column in columns))
    for suite in ("urlwatch", "changedetection", "bookmarks", "opml"):
        for path in sorted((suites / suite).iterdir()):
            counts, sound = measure(path, reasons)
            total, faults = total + counts, faults + (not sound)
            print(f"{suite + '/' + path.name:50}", *(f"{counts[name]:8}" for name in columns), "" if sound else "FAULT")
    print(f"{'all':50}", *(f"{total[column]:8}" for column in columns), end="\n\n")
    for why, count in reasons.most_common():
        print(f"{count:4}  {why}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
