"""Runs Pagehound from this checkout with nothing but Python: it sets up `.venv` from the lock file first.

python3 dev.py demo     any pagehound command
python3 dev.py test     the tests; further arguments go to pytest
python3 dev.py lint     formatting, lint, types and import layers
python3 dev.py bench    every benchmark beside its peers, or the named ones
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LINTERS = (["ruff", "format", "--check"], ["ruff", "check"], ["mypy"], ["lint-imports", "--no-logo"])


def run(program, *arguments, folder=ROOT):
    return subprocess.call([PROGRAMS / program, *arguments], cwd=folder)


def install(everything):
    if not any(PROGRAMS.glob("uv*")):
        print("Setting up .venv; this happens once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        if status := run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv"):
            return status
    os.environ["UV_PROJECT_ENVIRONMENT"] = str(ENVIRONMENT)
    os.environ.pop("VIRTUAL_ENV", None)
    parts = "--all-extras" if everything else "--no-dev"
    return run("uv", "sync", "--quiet", "--frozen", "--inexact", "--compile-bytecode", "--system-certs", parts)


def main(command="--help", *arguments):
    if sys.version_info < (3, 15):  # noqa: UP036 - this script runs before anything has checked
        return "Pagehound needs Python 3.15 or newer."
    if status := install(everything=command in ("test", "lint", "bench") or "--render" in arguments):
        return status
    if command == "test":
        return run("pytest", "--numprocesses=auto", *arguments)
    if command == "lint":
        return max(run(*linter) for linter in LINTERS)
    if command == "bench":
        return run("python", "benchmarks/run.py", *arguments)
    return run("pagehound", command, *arguments, folder=None)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
