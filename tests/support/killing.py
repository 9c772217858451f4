"""Kill `pagehound check` at random moments while pages change and the webhook fails, then look for damage."""

import csv
import random
import subprocess
import time

import pagehound
from support.cli import COMMAND
from support.hook import Hook
from support.site import Site

TEMPLATE = {"fields": {"n": {"css": "b", "limit": 1, "as": "number"}}}


def kill_and_audit(folder, kills, pages, seed):
    """Gives counts. Raises AssertionError if a change is lost, doubled, or not delivered.

    A page moves on only once the store has its value, so every value that a page had must be in the history.
    """
    dice, store = random.Random(seed), folder / "store.db"
    values = {f"p{number}": 0 for number in range(pages)}
    with Site() as site, pagehound.open(store) as hound:
        hook = Hook(site)
        hook.accepts = lambda alert: dice.random() > 0.05
        for name in values:
            site[f"/{name}"] = lambda request, name=name: f"<b>{values[name]}</b>"
            save = str(folder / "out" / f"{name[-1]}.csv")
            hound.add(site.url(f"/{name}"), TEMPLATE, name=name, notify=hook.url, save=save, proxy="none")
        killed, window = 0, _run_check(site, store, None)
        while killed < kills:
            for status in hound.watches():
                values[status.name] += status.summary == f"n: {values[status.name]}" and dice.random() < 0.5
            if (took := _run_check(site, store, dice.uniform(0, window))) is None:
                killed, window = killed + 1, window * 1.03
            else:
                window = took
        hook.come_back()
        hound.check()
        assert hound.waiting() == []
        hound.database.verify()
        _audit(hound, values, hook.alerts, folder)
    changes = sum(values.values())
    return {"kills": killed, "changes": changes, "alerts delivered twice": len(hook.alerts) - changes}


def _run_check(site, store, kill_after):
    """Time counts from the first request, as start-up writes nothing. Gives it, or None if the kill came first."""
    requests = len(site.seen)
    with subprocess.Popen(
        [*COMMAND, "check", "--store", store], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while len(site.seen) == requests and process.poll() is None:
            time.sleep(0.002)
        start = time.monotonic()
        try:
            process.wait(kill_after)
        except subprocess.TimeoutExpired:
            process.kill()
            return None
        assert b"Traceback" not in process.stderr.read()
        return time.monotonic() - start


def _audit(hound, values, alerts, folder):
    rows = []
    for path in (folder / "out").glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows += csv.DictReader(file)
    for name, last in values.items():
        assert [record.fields["n"] for record in hound.history(name)] == list(range(last + 1))
        assert [int(row["n"]) for row in rows if row["url"].endswith(f"/{name}")] == list(range(last + 1))
        told = {alert["id"]: alert["changes"][0]["new"] for alert in alerts if alert["watch"] == name}
        assert sorted(told.values()) == list(range(1, last + 1))
