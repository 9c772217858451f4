import asyncio
import subprocess
import sys

import pagehound

TITLE = {"fields": {"t": "h1"}}


def test_every_exported_name_resolves():
    assert all(callable(getattr(pagehound, name)) for name in pagehound.__all__)


def test_it_works_inside_a_running_event_loop(site, hound):
    site["/"] = "<h1>Lamp</h1>"

    async def notebook():
        blocking = [record.fields for record in pagehound.extract([site.url()], TITLE)]
        awaited = [record.fields async for record in pagehound.aextract(site.url(), TITLE)]
        hound.add(site.url(), template=pagehound.Template.from_dict(TITLE))
        return blocking, awaited, [result.outcome for result in hound.check() + await hound.acheck()]

    assert asyncio.run(notebook()) == ([{"t": ["Lamp"]}], [{"t": ["Lamp"]}], ["first", "unchanged"])


def test_a_script_needs_no_main_guard(site, tmp_path):
    site["/"] = "<h1>Lamp</h1>"
    script = tmp_path / "script.py"
    script.write_text(f"import pagehound\nprint(len(list(pagehound.extract([{site.url()!r}] * 9, {TITLE}))))")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "9\n"


def test_extracting_one_file_loads_nothing_heavy(tmp_path):
    (tmp_path / "a.html").write_text("<h1>Lamp</h1>")
    code = "import sys; from pagehound.cli import run; run('extract a.html --css t h1'.split()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path).stdout
    assert "Lamp" in loaded
    assert not {"sqlalchemy", "asyncio", "wreq", "apprise", "playwright", "yaml"} & set(loaded.split())
