import asyncio
import csv
import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from support.crawling import Endless, links, moved
from support.programs import need_chromium

import pagehound
from pagehound.cli import run
from pagehound.crawler import journal

TITLE = ["--css", "name", "title", "--limit", "name", "1"]


def tree(path, size=120):
    number = int(path.strip("/old") or 0)
    if path.startswith("/old"):
        return moved(f"/{number}")
    children = [f"/{child}" for child in range(3 * number + 1, min(3 * number + 4, size))]
    return f"<title>Page {number}</title>" + links(*children, f"/old{(number * 7 + 5) % (size - 1) + 1}")


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def shape(records):
    return [(record["url"], record["status"], record["depth"], record["fields"]) for record in records]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_resumed_crawl_ends_as_an_unbroken_one(site, capsys, stop):
    held = threading.Event()

    def page(path):
        if path == "/30" and not held.is_set():
            site.stopping.wait(20)
        return tree(path)

    site.pages = Endless(page)
    arguments = ["crawl", site.url("/"), *TITLE, "--max-pages", "120"]
    command = [sys.executable, "-m", "pagehound", *arguments, "--name", "broken"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        assert run(["crawl", "--resume", "broken"]) == 2
        process.send_signal(stop)
        _, told = process.communicate()
    if stop == signal.SIGINT:
        assert (process.returncode, b"--resume broken" in told) == (130, True)
    held.set()
    assert run(["crawl", "--resume", "broken"]) == 0
    resumed = lines(capsys.readouterr().out)
    assert run(arguments) == 0
    assert shape(resumed) == shape(lines(capsys.readouterr().out))
    assert len({record["url"] for record in resumed}) == 120


def test_a_queue_longer_than_memory_and_many_stops_change_nothing(site, crawl, crawls, pool, monkeypatch):
    site.pages = Endless(lambda path: time.sleep(0.001) or tree(path))
    whole = crawl()
    monkeypatch.setattr(journal, "_IN_MEMORY", 3)
    monkeypatch.setattr(journal, "_BATCH_SECONDS", 0.01)
    crawls.start(site.url("/"), name="stopped", max_pages=1, pool=pool).wait()
    for limit in [*range(2, 60, 3), 1000]:
        crawls.resume("stopped", max_pages=limit, pool=pool).wait()
    again = {record.url: record.extra["depth"] for record in crawls.results("stopped").records()}
    assert list(again.items()) == [(record.url, record.extra["depth"]) for record in whole.values()]
    assert crawls.status("stopped").queued == 0


def test_crawl_then_filter_export_and_add_a_rule(site, capsys, tmp_path):
    site["/"], site["/a"] = "<title>Home</title>" + links("/a", "/gone"), "<title>A</title>On sale"
    assert run(["crawl", site.url("/"), "--name", "shop", *TITLE, "-o", str(tmp_path / "all.csv")]) == 0
    assert "3 pages" in capsys.readouterr().err
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [row[1:3] for row in csv.reader(file)] == [
            ["status", "name"],
            ["200", "Home"],
            ["200", "A"],
            ["404", ""],
        ]
    assert run(["results", "shop", "--contains", "sale", "on sale", "--where", "sail"]) == 2
    assert run(["results", "shop", "--where", "sale"]) == 2
    assert run(["results", "shop", "--contains", "sale", "on sale", "--where", "sale"]) == 0
    assert [record["fields"] for record in lines(capsys.readouterr().out)] == [{"name": "A"}]
    assert run(["results", "shop", "--where", "broken", "--columns", "linked_from", "-f", "tsv"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split("\t")[:3] == [site.url("/gone"), "404", site.url("/")]
    assert run(["results"]) == 0
    assert [(each["name"], each["failed"]) for each in lines(capsys.readouterr().out)] == [("shop", 1)]
    assert run(["results", "shop", "--delete"]) == 0
    assert run(["results", "shop"]) == 2


def test_only_a_failed_start_fails_the_command(site, capsys):
    assert run(["crawl", site.url("/gone")]) == 1
    assert lines(capsys.readouterr().out)[0]["status"] == 404


@pytest.mark.parametrize("wrong", [["--max-pages", "0"], ["-o", "nowhere/a.csv"], ["--next", "a["], ["--columns", "x"]])
def test_a_mistake_is_refused_before_anything_is_fetched_or_stored(site, crawls, wrong):
    assert run(["crawl", site.url("/"), *wrong]) == 2
    assert not site.seen
    assert not crawls.all()


def test_python_crawls_leave_the_users_store_alone(site, tmp_path):
    async def titles():
        return [record.fields["name"] async for record in pagehound.acrawl(site.url("/"), rules, max_pages=2)]

    site.pages, rules = Endless(tree), {"fields": {"name": "title"}}
    assert next(pagehound.crawl(site.url("/"), rules)).fields == {"name": ["Page 0"]}
    assert asyncio.run(titles()) == [["Page 0"], ["Page 1"]]
    assert not (tmp_path / "store.db").exists()
    with pytest.raises(pagehound.ConfigError, match="max_pages"):
        pagehound.crawl(site.url("/"), max_page=1)


def test_a_script_adds_content_and_links_only_when_rendered(site):
    site["/"], site["/a"] = "<body><script>document.write('<a hr' + 'ef=/a>Made</a>')</script>", "<p>end"
    need_chromium()
    for render, found in ((False, [[]]), (True, [["Made"], []])):
        records = pagehound.crawl(site.url("/"), {"fields": {"made": "a"}}, render=render)
        assert [record.fields["made"] for record in records] == found


def test_workers_do_not_load_the_store():
    code = "import sys, pagehound.crawler.work, pagehound.crawler.traversal; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
