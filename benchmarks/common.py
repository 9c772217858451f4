"""What the benchmark scripts share: the data folder and a way to time."""

import argparse
import os
import statistics
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def arguments(description):
    """A parser that already takes --data, the folder of real pages and public suites."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=os.environ.get("PAGEHOUND_DATA", ROOT.parent / "shared" / "data"))
    return parser


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, runs=5):
    return statistics.median(seconds(work) for _ in range(runs))


def content_type(body):
    """The saved pages have no headers, and some were re-encoded: valid UTF-8 is served as such."""
    try:
        body.decode()
    except UnicodeDecodeError:
        return "text/html"
    return "text/html; charset=utf-8"
