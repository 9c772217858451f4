import threading
import time
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from support.postgres import run_sql
from support.site import Reply
from support.workers import Meter, until

from pagehound.cluster.turns import Ask, answer
from pagehound.store.hosts import Host


def links(count):
    return "".join(f'<a href="/{number}">Page</a>' for number in range(count))


def test_all_workers_together_keep_to_the_limit(store, hound, fleet, site, watch_all):
    meter, shared = Meter(0.01), threading.Event()
    site["/"] = lambda request: shared.wait() and meter(request)
    workers, urls = fleet.start(3), []

    def add_until_shared():  # one worker may take all that is due at a time
        urls.extend([site.url()] * 300)
        watch_all(urls, per_host=3)
        until(lambda: sum(row.under_way for row in hound.load().workers) == len(urls))
        return sum(bool(row.under_way) for row in hound.load().workers) > 1

    try:
        until(add_until_shared)
    finally:
        shared.set()
    until(lambda: hound.load().backlog == 0)
    assert (meter.most, len(meter.starts)) == (3, len(urls))
    assert sum(bool(worker.results) for worker in workers) > 1
    tables = ("pgqueuer", "pgqueuer_log", "pgqueuer_statistics", "seats")
    until(lambda: not any(run_sql(store, f"SELECT 1 FROM {table}") for table in tables))


def test_crawl_delay_and_retry_after_hold_for_all_workers(hound, fleet, site, cli):
    meter, refused = Meter(0), []

    def page(request):
        if len(meter.starts) == 10 and not refused:
            refused.append(time.monotonic())
            return Reply("Slow down", 429, {"Retry-After": "3"})
        return meter(request)

    site["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 0.3", content_type="text/plain")
    site["/"] = links(32)
    site.pages |= {f"/{number}": page for number in range(32)}
    fleet.start(3)
    cli("crawl", site.url(), "--name", "slow", "--hand-over")
    until(lambda: hound.crawls.status("slow").checks is not None)
    assert len(meter.starts) == 32
    assert meter.starts[10] - refused[0] >= 3
    # One request may be held up on its way, which shortens the gap to the next, so five gaps are taken together.
    assert min(late - early for early, late in pairwise(meter.starts[::5])) > 4 * 0.3


@given(st.integers(1, 5), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5), st.integers(0, 5)), max_size=40))
def test_no_order_of_asking_passes_the_limit(limit, moves):
    host, seats, running = Host("h"), {}, [0, 0, 0]
    for now, (worker, ended, waiting) in enumerate(moves, 1):
        running[worker] = max(running[worker] - ended, 0)
        given = answer(Ask(worker, running[worker], waiting, limit, 0), host, list(seats.values()), now / 5)
        host, seats[worker], running[worker] = given.host, given.seat, max(running[worker], given.allowed)
        assert sum(running) <= limit


def test_a_worker_that_waits_gets_the_next_seat():
    holder = answer(Ask(1, 0, 9, 1, 0), Host("h"), [], 1).seat
    waiter = answer(Ask(2, 0, 9, 1, 0), Host("h"), [holder], 1).seat
    again = answer(Ask(1, 0, 8, 1, 0), Host("h"), [holder, waiter], 2)
    assert (again.allowed, answer(Ask(2, 0, 9, 1, 0), Host("h"), [again.seat, waiter], 2.1).allowed) == (0, 1)
