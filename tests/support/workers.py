"""Real `pagehound worker` processes, and a server that counts what it is asked at once."""

import json
import os
import signal
import subprocess
import threading
import time

from support.cli import COMMAND

LEASE = 4


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Worker:
    """Signals go to its whole process group, as when its machine fails."""

    def __init__(self, log, *options):
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        command = [*COMMAND, "worker", "--lease", str(LEASE), "--processes", "1", "-vf", "jsonl", *options]
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(command, stdout=out, stderr=err, start_new_session=True)

    @property
    def results(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    @property
    def notes(self):
        return self._err.read_text()

    def signal(self, number):
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.notes


class Fleet:
    def __init__(self, hound, folder):
        self.workers = []
        self._hound = hound
        self._folder = folder

    def start(self, count, *options):
        new = [Worker(self._folder / f"worker{len(self.workers) + number}", *options) for number in range(count)]
        self.workers += new
        until(lambda: all(worker.process.poll() is not None or self.row(worker) for worker in new))
        return new

    def row(self, worker):
        rows = self._hound.load().workers
        return next((row for row in rows if row.name.endswith(f":{worker.process.pid}")), None)

    def busiest(self, workers):
        """One of these that has checks under way."""
        return until(lambda: next((each for each in workers if (row := self.row(each)) and row.under_way), None))

    def close(self):
        for worker in self.workers:
            worker.kill()
        for worker in self.workers:
            print(worker.notes)
        assert not any("Traceback" in worker.notes for worker in self.workers)


class Meter:
    """A page that takes a moment."""

    def __init__(self, seconds):
        self.most = 0
        self.starts = []
        self._seconds = seconds
        self._now = 0
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            self._now += 1
            self.most = max(self.most, self._now)
            self.starts.append(time.monotonic())
        time.sleep(self._seconds)
        with self._lock:
            self._now -= 1
        return "<p>The same as ever"
