"""Pagehound and the other page monitors, each set up to watch a list of URLs and to run one round."""

import json
import os
import re
import socket
import subprocess
import time
import uuid
from dataclasses import dataclass
from http.client import HTTPConnection

import peers
import yaml

OFFLINE = {
    "DISABLE_VERSION_CHECK": "true",
    "LLM_FEATURES_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
    "FETCH_WORKERS": "10",
}


@dataclass
class Round:
    changed: set
    """The names of the watches that reported a change."""
    seconds: float
    peak_bytes: int
    peak_share: int


class Pagehound:
    name = "Pagehound"

    def __init__(self, folder, jobs):
        self._out = folder / "results.jsonl"
        self.command = [*peers.pagehound(), "--store", folder / "store.db"]
        (folder / "watches.json").write_text(json.dumps([{"name": name} | job for name, job in jobs.items()]))
        self.applied = peers.measure([*self.command, "apply", folder / "watches.json"], stderr=subprocess.DEVNULL)

    def round(self, *options):
        with self._out.open("w") as out:
            run = peers.measure([*self.command, "check", *options], stdout=out, stderr=subprocess.DEVNULL)
        results = map(json.loads, self._out.read_text("utf-8").splitlines())
        changed = {each["watch"] for each in results if each["outcome"] == "changed"}
        return Round(changed, run.seconds, run.peak_bytes, run.peak_share)


class Urlwatch:
    name = "urlwatch"

    def __init__(self, folder, jobs):
        self.file, self._out = folder / "urls.yaml", folder / "report.txt"
        self.file.write_text(yaml.dump_all({"name": name} | job for name, job in jobs.items()))
        files = ["--urls", self.file, "--config", folder / "config.yaml", "--cache", folder / "cache.db"]
        self._command = [peers.peer("urlwatch") / "urlwatch", *files]

    def round(self):
        time.sleep(1)  # it tells versions apart by the second
        with self._out.open("w") as out:
            run = peers.measure(self._command, stdout=out)
        report = self._out.read_text("utf-8", "replace")
        if failure := re.search(r"^ERROR: .*", report, re.MULTILINE):
            raise SystemExit(f"urlwatch: {failure[0]}")
        changed = set(re.findall(r"^CHANGED: (\S+)", report, re.MULTILINE))
        return Round(changed, run.seconds, run.peak_bytes, run.peak_share)


class Changedetection:
    """A server, which takes its baselines as it starts. Its rounds are timed without its start-up."""

    name = "changedetection.io"

    def __init__(self, folder, jobs):
        self.file = data = folder / "data"
        data.mkdir()
        settings = {"requests": {"time_between_check": {"weeks": 52}}}
        settings["application"] = {"schema_version": 33, "api_access_token": "bench"}
        (data / "changedetection.json").write_text(json.dumps({"app_guid": str(uuid.uuid4()), "settings": settings}))
        self._homes = {name: data / str(uuid.uuid4()) for name in jobs}
        for name, home in self._homes.items():
            home.mkdir()
            watch = {"title": name, "processor": "text_json_diff", "fetch_backend": "html_requests"}
            (home / "watch.json").write_text(json.dumps(watch | jobs[name]))
        self._log = folder / "log"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __enter__(self):
        program = peers.peer(self.name) / self.name
        command = [program, "-d", self.file, "-h", "127.0.0.1", "-p", str(self._port), "-l", "WARNING"]
        with self._log.open("w") as log:
            self._server = subprocess.Popen(command, env=os.environ | OFFLINE, stdout=log, stderr=log)
        try:
            self._wait(dict.fromkeys(self._homes, 0))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.wait()

    def round(self):
        time.sleep(1.5)  # its snapshots are named by the second, and it passes over a watch that is still busy
        before, counts = self._snapshots(), {name: self._checks(name) for name in self._homes}
        start, connection = time.perf_counter(), HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", "/api/v1/watch?recheck_all=1", headers={"x-api-key": "bench"})
        connection.getresponse().read()
        connection.close()
        peaks = self._wait(counts)
        seconds = time.perf_counter() - start
        time.sleep(0.5)
        return Round({name for name, index in self._snapshots().items() if index != before[name]}, seconds, *peaks)

    def _checks(self, name):
        return json.loads((self._homes[name] / "watch.json").read_bytes()).get("check_count", 0)

    def _snapshots(self):
        return {name: [index.read_text() for index in home.glob("history*.txt")] for name, home in self._homes.items()}

    def _wait(self, counts):
        """Until each watch has been checked again. Gives the server's peak memory meanwhile."""
        peaks, deadline = (0, 0), time.monotonic() + 180 + len(counts)
        for name, count in counts.items():
            while self._checks(name) <= count:
                if time.monotonic() > deadline:
                    raise SystemExit("changedetection.io did not finish its round")
                peaks = peers.higher(peaks, self._server.pid)
                time.sleep(0.1)
        return peaks
