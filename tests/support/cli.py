"""The `pagehound` command, as a process of its own."""

import json
import subprocess
import sys
from dataclasses import dataclass

COMMAND = [sys.executable, "-m", "pagehound"]


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Cli:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, stdin=b"", status=0):
        done = subprocess.run([*COMMAND, *map(str, words)], input=stdin, capture_output=True, cwd=self.folder)
        ran = Ran(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in ran.err, ran.err
        assert ran.status == status, ran.err
        return ran

    def start(self, *words):
        return subprocess.Popen([*COMMAND, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=self.folder)

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
