import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pagehound
from pagehound import StoreError, UsageError
from pagehound.store import database
from pagehound.store.packing import pack, unpack

URL = "http://127.0.0.1/"


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_someone_elses_file_is_refused_and_untouched(tmp_path):
    run_sql(tmp_path / "other.db", "CREATE TABLE notes (text)")
    (tmp_path / "notes.txt").write_text("not a database at all, but long enough to be looked at")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(StoreError, match="not a Pagehound store"):
            pagehound.open(path)
        assert path.read_bytes() == before


def test_a_newer_store_is_refused(hound):
    run_sql(hound.database.path, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Pagehound"):
        pagehound.open()


def test_a_damaged_store_says_so(tmp_path):
    with pagehound.open() as hound:
        hound.add(URL)
    path = tmp_path / "store.db"
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
    with pytest.raises(StoreError, match="damaged"), pagehound.open() as hound:
        hound.watches()


def test_a_locked_store_says_so(hound, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with pagehound.open() as other, hound.database.write(), pytest.raises(StoreError, match="locked"):
        other.add(URL)


def test_a_full_store_loses_no_change(site, hound):
    site["/"] = "<p>short"
    name = hound.add(site.url())
    hound.check()
    site["/"] = "".join(f"<p>{number * 7919 % 100_003}" for number in range(20_000))
    with hound.database.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="full"):
        hound.check()
    with pagehound.open() as roomy:
        assert (roomy.check()[0].outcome, len(list(roomy.history(name)))) == ("changed", 2)


def test_a_backup_is_whole_and_overwrites_nothing(hound, tmp_path):
    hound.add(URL, name="a")
    hound.backup(tmp_path / "copy.db")
    with pagehound.open(tmp_path / "copy.db") as copy:
        assert copy.dump() == hound.dump()
    with pytest.raises(UsageError, match="already exists"):
        hound.backup(tmp_path / "copy.db")


@given(st.binary(), st.none() | st.binary())
def test_packed_bytes_come_back(data, base):
    assert unpack(pack(data, base), base) == data
