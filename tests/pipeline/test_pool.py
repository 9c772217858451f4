import os
import threading
import time

from support import jobs
from support.runaway import RUNAWAY_PAGE, RUNAWAY_XPATH
from support.site import Reply

import pagehound
from pagehound import Page, PageError
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool

TITLE = {"fields": {"t": {"css": "h1", "limit": 1}}}


def outcomes(records):
    return [record.error.kind if record.error else record.fields["t"] for record in records]


def test_a_crash_costs_one_job():
    work = [(number, Job(jobs.crash if number == 5 else jobs.double, (number,))) for number in range(40)]
    with Pool(2) as pool:
        results = dict(pool.map(work))
    assert results.pop(5).kind == "crash"
    assert results == {number: 2 * number for number in range(40) if number != 5}


def test_a_result_that_cannot_be_sent_costs_one_job():
    work = [(number, Job(jobs.unsendable if number == 2 else jobs.double, (number,))) for number in range(5)]
    with Pool(1) as pool:
        results = dict(pool.map(work))
    assert results.pop(2).kind == "bug"
    assert results == {0: 0, 1: 2, 3: 6, 4: 8}


def test_only_background_workers_give_way():
    for background in (False, True):
        with Pool(1, background=background) as pool:
            ((_, niceness),) = pool.map([(0, Job(jobs.niceness))])
        assert (niceness > os.nice(0)) is background


def test_a_bug_is_not_filed_as_a_bad_page(capfd):
    with Pool(1) as pool:
        ((_, result),) = pool.map([(0, Job(jobs.double, (None,)))])
    assert isinstance(result, PageError)
    assert result.kind == "bug"
    assert "TypeError" in capfd.readouterr().err


def test_work_runs_in_several_processes():
    with Pool(2) as pool:
        ids = {result for _, result in pool.map((0, Job(jobs.process_id)) for _ in range(40))}
    assert len(ids - {os.getpid()}) == 2


def test_a_runaway_xpath_costs_one_page():
    rules = {"fields": {"t": {"xpath": f"count({RUNAWAY_XPATH})", "limit": 1}}}
    pages = [Page("<p>-1"), Page(RUNAWAY_PAGE), Page("<p>-1<p>-1")]
    records = list(pagehound.extract(pages, rules | {"rule_timeout": 0.3}, workers=1))
    assert outcomes(records) == [1, "rule_timeout", 2]
    assert "`t`" in records[1].error.message


def test_each_failure_is_its_own_pages_error(site):
    site["/ok"] = "<h1>fine</h1>"
    site["/moved"] = Reply("", 302, {"Location": "/ok"})
    site["/big"] = "x" * 5000
    site["/hangs"] = lambda request: site.stopping.wait() and None
    urls = [site.url(path) for path in ("/gone", "/big", "/hangs", "/moved", "/ok")] + ["ftp://127.0.0.1/", "no.html"]
    records = list(pagehound.extract(urls, TITLE, max_bytes=1000, timeout=2))
    assert outcomes(records) == ["http", "too_large", "timeout", "fine", "fine", "url", "file"]
    assert [record.url for record in records] == urls
    assert records[0].status == 404
    assert records[3].to_dict()["final_url"] == site.url("/ok")


def test_the_per_host_limit_holds_across_workers(site):
    lock, load = threading.Lock(), [0, 0]

    def slow(request):
        with lock:
            load[0] += 1
            load[1] = max(load)
        time.sleep(0.03)
        with lock:
            load[0] -= 1
        return "<h1>x</h1>"

    site["/"] = slow
    assert outcomes(pagehound.extract([site.url()] * 40, TITLE, workers=2)) == ["x"] * 40
    assert 1 < load[1] <= 4


def test_a_long_retry_after_spares_the_host_its_other_pages(site):
    site["/"] = Reply("", 429, {"Retry-After": "3600"})
    records = list(pagehound.extract([site.url()] * 5, TITLE, per_host=1))
    assert outcomes(records) == ["http"] * 5
    assert len(site.seen) == 1
