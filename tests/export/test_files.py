import os
import stat
import subprocess
import sys
from codecs import BOM_UTF8

import pytest

from pagehound.errors import OutputError
from pagehound.export import FORMATS, Output, write_file
from pagehound.record import Layout, Record

LAYOUT = Layout(("v",))
RECORDS = [Record("u", 200, {"v": "new"})]
CSV = b"url,status,v,error\r\nu,200,new,\r\n"


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "xlsx"])
def test_a_file_is_the_stream_with_a_mark_for_csv_and_tsv(written, tmp_path, name):
    write_file(RECORDS, LAYOUT, Output(name), tmp_path / "out")
    mark = BOM_UTF8 if name in ("csv", "tsv") else b""
    assert (tmp_path / "out").read_bytes() == mark + written(RECORDS, LAYOUT, name)


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target.csv", tmp_path / "link.csv"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_file(RECORDS, LAYOUT, Output("csv"), link)
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (BOM_UTF8 + CSV, 0o640)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("failure", [KeyboardInterrupt, FileNotFoundError])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, name, failure):
    def records():
        yield from RECORDS
        raise failure

    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(failure):
        write_file(records(), LAYOUT, Output(name), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(("name", "cause"), [("no/out.csv", "folder does not exist"), ("", "is a folder")])
def test_an_unwritable_path_is_refused_before_any_work(tmp_path, name, cause):
    records = iter(RECORDS)
    with pytest.raises(OutputError, match=cause):
        write_file(records, LAYOUT, Output("csv"), tmp_path / name)
    assert list(records) == RECORDS


def test_a_fifo_is_written_as_a_stream(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with os.fdopen(os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(RECORDS, LAYOUT, Output("csv"), tmp_path / "fifo")
        assert reader.read() == CSV


def writing(path, before="", **streams):
    script = f"""{before}
from pagehound.export import Output, write_file
from pagehound.record import Layout, Record
write_file([Record("u", 200, {{"v": "new"}})], Layout(("v",)), Output("csv"), {str(path)!r})
"""
    return subprocess.run([sys.executable, "-B", "-c", script], **streams)


def test_standard_output_that_appends_to_a_file_is_not_replaced(tmp_path):
    (tmp_path / "log").write_text("old\n")
    with (tmp_path / "log").open("ab") as log:
        writing("/dev/stdout", stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"old\n" + CSV


def test_running_out_of_room_is_reported_and_loses_nothing(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    assert f"OutputError: cannot write {path}" in writing(path, limit, capture_output=True, text=True).stderr
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
