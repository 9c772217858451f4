"""A private PostgreSQL cluster on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from support.programs import need

PASSWORD = "s3cret-word"


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    need(found, "PostgreSQL's server programs; on Debian: apt-get install postgresql")
    return Path(found).resolve().parent


class Postgres:
    def __init__(self, *, durable=False):
        self.home = Path(tempfile.mkdtemp(prefix="pagehound-postgres-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
        self._numbers = itertools.count(1)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        if self._user:
            shutil.chown(self.home, self._user)
        (self.home / "password").write_text(PASSWORD)
        (self.home / "password").chmod(0o644)
        self._run("initdb", "-U", "hound", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N")
        with (self.home / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            settings.write(f"fsync = {'on' if durable else 'off'}\n")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.home)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, name):
        return f"postgresql://hound:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self):
        """The URL of a new, empty database."""
        name = f"store{next(self._numbers)}"
        run_sql(self.url("postgres"), f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            run_sql(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [_programs() / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self.home, user=self._user, check=True, stdout=subprocess.DEVNULL)


def run_sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None
