import os
import pickle
import signal
import threading
from functools import partial

import pytest
from support.postgres import run_sql
from support.site import Reply
from support.workers import until

from pagehound.cluster.parcels import unwrap, wrap
from pagehound.cluster.relay import Errands, Relay
from pagehound.crawler.robots import _text
from pagehound.errors import PageError
from pagehound.fetch.messages import Request
from pagehound.fetch.options import FetchOptions, Render
from pagehound.pipeline.job import Job
from pagehound.pipeline.pool import Pool
from pagehound.store.queue import Queue

PAGES = 80


def build(site):
    """Only the first quarter of its pages answer, until the event that this gives is set."""
    rest = threading.Event()

    def page(request):
        if (number := int(request.path[1:] or 0)) >= PAGES // 4:
            rest.wait(600)
        below = (each for each in range(8 * number + 1, 8 * number + 9) if each < PAGES)
        return f"<h1>Page {number}</h1>" + "".join(f'<a href="/{each}">On</a>' for each in below)

    site.pages |= {f"/{number or ''}": page for number in range(PAGES)}
    site["/sitemap.xml"] = Reply(f"<urlset><url><loc>{site.url('/7')}</loc></url></urlset>", content_type="text/xml")
    return rest


def leader(store, workers):
    """The claim on the crawl and a worker's own are held by the same session."""
    held = "SELECT pid, classid::bigint << 32 | objid::bigint AS claimant FROM pg_locks WHERE locktype = 'advisory'"
    names = run_sql(
        store,
        f"WITH held AS ({held}) SELECT workers.name FROM crawls JOIN held a ON a.claimant = claimed_by "
        "JOIN held b ON b.pid = a.pid JOIN workers ON workers.claimant = b.claimant",
    )
    return next((each for each in workers for (name,) in names if name.endswith(f":{each.process.pid}")), None)


def test_a_crawl_outlives_its_leaders(store, hound, fleet, site, cli):
    rest = build(site)
    workers = fleet.start(3)
    cli("crawl", site.url(), "--name", "big", "--css", "name", "h1", "--timeout", "600", "--hand-over")
    until(lambda: hound.crawls.status("big").pages > 1)
    until(lambda: leader(store, workers)).kill()
    frozen = until(lambda: leader(store, [each for each in workers if each.process.poll() is None]))
    frozen.signal(signal.SIGSTOP)
    until(lambda: leader(store, workers) not in (None, frozen))
    frozen.signal(signal.SIGCONT)
    rest.set()
    until(lambda: hound.crawls.status("big").checks is not None)
    names = [record.fields["name"] for record in hound.crawls.results("big").records()]
    assert names == [[f"Page {number}"] for number in range(PAGES)]
    until(lambda: not run_sql(store, "SELECT 1 FROM pgqueuer"))


def test_a_crawl_is_recalled_and_its_secret_is_never_stored(store, hound, fleet, site, cli, monkeypatch):
    rest = build(site)
    monkeypatch.setenv("KEY", "open-sesame")
    handed = cli("crawl", site.url(), "--name", "big", "-H", "X-Key: ${KEY}", "--timeout", "600", "--hand-over")
    assert "no worker is running" in handed.err
    fleet.start(1)
    until(lambda: hound.crawls.status("big").pages > 1)
    assert site.seen[-1].headers["X-Key"] == "open-sesame"
    assert run_sql(store, "SELECT entrypoint FROM pgqueuer") == [("crawl",)]
    cli("crawl", "--recall", "big")
    assert hound.crawls.status("big").pages < PAGES
    rest.set()
    assert len(cli("crawl", "--resume", "big").lines) == PAGES


def test_a_page_whose_workers_all_die_fails_and_takes_no_other_with_it(hound, site):
    site["/"] = "<h1>Fine</h1>"
    database, results = hound.database, {}

    def worker(dies):
        """With no lease, a job that it leaves goes to the next at once."""
        with Pool(1) as pool:
            errands = Errands(Queue(0), pool, False)
            with database.write() as connection:
                errands.take(connection)
            while len(pool) and not dies:
                pool.pump()
            with database.write() as connection:
                errands.answer(connection)
        relay.pump(0)

    def submit(name):
        relay.submit(Job(_text, request=Request(site.url(), FetchOptions())), partial(results.__setitem__, name))

    with database.write() as connection:
        Queue(0).install(connection)
    with Relay(database) as relay:
        submit("one"), submit("two")
        relay.pump(0)
        for dies in (True, False, True, False):  # the second splits the parcel
            worker(dies)
        submit("bad")
        relay.pump(0)
        for _ in range(5):
            assert results == {"one": "<h1>Fine</h1>", "two": "<h1>Fine</h1>"}
            worker(True)
    assert results["bad"].message == "set aside, since 4 workers died while reading it"


@pytest.mark.parametrize("foreign", [os.getcwd, pickle.loads, unwrap])
def test_only_a_crawls_own_names_are_unpickled(foreign):
    refusal = unwrap(wrap(foreign))
    assert isinstance(refusal, PageError)
    assert "no part of a crawl" in refusal.message


def test_a_rendered_request_travels():
    request = Request("http://127.0.0.1/", FetchOptions(render=Render()))
    assert unwrap(wrap(request)) == request
