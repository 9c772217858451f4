import io
import json
import zipfile

import openpyxl
import pytest

from pagehound.cli import run
from pagehound.config.urllist import read_url_list
from pagehound.errors import ConfigError, UsageError
from pagehound.importers.importer import import_upload

A, B = "https://a.example/", "https://b.example/caf%C3%A9?x=1,2"


def bring(hound, content):
    report = import_upload(hound.database, content.encode() if isinstance(content, str) else content, "file")
    return report, {watch.pop("name"): watch for watch in hound.dump()["watches"]}


def url_list(content):
    file = io.BytesIO(content)
    file.name = "list"
    return read_url_list(file)


@pytest.mark.parametrize(
    "content",
    [
        f'# say "when\n{A}  # mine\n\n{B}\n'.encode(),
        f"{A}\r\n{B}\r\n".encode("utf-16"),
        f'My pages\n\nName;URL\nCafé;{A}\n"a\nb";{B}\n'.encode("cp1252"),
        f'#,page,link\n1,Home,{A}\n2,Other,"{B}"\n'.encode("utf-8-sig"),
        f"```\nurl\n{A}\n{B}\n```".encode(),
        f'url;name\n{A};"One\n{B};Two\n'.encode(),
        f"{A};One\n{B};Number two".encode(),
    ],
)
def test_url_lists_as_people_save_them(content):
    assert url_list(content) == [A, B]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A}\nb.example/x", "list:2: .*did you mean https://b.example/x"),
        (f"ftp://b.example\n{A}", "list:1: no http"),
    ],
)
def test_no_line_of_a_url_list_is_lost_unnoticed(text, message):
    with pytest.raises(UsageError, match=message):
        url_list(text.encode())


def test_a_text_list_has_tags_or_form_data(hound):
    report, watches = bring(hound, f"{A} news, my shops\n|ls -l\n{B} q=1&r=2\n")
    assert [entry.outcome for entry in report.watches] == ["created", "skipped", "created"]
    assert [watch.get("tags") or watch["body"] for watch in watches.values()] == [["news", "my shops"], "q=1&r=2"]


def test_a_workbook_has_columns(hound):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Name", "Url", "Interval (min)", "XPath", "Owner"], ["one", A, 90, "//h1||//h2", "x"], ["two", "x"]):
        book.active.append(row)
    book.save(file)
    report, watches = bring(hound, file.getvalue())
    assert watches == {"one": {"url": A, "every": "1h30m", "template": {"fields": {"text": {"xpath": "//h1 | //h2"}}}}}
    assert (report.count("skipped"), report.notes) == (1, ["These columns are not used: owner."])


@pytest.mark.parametrize(
    ("part", "message"), [(b" " * 51_000_000, "larger"), (b"<!ENTITY a 'b'>", "entities")], ids=len
)
def test_a_workbook_bomb_is_refused(hound, part, message):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", part)
    with pytest.raises(UsageError, match=message):
        bring(hound, file.getvalue())


def test_bookmark_folders_become_tags(hound):
    report, watches = bring(
        hound,
        f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p>
        <DT><H3>News</H3><DL><p><DT><A HREF="{A}" TAGS="x,y">A &amp; Co</A></DL><p>
        <DT><A HREF="javascript:go()">Go</A><DT><A HREF="{B}">B</A></DL></DL>""",
    )
    assert watches == {"A & Co": {"url": A, "tags": ["News", "x", "y"]}, "B": {"url": B}}
    assert report.count("skipped") == 1


def test_opml_may_be_malformed_and_expands_no_entity(hound):
    _, watches = bring(
        hound,
        f"""<!DOCTYPE opml [<!ENTITY e "boom">]><opml><body><outline text="Tech">
        <outline text="&e;" description="a "b" <i>" xmlUrl="{A}?a=1&copy=2&amp;c"/><!-- <outline xmlUrl="{A}"/> -->
        </outline><outline text='B' xmlUrl='{B}'></outline></body></opml>""",
    )
    assert watches == {"&e;": {"url": f"{A}?a=1&copy=2&c", "tags": ["Tech"]}, "B": {"url": B}}


def test_distill(hound):
    frame = {"includes": [{"type": "css", "expr": "main"}], "excludes": [{"type": "xpath", "expr": "//p[@id='ad']"}]}
    monitor = {
        "name": "one",
        "uri": A,
        "config": json.dumps({"selections": [{"frames": [frame], "dynamic": True}]}),
        "schedule": json.dumps({"type": "INTERVAL", "params": {"interval": 600}}),
    }
    report, watches = bring(hound, json.dumps({"data": [{"uri": B, "config": "{"}, monitor]}))
    template = {"fields": {"text": {"css": "main"}}, "remove": ["p[id='ad']"]}
    assert watches == {"one": {"url": A, "every": "10m", "render": True, "template": template}}
    assert report.count("skipped") == 1


def test_importing_twice_adds_nothing_even_after_edits(hound):
    hound.add("https://c.example/", name="one")
    table = f"name,url,every\none,{A},1d\none,{A},2d\none,{A},2d\n"
    assert [entry.name for entry in bring(hound, table)[0].watches] == ["one-2", "one-3", "one-3"]
    hound.edit("one-2", name="renamed", url=B)
    report, watches = bring(hound, table)
    assert (report.count("present"), list(watches)) == (3, ["one", "renamed", "one-3"])
    hound.remove("one-3")
    assert len(bring(hound, table)[1]) == 3


def test_a_tag_of_the_store_lends_no_credentials(hound, tmp_path):
    (tmp_path / "tags.yaml").write_text("tags: {work: {headers: {X-Key: '${KEY}'}}, news: {every: 1d}}")
    hound.apply(tmp_path / "tags.yaml")
    report, watches = bring(hound, f"{A} work, news")
    assert (watches["a.example"]["tags"], report.watches[0].omissions[0].what) == (["news"], "tag work")


def test_the_caller_may_refuse_a_watch(hound):
    def admit(settings):
        if settings["url"] == A:
            raise ConfigError("it is private", "url")

    refused, taken = import_upload(hound.database, f"{A}\n{B}".encode(), "file", admit=admit).watches
    assert (refused.omissions[0].why, taken.outcome, len(hound.watches())) == ("it is private", "created", 1)


def test_the_command(hound, tmp_path, capsys):
    (file := tmp_path / "list.txt").write_text(f"{A}\nnonsense\n")
    assert run(["import", str(file), "--dry-run", "-f", "table"]) == 0
    output = capsys.readouterr()
    assert "created  a.example" in output.out
    assert "1 watch would be created, 0 already there, 1 skipped" in output.err
    assert hound.watches() == []
    assert run(["import", str(file)]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["name"] == hound.watches()[0].name
    assert run(["import", str(tmp_path / "absent")]) == 2
