import sqlite3
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select
from support.postgres import PASSWORD, run_sql
from support.site import Reply

import pagehound
from pagehound import StoreError, UsageError
from pagehound.store import backend, outbox, tables, watches
from pagehound.store.bulk import insert_rows
from pagehound.store.packing import pack, unpack

URL = "http://127.0.0.1/"


def test_someone_elses_file_is_refused_and_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.executescript("CREATE TABLE notes (text)")
    (tmp_path / "notes.txt").write_text("not a database at all, but long enough to be looked at")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(StoreError, match="not a Pagehound store"):
            pagehound.open(path)
        assert path.read_bytes() == before


def test_someone_elses_database_is_refused(postgres_url):
    run_sql(postgres_url, "CREATE TABLE alembic_version (version_num text)")
    with pytest.raises(StoreError, match="not a Pagehound store"):
        pagehound.open(postgres_url)


def test_no_message_holds_the_password(postgres, postgres_url, cli):
    wrong = [postgres.url("absent"), *(postgres_url.replace(PASSWORD, PASSWORD + end) for end in ("x", "%zz", "@x"))]
    messages = [cli("list", "--store", url, status=2).err for url in wrong]
    assert "does not exist" in messages[0]
    assert "authentication failed" in messages[1]
    assert all("%40" in message for message in messages[2:])
    messages.append(cli("doctor", "--store", postgres_url).out)
    assert f"hound@127.0.0.1:{postgres.port}" in messages[-1]
    assert PASSWORD not in "".join(messages)


def test_a_newer_store_is_refused(hound):
    with hound.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Pagehound"):
        pagehound.open()


def test_a_damaged_file_says_so(tmp_path):
    with pagehound.open() as hound:
        hound.add(URL)
    path = tmp_path / "store.db"
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
    with pytest.raises(StoreError, match="damaged"), pagehound.open() as hound:
        hound.watches()


@pytest.mark.parametrize("part", [None, "checks"])
def test_an_edit_waits_for_any_other_writer_and_says_so(hound, monkeypatch, part):
    monkeypatch.setattr(backend, "LOCK_WAIT_SECONDS", 0.05)
    with pagehound.open() as other, hound.database.write(part), pytest.raises(StoreError, match="locked"):
        other.add(URL)


def test_a_full_file_loses_no_change(site):
    site["/"] = "<p>short"
    with pagehound.open() as hound:
        name = hound.add(site.url())
        hound.check()
        site["/"] = "".join(f"<p>{number * 7919 % 100_003}" for number in range(20_000))
        with hound.database.read() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="full"):
            hound.check()
    with pagehound.open() as roomy:
        assert (roomy.check()[0].outcome, len(list(roomy.history(name)))) == ("changed", 2)


def test_a_read_sees_one_moment(hound):
    count = select(func.count()).select_from(tables.watches)
    with hound.database.read() as connection:
        assert connection.scalar(count) == 0
        hound.add(URL)
        assert connection.scalar(count) == 0


def test_edits_at_the_same_time_are_all_kept(hound):
    hound.add(URL, name="a")
    edits = {"every": "5m", "timeout": 7, "retries": 5, "per_host": 2, "delay": 3, "max_redirects": 4}
    threads = [threading.Thread(target=hound.edit, args=["a"], kwargs={key: edits[key]}) for key in edits]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert hound.settings("a").items() >= edits.items()


def test_a_page_may_hold_nul(site, hound):
    site["/"] = Reply('{"a": "x\\u0000y"}', content_type="application/json")
    name = hound.add(site.url(), template={"fields": {"a": {"json": "$.a", "limit": 1}}})
    assert hound.check()[0].outcome == "first"
    assert next(hound.history(name)).fields == {"a": "x\0y"}


def test_a_claim_lasts_as_long_as_its_claimant(hound):
    hound.add(URL)
    with pagehound.open() as other:
        with hound.database.claimant(tables.watches) as claimant:
            with hound.database.write() as connection:
                assert len(watches.claim_due(connection, claimant, 2e10, 5)) == 1
            assert other.database.presence.is_alive(claimant)
            with other.database.write() as connection:
                other.database.presence.free_abandoned(connection, tables.watches)
                assert watches.claim_due(connection, 1, 2e10, 5) == []
        with other.database.write() as connection:
            assert len(watches.claim_due(connection, 1, 2e10, 5)) == 1


def test_a_lane_has_one_claimant(hound):
    hound.add(URL)
    with hound.database.write() as connection:
        outbox.add(connection, [outbox.NewItem(1, "alert", URL, b"{}", 0)] * 3)
    claimed = []

    def claim(claimant):
        with hound.database.write(URL) as connection:
            claimed.append(len(outbox.claim(connection, claimant, URL)))

    threads = [threading.Thread(target=claim, args=[number]) for number in range(1, 7)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(claimed) == [0, 0, 0, 0, 0, 3]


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


def test_a_refused_bulk_insert_names_its_cause(postgres_url):
    with (
        pagehound.open(postgres_url) as hound,
        pytest.raises(StoreError, match="read-only"),
        hound.database.read() as connection,
    ):
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        insert_rows(connection, tables.machines, [("saves", "here")])
