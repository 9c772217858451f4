import signal
import threading
import time
from contextlib import closing

import pytest
from support.postgres import Postgres, run_sql
from support.workers import LEASE, until

import pagehound
from pagehound import StoreError
from pagehound.pipeline.pool import Pool
from pagehound.store import tables, watches, workers
from pagehound.store.database import Database
from pagehound.watch.checker import Checker
from pagehound.watch.library import Library

WATCHES = 100


@pytest.fixture(scope="module")
def postgres():
    """One of its own, since it gets crashed."""
    with Postgres() as server:
        yield server


def test_nothing_is_lost_or_doubled_by_a_kill_a_freeze_and_a_restart(
    postgres, store, hound, fleet, site, hook, watch_all
):
    answered = [threading.Event() for _ in range(4)]
    site.pages |= {f"/{number}": "<p>Price 10" for number in range(WATCHES)}
    watch_all([site.url(f"/{number}") for number in range(WATCHES)], notify=[hook.url], per_host=WATCHES, timeout=600)
    hound.check()
    for number in range(WATCHES):
        site[f"/{number}"] = lambda request, turn=answered[number % 4]: turn.wait(600) and "<p>Price 20"
    workers = fleet.start(3)
    run_sql(store, "UPDATE watches SET due_at = 0")

    answered[0].set()
    until(lambda: hook.alerts)
    killed = fleet.busiest(workers)
    killed.kill()
    frozen = fleet.busiest([worker for worker in workers if worker is not killed])
    frozen.signal(signal.SIGSTOP)
    answered[1].set()
    until(lambda: not fleet.row(frozen) and len({alert["id"] for alert in hook.alerts}) > WATCHES // 4)
    frozen.signal(signal.SIGCONT)
    until(lambda: fleet.row(frozen))
    backlog = hound.load().backlog
    answered[2].set()
    until(lambda: hound.load().backlog < backlog)
    postgres.crash()
    until(lambda: all("trying again" in worker.notes for worker in workers if worker is not killed))
    postgres.start()
    answered[3].set()

    until(lambda: hound.load().backlog == 0 and not hound.waiting())
    assert run_sql(store, "SELECT outcome, count(*), count(DISTINCT watch_id) FROM changes GROUP BY 1 ORDER BY 1") == [
        ("changed", WATCHES, WATCHES),
        ("first", WATCHES, WATCHES),
    ]
    told = {alert["id"]: int(alert["watch"]) for alert in hook.alerts}  # one that was on its way may come twice
    assert sorted(told.values()) == list(range(WATCHES))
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


def test_a_worker_that_wakes_leaves_its_alerts_to_the_one_that_took_over(store, hound, fleet, site, watch_all):
    arrived, answer = [], threading.Event()
    site["/"], site["/hook"] = "<p>10", lambda request: arrived.append(request.body) or (answer.wait(600) and "Thanks")
    watch_all([site.url()] * 30, notify=[site.url("/hook")])
    hound.check()
    site["/"] = "<p>20"
    list(hound.round())
    (frozen,) = fleet.start(1)
    until(lambda: arrived)
    frozen.signal(signal.SIGSTOP)
    fleet.start(1)
    until(lambda: len(arrived) == 2)
    frozen.signal(signal.SIGCONT)
    until(lambda: "lost its lease" in frozen.notes)
    answer.set()
    until(lambda: not hound.waiting())
    assert (len(set(arrived)), len(arrived)) == (30, 31)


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
    until(lambda: run_sql(store, f"SELECT 1 WHERE now() > pg_postmaster_start_time() + interval '{LEASE} s'"))
    for _ in range(3):
        (worker,) = fleet.start(1)
        until(lambda worker=worker: worker.process.poll() is not None or hook.alerts)
    until(lambda: hound.status("good").health == "ok")
    assert [(alert["watch"], alert["error"]["kind"]) for alert in hook.alerts] == [("bad", "crash")]
    assert (hound.status("bad").paused, hound.status("good").paused) == (True, False)
    assert [seen.path for seen in site.seen].count("/bad") == 2


@pytest.mark.parametrize("together", [True, False])
def test_a_watch_that_comes_back_to_the_worker_that_lost_it_is_written_once(store, hound, site, together):
    site["/"] = "<p>10"
    hound.add(site.url(), name="a")
    with closing(Database(store)) as database, Pool(1) as pool, database.claimant(tables.watches) as me:
        with database.read() as connection:
            checker = Checker(database, pool, me, Library(connection), {})

        def claim():
            with database.write() as connection:
                workers.revoke(connection, me)
                return watches.claim_due(connection, me, time.time(), 1)

        def finish():
            while len(pool):
                pool.pump()

        checker.start(claim(), scheduled=True)
        finish()
        checker.start(claim(), scheduled=True)
        if not together:
            assert checker.write() == []
            with database.read() as connection:
                assert watches.by_names(connection, ["a"])["a"].claimed_by == me
        finish()
        assert [result.outcome for result in checker.write()] == ["first"]
    assert len(list(hound.history("a"))) == 1
