import sys


def test_a_watch_from_start_to_end(cli, site):
    site["/"] = "<h1>Lamp</h1><b>19.90</b>"
    cli("add", site.url(), "--name", "lamp", "--css", "price", "b", "--limit", "price", "1", "--as", "price", "price")
    assert site.seen == []
    assert cli("check").lines[0]["outcome"] == "first"
    site["/"] = "<h1>Lamp</h1><i>x</i><b>17.50</b>"
    assert "price: 19.9 → 17.5" in cli("check", "lamp", "-f", "table").out
    assert "price: 19.9 → 17.5" in cli("diff", "lamp").out
    assert [record["fields"] for record in cli("history", "lamp").lines] == [{"price": 19.9}, {"price": 17.5}]
    assert cli("history", "lamp", "--css", "t", "h1", "-f", "csv").out.count(",Lamp,") == 2
    cli("edit", "lamp", "--every", "5m", "--css", "price", "i + b", "--set", "keep", "90d")
    settings = cli("show", "lamp").lines[0]["settings"]
    assert (settings["keep"], settings["template"]["fields"]) == (
        "90d",
        {"price": {"css": "i + b", "limit": 1, "as": "price"}},
    )
    cli("pause", "lamp")
    assert "paused" in cli("list", "-f", "table").out
    cli("resume", "lamp")
    cli("dump", "-o", "w.yaml")
    cli("remove", "lamp")
    assert cli("list").lines == []
    assert "1 created" in cli("apply", "w.yaml").err


def test_exit_statuses(cli, site, hook):
    site["/"] = "<p>one"
    assert "did you mean https://" in cli("add", "example.org", status=2).err
    cli("add", site.url(), "--name", "page", "--notify", hook.url)
    assert "did you mean 'page'" in cli("check", "pgae", status=2).err
    cli("check")
    site["/"] = "<p>two"
    hook.go_down()
    assert "will be tried again" in cli("check", status=1).err
    assert cli("list").lines[0]["undelivered"] == 1
    cli("outbox", "--drop", cli("outbox").lines[0]["id"])
    cli("notify-test", "page", status=1)
    hook.come_back()
    cli("notify-test", "page")
    del site.pages["/"]
    assert cli("check", status=1).lines[0]["error"]["kind"] == "http"
    assert hook.reasons == ["test"]


def test_page_text_cannot_steer_the_terminal(cli, site):
    cli("add", site.url(), "--regex", "r", "<p>(.*)")
    site["/"] = "<p>a\x1b]0;title\x07"
    assert "\x1b" not in cli("check", "-f", "table").out + cli("list", "-f", "table").out


def test_edit_with_no_options_uses_the_editor(cli, monkeypatch):
    editor = cli.file("editor.py", "import sys\nopen(sys.argv[1], 'a').write('every: 5m\\n')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{editor}"')
    cli("add", "http://127.0.0.1/", "--name", "a")
    cli("edit", "a")
    assert cli("list").lines[0]["every"] == "5m"


def test_the_demo_extracts_and_reports_a_change(cli):
    ran = cli("demo")
    assert "Paper lantern" in ran.out
    assert "price: 19.9 → 17.5" in ran.out
    assert not (cli.folder / "store.db").exists()


def test_doctor_reports_on_the_store(cli):
    assert "store.db" in cli("doctor").out
    assert "not a Pagehound store" in cli("doctor", "--store", cli.file("x.db", "x" * 200), status=1).out
