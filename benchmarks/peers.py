"""Other tools to compare with, each in a virtual environment of its own, and a fair way to run both sides."""

import compileall
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from common import ROOT

PEERS = ROOT / "benchmarks" / ".peers"
NEEDS = {"changedetection.io": ["soupsieve<4"]}  # with a later one, its CSS filters fail


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    """Of the command and its children."""
    peak_bytes: int
    """The most resident memory that they had together. 0 where the system has no /proc."""
    peak_share: int
    """The same, with a library that several of them have loaded counted once (PSS)."""


def peer(name):
    """The folder of programs of a peer's environment, which is installed on first use."""
    home = PEERS / name
    programs = home / ("Scripts" if sys.platform == "win32" else "bin")
    if not (home / "installed").exists():
        subprocess.run(["uv", "venv", "-q", "--allow-existing", "-p", sys.executable, home], check=True)
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", home, name, *NEEDS.get(name, ())]
        subprocess.run(install, check=True)
        (home / "installed").touch()
    return programs


def version(name, package=None):
    code = f"from importlib.metadata import version; print(version({package or name!r}))"
    return subprocess.check_output([peer(name) / "python", "-c", code], text=True).strip()


def pagehound():
    """The command, with its bytecode compiled as a peer's is."""
    compileall.compile_dir(ROOT / "src", quiet=1)
    return [sys.executable, "-m", "pagehound"]


def measure(command, **options):
    """Run a command to its end. It must succeed."""
    peaks, ended = [0, 0], threading.Event()

    def sample():
        while not ended.wait(0.25):
            peaks[:] = higher(peaks, process.pid)

    before, start = os.times(), time.perf_counter()
    with subprocess.Popen(command, **options) as process:
        threading.Thread(target=sample, daemon=True).start()
    seconds, after = time.perf_counter() - start, os.times()
    ended.set()
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Measured(seconds, cpu, *peaks)


def higher(peaks, pid):
    """The two peaks of memory, with this moment taken in."""
    return max(peaks[0], resident_bytes(pid)), max(peaks[1], resident_bytes(pid, "Pss"))


def resident_bytes(pid, kind="Rss"):
    """Of a process and all below it."""
    total = 0
    with suppress(OSError):
        sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total = sum(int(size) * 1024 for size in re.findall(rf"^{kind}: +(\d+)", sizes, re.MULTILINE))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident_bytes(child, kind) for child in children.read_text().split())
    return total
