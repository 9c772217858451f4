"""Which watches are checked when, and by whom."""

import json
import queue
import signal
import threading
import time
from contextlib import closing

from support.site import Site

import pagehound
from pagehound.watch.result import CheckResult
from pagehound.watch.rounds import CLAIM_SIZE


def names(results):
    return sorted(result.watch for result in results)


def test_due_takes_each_watch_once_after_downtime(site, hound, monkeypatch):
    site["/"] = "<p>x"
    hound.add(site.url(), name="hourly")
    hound.add(site.url(), name="yearly", every="1y")
    assert names(hound.check(due=True)) == ["hourly", "yearly"]
    assert hound.check(due=True) == []
    later = time.time() + 5 * 86400
    monkeypatch.setattr("time.time", lambda: later)
    assert [names(hound.check(due=True)) for _ in range(2)] == [["hourly"], []]


def test_cron_every_five_minutes_never_skips_a_five_minute_watch(site, hound, monkeypatch):
    site["/"] = "<p>x"
    hound.add(site.url(), every="5m")
    start = time.time()
    for run, lateness in enumerate([3, 0, 5, 1, 4, 0]):
        monkeypatch.setattr("time.time", lambda now=start + 300 * run + lateness: now)
        assert len(hound.check(due=True)) == 1


def test_a_clock_that_is_set_back_stalls_nothing(site, hound, monkeypatch):
    site["/"] = "<p>x"
    hound.add(site.url())
    with monkeypatch.context() as future:
        future.setattr("time.time", lambda: 4e9)
        hound.check()
    assert len(hound.check(due=True)) == 1


def test_outside_its_active_hours_a_watch_is_not_due(site, hound, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 20_000 * 86400 + 3600)
    name = hound.add(site.url(), timezone="UTC", active="09:00-17:00")
    assert hound.check(due=True) == []
    assert hound.status(name).due_at.hour == 9


def test_two_checks_never_take_one_watch_at_once(site, hound):
    arrived, release = threading.Event(), threading.Event()
    site["/"] = lambda request: (arrived.set(), release.wait(), "<p>x")[-1]
    hound.add(site.url())
    first = threading.Thread(target=hound.check)
    first.start()
    arrived.wait()
    with pagehound.open() as other:
        second = other.round()
        assert list(second) == []
    release.set()
    first.join()
    assert "another process" in second.notes[0]
    assert len(site.seen) == 1


def test_an_edit_during_a_check_makes_it_run_again(site, hound):
    def page(request):
        if len(site.seen) == 1:
            hound.edit("a", template={"fields": {"t": "h2"}})
        return "<h1>One</h1><h2>Two</h2>"

    site["/"] = page
    hound.add(site.url(), {"fields": {"t": "h1"}}, name="a")
    assert [result.message for result in hound.check()] == ["t: Two"]


def test_the_scheduler_checks_and_alerts_by_itself(site, hound, hook):
    site["/"] = lambda request: f"<p>visit {len(site.seen)}"
    results = queue.SimpleQueue[CheckResult]()
    scheduler = hound.scheduler(results.put, print)
    thread = threading.Thread(target=scheduler.run)
    thread.start()
    arrived = threading.Event()
    hook.accepts = lambda alert: arrived.set() or True
    try:
        hound.add(site.url(), every="1s", notify=hook.url)
        assert [results.get(timeout=60).outcome for _ in range(2)] == ["first", "changed"]
        assert arrived.wait(60)
    finally:
        scheduler.stop()
        thread.join()


def test_serve_stops_cleanly(site, hound, cli):
    site["/"] = "<p>x"
    hound.add(site.url(), name="a")
    with cli.start("serve", "--port", "0") as server:
        assert b'"first"' in server.stdout.readline()
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0


def test_many_watches_of_a_stuck_host_do_not_hold_up_a_later_one(site, hound, tmp_path):
    released = threading.Event()
    site["/"] = lambda request: released.wait(60) and "<p>x"
    with Site() as other:
        other["/"] = "<p>y"
        watches = [{"name": str(number), "url": site.url()} for number in range(2 * CLAIM_SIZE + 1)]
        (tmp_path / "watches.json").write_text(json.dumps([*watches, {"name": "last", "url": other.url()}]))
        hound.apply(tmp_path / "watches.json")
        with closing(iter(hound.round())) as results:
            first = next(results)
            released.set()
    assert first.watch == "last"
