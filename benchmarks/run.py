"""Run benchmarks one after another: those named, or all. The peers are installed on first use.

python benchmarks/run.py [NAME...] [--data FOLDER]
"""

import os
import subprocess
import sys
from pathlib import Path

from common import arguments

BENCHMARKS = {
    "crawl": ["crawl.py docs", "crawl.py large --pages 500", "crawl.py large"],
    "watches": ["watches.py", "watches.py --https --watches 2000 --changedetection 200 --runs 1"],
    "rules": ["rules.py", "patterns.py", "difference.py"],
    "startup": ["startup.py"],
    "render": ["render.py"],
    "features": ["features.py", "export.py"],
    "scale": ["crawl.py scale"],
    "web": ["web.py", "picks.py"],
    "cluster": ["cluster.py"],
    "endurance": ["kills.py", "soak.py"],
    "suites": [
        *("browser_answers.py", "encodings.py", "versions.py", "feeds_and_pdfs.py", "robots.py", "sitemaps.py"),
        *("importers.py", "importers_peers.py"),
    ],
    "suggest": ["auto_fields.py", "groups.py", "examples.py", "next_page.py", "repair.py"],
}


def main():
    parser = arguments(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    given = parser.parse_args()
    if unknown := set(given.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {unknown.pop()!r}; choose from {', '.join(BENCHMARKS)}")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # for uv
    environment = os.environ | {"PATH": path, "PAGEHOUND_DATA": str(given.data)}
    failed = []
    for line in (line for name in given.names or BENCHMARKS for line in BENCHMARKS[name]):
        print(f"\n## {line}", flush=True)
        script, *words = line.split()
        if subprocess.call([sys.executable, Path(__file__).with_name(script), *words], env=environment):
            failed.append(line)
    return f"failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
