import signal
import threading
import time
from collections import Counter

import pytest
from support.postgres import Postgres, run_sql
from support.workers import LEASE, until

import pagehound
from pagehound import StoreError
from pagehound.store import tables, watches
from pagehound.store.database import Database

WATCHES = 600


@pytest.fixture(scope="module")
def postgres():
    """One of its own, since it gets crashed."""
    with Postgres() as server:
        yield server


def test_nothing_is_lost_or_doubled_by_a_kill_a_freeze_and_a_restart(
    postgres, store, hound, fleet, site, hook, watch_all
):
    price, gate = ["10"], threading.Semaphore(WATCHES)

    def page(request):
        if not gate.acquire(timeout=0.5):  # it crawls along until the test lets it go
            time.sleep(0.5)
        return f"<p>Price {price[0]}"

    site["/"] = page
    watch_all([site.url()] * WATCHES, notify=[hook.url], per_host=12)
    workers = fleet.start(3)
    until(lambda: hound.load().backlog == 0)

    price[0] = "20"
    run_sql(store, "UPDATE watches SET due_at = 0")
    until(lambda: hook.alerts)
    killed = fleet.busiest(workers)
    killed.kill()
    frozen = fleet.busiest([worker for worker in workers if worker is not killed])
    frozen.signal(signal.SIGSTOP)
    until(lambda: len(hound.load().workers) == 1)
    delivered = len(hook.alerts)
    until(lambda: len(hook.alerts) > delivered + 10)
    frozen.signal(signal.SIGCONT)
    until(lambda: len(hound.load().workers) == 2)
    assert hound.load().backlog > 0
    postgres.crash()
    until(lambda: all("trying again" in worker.notes for worker in workers if worker is not killed))
    postgres.start()
    gate.release(10 * WATCHES)

    until(lambda: hound.load().backlog == 0 and not hound.waiting())
    assert run_sql(store, "SELECT outcome, count(*), count(DISTINCT watch_id) FROM changes GROUP BY 1 ORDER BY 1") == [
        ("changed", WATCHES, WATCHES),
        ("first", WATCHES, WATCHES),
    ]
    told = Counter(alert["watch"] for alert in hook.alerts)
    assert told.keys() == {str(number) for number in range(WATCHES)}
    assert told.total() <= WATCHES + 3  # each failure may repeat the one alert that was on its way
    for worker in workers:
        if worker is not killed:
            worker.stop()
    assert hound.load().workers == []


def test_a_late_result_does_not_count(hound, fleet, site, hook):
    asked, answer = threading.Event(), threading.Event()
    site["/"] = "<p>10"
    hound.add(site.url(), name="a", notify=[hook.url], every="2s")
    hound.check()
    site["/"] = lambda request: asked.set() or (answer.wait(60) and "<p>20")
    (frozen,) = fleet.start(1)
    asked.wait(60)
    frozen.process.send_signal(signal.SIGSTOP)  # the process that fetches goes on
    answer.set()
    fleet.start(1)
    until(lambda: hook.alerts)
    fleet.workers[1].stop()
    frozen.process.send_signal(signal.SIGCONT)
    until(lambda: frozen.results)
    assert {result["outcome"] for result in frozen.results} == {"unchanged"}
    assert (len(hook.alerts), len(list(hound.history("a")))) == (1, 2)


def test_a_write_that_froze_loses_its_locks(store, hound):
    hound.add("http://127.0.0.1/", name="a")
    frozen = Database(store, lease=1)
    with pagehound.Hound(store, lease=1) as other, other.database.claimant(tables.watches):
        claimant = frozen.presence.enter()
        with pytest.raises(StoreError), frozen.presence._mutex, frozen.write() as connection:  # no renewals
            watches.claim_due(connection, claimant, 2e10, 1)
            other.pause("a")
    frozen.close()
    assert run_sql(store, "SELECT paused, claimed_by FROM watches") == [(True, None)]


def test_a_page_that_keeps_killing_workers_is_set_aside(store, hound, fleet, site, hook):
    site["/good"] = "<p>Fine"
    site["/bad"] = lambda request: fleet.workers[-1].kill()
    hound.add(site.url("/bad"), name="bad", notify=[hook.url], every="1000d")
    hound.add(site.url("/good"), name="good", notify=[hook.url], every="1000d")
    run_sql(store, "INSERT INTO suspects SELECT id, 4, NULL FROM watches")
    until(
        lambda: (
            time.time() - run_sql(store, "SELECT extract(epoch FROM pg_postmaster_start_time())::float")[0][0] > LEASE
        )
    )
    for _ in range(3):
        (worker,) = fleet.start(1)
        until(lambda worker=worker: worker.process.poll() is not None or hook.alerts)
    until(lambda: hound.status("good").health == "ok")
    assert [(alert["watch"], alert["error"]["kind"]) for alert in hook.alerts] == [("bad", "crash")]
    assert (hound.status("bad").paused, hound.status("good").paused) == (True, False)
    assert [seen.path for seen in site.seen].count("/bad") == 2
