"""Export a million rows in each format, and show that memory does not grow with the number of rows.

Every run is a process of its own, so that its peak memory is its own. Needs the `resource` module (Unix).
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

from pagehound.export import FORMATS, Output, write_file
from pagehound.record import Layout, Record

LAYOUT = Layout(groups={"offers": ("id", "title", "price")})
ROWS_PER_PAGE = 20
ALLOWED_GROWTH_MB = 5


def records(rows):
    for first in range(0, rows, ROWS_PER_PAGE):
        offers = [
            {"id": number, "title": f'Lamp {number}, "Größe" M', "price": number / 100}
            for number in range(first, min(first + ROWS_PER_PAGE, rows))
        ]
        yield Record(f"https://shop.example/list?from={first}", 200, groups={"offers": offers})


def export(name, rows):
    """CPU seconds, peak memory in MB, and the file's size in MB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out")
        start = time.process_time()
        write_file(records(rows), LAYOUT, Output(name), path)
        spent = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return spent, peak / 1e6, path.stat().st_size / 1e6


def in_own_process(name, rows):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(export, (name, rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--format", action="append", choices=FORMATS, help="default: all")
    options = parser.parse_args()
    few, many = options.rows // 10, options.rows
    print(f"{'format':12}{'CPU s':>8}{'file MB':>10}{f'peak MB at {few:,}':>24}{f'at {many:,}':>16}")
    grown = []
    for name in options.format or FORMATS:
        _, small, _ = in_own_process(name, few)
        spent, large, size = in_own_process(name, many)
        print(f"{name:12}{spent:8.1f}{size:10.1f}{small:24.1f}{large:16.1f}", flush=True)
        if large - small > ALLOWED_GROWTH_MB:
            grown.append(name)
    if grown:
        sys.exit(f"memory grew by more than {ALLOWED_GROWTH_MB} MB: {', '.join(grown)}")


if __name__ == "__main__":
    main()
