"""kill -9 `pagehound check` at random moments: each change must be stored and saved once, and alerted."""

import sys
import tempfile
from pathlib import Path

from common import ROOT, arguments

sys.path.insert(0, str(ROOT / "tests"))
from support.killing import kill_and_audit


def main():
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = kill_and_audit(Path(folder), given.kills, given.pages, given.seed)
    print(", ".join(f"{number:,} {name}" for name, number in counts.items()), "- nothing lost or doubled")


if __name__ == "__main__":
    main()
