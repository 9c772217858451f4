"""One worker on a private PostgreSQL: its speed against a local `check`, and its costs in a large store (Linux).

python benchmarks/cluster.py
python benchmarks/cluster.py --watches 500 --stored 50000 --runs 1
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import peers
from common import ROOT, arguments
from monitors import Pagehound
from servers import nginx
from watches import DIRECTIVES, Pages, slow_https

import pagehound
from pagehound.cluster import checks
from pagehound.store import tables
from pagehound.store.queue import Queue

sys.path.insert(0, str(ROOT / "tests"))
from support.postgres import Postgres, run_sql
from support.workers import until

SMALL_STORE = 10_000
PICKED = 1000
PER_SECOND = 1_000_000 / 3600
NEVER = 4e9
ROWS_READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'watches'"


class Cluster:
    """A store whose watches fall due only when they are told to."""

    def __init__(self, server, url, hound, folder):
        self.hound, self._url, self._folder = hound, url, folder
        self._server = int((server.home / "data" / "postmaster.pid").read_text().split()[0])
        self._command = [*peers.pagehound(), "--store", url, "worker", "-vf", "jsonl"]

    def value(self, query):
        return run_sql(self._url, query)[0][0]

    def size(self, *names):
        return sum(self.value(f"SELECT pg_total_relation_size('{name}')") for name in names)

    def watch(self, urls):
        """These, in place of the ones before."""
        watches = [{"name": name, "url": url, "every": "1000d"} for name, url in urls.items()]
        (self._folder / "watches.json").write_text(json.dumps(watches))
        self.hound.apply(self._folder / "watches.json")
        self._count = len(watches)

    def fill(self, total):
        """With copies of a checked watch, which is quicker than `apply`."""
        rest = ", ".join(each.name for each in tables.watches.c if each.name not in ("id", "name", "due_at"))
        run_sql(
            self._url,
            f"INSERT INTO watches (name, due_at, {rest}) SELECT 'copy ' || n, {NEVER} + random() * 3600, {rest} "
            f"FROM watches, generate_series((SELECT count(*) + 1 FROM watches), {total}) n WHERE name = 'w1'",
        )
        run_sql(self._url, "VACUUM ANALYZE watches")
        run_sql(self._url, "CHECKPOINT")

    def fall_due(self, which, when="0"):
        run_sql(self._url, f"UPDATE watches SET due_at = {when} WHERE {which}")

    @contextmanager
    def worker(self):
        with (self._folder / "out").open("w") as out:
            process = subprocess.Popen(self._command, stdout=out, stderr=subprocess.DEVNULL)
        with process:
            try:
                yield process
            finally:
                process.terminate()

    def results(self, expected):
        """Wait for a result of each watch. Those named in `expected` must have changed, and no others."""
        with (self._folder / "out").open("rb") as out:
            text = bytearray()
            until(lambda: text.extend(out.read()) or text.count(b"\n") >= self._count, 600)
        found = [json.loads(line) for line in text.splitlines()]
        outcomes = Counter(each["outcome"] for each in found)
        changed = {each["watch"] for each in found if each["outcome"] == "changed"}
        if len({each["watch"] for each in found}) != len(found) or outcomes["failed"] or changed != expected:
            raise SystemExit(f"the worker's results are wrong: {dict(outcomes)}")

    def round(self, expected):
        """Its seconds, with the worker's start."""
        self.fall_due(f"id <= {self._count}")
        start = time.perf_counter()
        with self.worker():
            self.results(expected)
            return time.perf_counter() - start

    @contextmanager
    def counting(self, cpu, name):
        """Add up the CPU seconds of PostgreSQL and of the commands that end in the block."""
        before = sum(os.times()[2:4]) + cpu_seconds(self._server)
        yield
        cpu[name] += sum(os.times()[2:4]) + cpu_seconds(self._server) - before

    def costs(self, worker):
        """The CPU seconds of the worker and of PostgreSQL, and the bytes of its log, so far."""
        return (
            cpu_seconds(worker.pid),
            cpu_seconds(self._server),
            float(self.value("SELECT pg_current_wal_lsn() - '0/0'")),
        )


def cpu_seconds(pid):
    """Of a process and all that are or were below it."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        below = [child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, below))


def urls_of(pages, origins):
    return {name: f"{origin}/p/{path.name}" for (name, path), origin in zip(pages.paths.items(), cycle(origins))}


def compare(cluster, local, pages, runs):
    local.round()
    cluster.round(set())
    count, before = len(pages.paths), cluster.size("versions", "changes")
    ours, theirs, cpu = [], [], Counter()
    print(f"first version: {before / count:,.0f} bytes a watch")
    for _ in range(runs):
        changed = pages.rewrite(10)
        time.sleep(3)  # a page's date is trusted only once it is a little old
        with cluster.counting(cpu, "check"):
            done = local.round()
        if done.changed != changed:
            raise SystemExit("the results of `check` are wrong")
        theirs.append(done.seconds)
        with cluster.counting(cpu, "worker"):
            ours.append(cluster.round(changed))
    print(f"history: {(cluster.size('versions', 'changes') - before) / runs / len(changed):,.0f} bytes a change")
    check, worker = count / statistics.median(theirs), count / statistics.median(ours)
    print(f"{count:,} watches, new bytes, a tenth changed")
    print(f"  check on SQLite {check:,.0f} a second, one worker {worker:,.0f}: {worker / check:.2f}x (goal 0.5x)")
    print("  CPU for a check:", ", ".join(f"{name} {cpu[name] / runs / count * 1000:.1f} ms" for name in cpu))


def pick(cluster, stored):
    """From due to claimed by a worker, through the queue. The due watches lie all over the table."""
    cluster.fill(stored)
    database, times, step = cluster.hound.database, [], stored // PICKED
    queue = Queue(database.lease)
    for run in range(7):
        which = f"id = ANY (ARRAY(SELECT generate_series({run + 1}, {stored}, {step})))"
        cluster.fall_due(which)
        with database.claimant(tables.watches) as giver, database.claimant(tables.watches) as taker:
            start, claimed = time.perf_counter(), []
            with database.write("pick") as connection:
                rows = -connection.exec_driver_sql(ROWS_READ).scalar()
                due, _ = checks.queue_due(connection, queue, giver)
                rows += connection.exec_driver_sql(ROWS_READ).scalar()
            while len(claimed) < due:
                with database.write("pick") as connection:
                    rows -= connection.exec_driver_sql(ROWS_READ).scalar()
                    claimed += checks.take(connection, queue, taker, False)
                    rows += connection.exec_driver_sql(ROWS_READ).scalar()
            times.append(time.perf_counter() - start)
        cluster.fall_due(which, NEVER)
        if due != PICKED:
            raise SystemExit(f"{due} watches were picked, of {PICKED} that were due")
    print(f"picking {PICKED:,} of {stored:9,}: {statistics.median(times) * 1000:4.0f} ms, {rows:,} rows read")


def keep_up(cluster, pages):
    """Watches fall due one by one, at the pace of a million an hour."""
    changed, count = pages.rewrite(10), len(pages.paths)
    with cluster.worker() as worker:
        until(lambda: cluster.hound.load().workers)
        time.sleep(3)
        before, start = cluster.costs(worker), time.time()
        cluster.fall_due(f"id <= {count}", f"{start} + id / {PER_SECOND}")
        cluster.results(changed)
        late, memory = time.time() - start - count / PER_SECOND, peers.resident_bytes(worker.pid)
        own, server, log = ((new - old) / count for old, new in zip(before, cluster.costs(worker), strict=True))
    print(f"{PER_SECOND:.0f} checks a second over HTTPS, a tenth changed: the last came {late:.1f} s after it was due")
    print(
        f"  CPU for a check: {(own + server) * 1000:.1f} ms ({own * 1000:.1f} worker, {server * 1000:.1f} PostgreSQL)"
    )
    print(f"  {log:,.0f} bytes of write-ahead log for a check; the worker has {memory / 1e6:.0f} MB")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--watches", type=int, default=5000, help="how many are checked")
    parser.add_argument("--stored", type=int, default=1_000_000, help="the size of the large store")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    if not given.watches <= SMALL_STORE <= given.stored or given.stored % PICKED:
        parser.error(f"give at most {SMALL_STORE:,} --watches, and whole thousands from there up as --stored")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pages = Pages(given.data, folder / "site", given.watches)
        server = stack.enter_context(Postgres(durable=True))
        url = stack.enter_context(server.database())
        cluster = Cluster(server, url, stack.enter_context(pagehound.open(url)), folder)
        with nginx(folder / "site", 16, DIRECTIVES) as origins:
            cluster.watch(urls := urls_of(pages, origins))
            (home := folder / "local").mkdir()
            compare(cluster, Pagehound(home, {name: {"url": url} for name, url in urls.items()}), pages, given.runs)
        pick(cluster, SMALL_STORE)
        pick(cluster, given.stored)
        print(f"watches: {cluster.size('watches') / given.stored:,.0f} bytes each, with indexes")
        with slow_https(folder, folder / "site") as origins:
            cluster.watch(urls_of(pages, origins))
            cluster.round(set())
            keep_up(cluster, pages)


if __name__ == "__main__":
    main()
