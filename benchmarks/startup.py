"""Start-up against `urlwatch --version`, and what a store of 100,000 watches costs to fill and to leave idle."""

import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import peers
from common import arguments, seconds
from monitors import Pagehound

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
IDLE_SECONDS = 30


def jobs(count):
    rules = {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}}
    return {f"w{number}": {"url": f"http://127.0.0.1:9/{number}", "template": rules} for number in range(count)}


def start_up(data, folder):
    pages = sorted((data / "pages").iterdir(), key=lambda path: path.stat().st_size)
    ours, page = Pagehound(folder, jobs(20)).command, pages[len(pages) // 2]
    commands = {
        "urlwatch --version": [peers.peer("urlwatch") / "urlwatch", "--version"],
        "pagehound --help": [*ours, "--help"],
        "pagehound extract page.html --css t h1": [*ours, "extract", page, "--css", "t", "h1"],
        "pagehound list": [*ours, "list"],
    }
    times = {name: [] for name in commands}
    for _ in range(21):
        for name, command in commands.items():
            times[name].append(seconds(lambda command=command: subprocess.run(command, check=True, **QUIET)))
    for name, runs in times.items():
        print(f"{statistics.median(runs) * 1000:5.0f} ms  {name}")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def many_watches(folder, count):
    hound = Pagehound(folder, jobs(count))
    print(f"apply of {count:,} watches: {hound.applied.seconds:.1f} s, {hound.applied.peak_bytes / 1e6:.0f} MB")
    with closing(sqlite3.connect(folder / "store.db")) as connection, connection:
        connection.execute("UPDATE watches SET due_at = ? + id", (time.time() + 3600,))
    with subprocess.Popen([*hound.command, "serve", "--port", "0"], **QUIET) as server:
        time.sleep(5)
        before = cpu_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        share, memory = (cpu_seconds(server.pid) - before) / IDLE_SECONDS, peers.resident_bytes(server.pid)
        server.terminate()
    print(f"idle serve: {share:.2%} of a core, {memory / 1e6:.0f} MB")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--watches", type=int, default=100_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        start_up(given.data, Path(small))
        many_watches(Path(large), given.watches)


if __name__ == "__main__":
    main()
