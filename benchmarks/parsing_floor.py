"""What it costs only to unpack and parse a crawl's stored pages: no start-up, no rule, nothing written."""

import os
import sqlite3
import time
from compression import zstd
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial

import turbohtml

CORES = os.process_cpu_count()


def parse_share(store, share):
    """How many pages this core took, and in how many seconds."""
    query = "SELECT data FROM crawl_bodies WHERE page % ? = ?"
    with closing(sqlite3.connect(store)) as database:
        bodies = database.execute(query, (CORES, share)).fetchall()
    start = time.perf_counter()
    for (body,) in bodies:
        turbohtml.parse(zstd.decompress(body), encoding="utf-8", positions=False, scripting=True)
    return len(bodies), time.perf_counter() - start


def parsing_rate(store):
    """Pages a second."""
    with ProcessPoolExecutor(CORES) as cores:
        return sum(pages / seconds for pages, seconds in cores.map(partial(parse_share, store), range(CORES)))
