import csv
from datetime import datetime
from pathlib import Path

import pytest

from pagehound.store import outbox

TITLE = {"fields": {"t": {"css": "h1", "limit": 1}}}
ROW = {"id": {"attr": "id", "limit": 1}, "text": {"limit": 1}}
POSTS = {"groups": {"posts": {"css": "li", "key": "id", "fields": ROW}}}


@pytest.fixture
def show(site, hound, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*pages):
        for page in pages:
            site["/"] = page if "<" in page else f"<h1>{page}</h1>"
            hound.check()

    return check


def column(name, path="out.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("options", "saved"), [({}, ["a", "b"]), ({"after": "check"}, ["a", "a", "b"]), ({"mode": "replace"}, ["b"])]
)
def test_when_and_how_a_file_is_written(site, hound, show, options, saved):
    hound.add(site.url(), TITLE, save={"file": "out.csv", **options})
    show("a", "a", "b")
    assert column("t") == saved


@pytest.mark.parametrize(("rows", "saved"), [(None, "abBc"), ("added", "abc"), ("all", "abaBcc")])
def test_which_rows_of_a_keyed_group_are_appended(site, hound, show, rows, saved):
    hound.add(site.url(), POSTS, save={"file": "out.csv", "rows": rows})
    show("<li id=1>a<li id=2>b", "<li id=1>a<li id=2>B<li id=3>c", "<li id=3>c")
    assert column("text") == list(saved)


def test_a_save_may_have_its_own_template(site, hound, show):
    hound.add(site.url(), TITLE, save={"file": "out.csv", "template": {"fields": {"sub": "h2"}}})
    show("<h1>a</h1><h2>1</h2>", "<h1>a</h1><h2>2</h2>", "<h1>b</h1><h2>3</h2>")
    assert column("sub") == ["1", "3"]


def test_new_columns_start_a_new_file(site, hound, show):
    name = hound.add(site.url(), TITLE, save="out.csv")
    show("a")
    hound.edit(name, template={"fields": TITLE["fields"] | {"more": "h1"}})
    show("b", "c")
    assert (column("t"), column("more", "out-2.csv")) == (["a"], ["b", "c"])


def test_a_variable_never_adds_or_leaves_a_folder(site, hound, show):
    for name in ("..", "../up"):
        hound.add(site.url(), TITLE, name=name, save="out/{name}/{host}-{%Y}.csv")
    show("a")
    year = datetime.now().year
    written = sorted(path.as_posix() for path in Path().rglob("*.csv"))
    assert written == [f"out/%2E%2E/127.0.0.1-{year}.csv", f"out/%2E.%2Fup/127.0.0.1-{year}.csv"]


def test_a_failed_save_is_reported_and_tried_again_in_order(site, hound, show):
    name = hound.add(site.url(), TITLE, save="out/a.csv")
    Path("out").write_text("in the way")
    show("a", "b")
    assert "cannot write" in hound.status(name).delivery_error
    Path("out").unlink()
    show("b")
    assert (column("t", "out/a.csv"), hound.waiting()) == (["a", "b"], [])


class Crash(BaseException):
    pass


@pytest.mark.parametrize("step", [(outbox, "mark_staged"), (Path, "replace"), (outbox, "remove")])
def test_a_crash_neither_drops_nor_doubles_rows(site, hound, show, monkeypatch, step):
    def crash(*_):
        raise Crash

    hound.add(site.url(), TITLE, save="out.csv")
    show("a")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(*step, crash)
        show("b")
    show("c")
    assert column("t") == ["a", "b", "c"]
    assert not list(Path().glob(".out*"))
