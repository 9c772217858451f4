from support.postgres import run_sql
from support.programs import need_chromium
from support.workers import until

SCRIPTED = "<p id=a>Empty</p><script>a.textContent = 'Filled in'</script>"


def test_a_worker_needs_postgres(cli, tmp_path):
    for command in (["worker"], ["crawl", "http://127.0.0.1/", "--hand-over"]):
        assert "postgresql://" in cli(*command, "--store", tmp_path / "file.db", status=2).err


def test_rendered_pages_wait_for_a_worker_with_a_browser(hound, fleet, site):
    need_chromium()
    site["/"] = SCRIPTED
    hound.add(site.url(), {"fields": {"text": "p"}}, name="rendered", render=True)
    hound.add(site.url(), name="edited", render=True)
    hound.add(site.url(), name="plain")
    (plain,) = fleet.start(1, "--no-browser")
    until(lambda: "no worker has a browser" in plain.notes and plain.results)
    load = hound.load()
    assert ([result["watch"] for result in plain.results], load.backlog, load.lateness > 0) == (["plain"], 2, True)
    hound.edit("edited", unset=["render"])
    until(lambda: hound.status("edited").health == "ok")
    (browser,) = fleet.start(1)
    until(lambda: browser.results)
    assert [record.fields for record in hound.history("rendered")] == [{"text": ["Filled in"]}]


def test_a_worker_uses_the_stores_template_and_saves_on_one_machine(store, hound, fleet, site, cli):
    site["/"] = "<h1>Lamp</h1><h2>Stale</h2>"
    template = cli.file("shop.yaml", "fields: {name: h1}")
    hound.add(site.url(), template=template, save={"file": str(saved := cli.folder / "out.csv")})
    template.write_text("fields: {name: h2}")
    run_sql(store, "INSERT INTO machines VALUES ('save', 'elsewhere')")
    (worker,) = fleet.start(1)
    until(lambda: "saves are waiting for a worker on elsewhere" in worker.notes)
    assert not saved.exists()
    fleet.start(1, "--saves")
    until(saved.exists)
    assert "Lamp" in saved.read_text(encoding="utf-8")
