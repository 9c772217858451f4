"""Whatever a file holds, an import refuses it or accounts for it, and what it stores is a valid watch."""

import io
import json
import os
import tempfile
import zipfile
from pathlib import Path

import msgspec
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehound.config.secrets import REFERENCE
from pagehound.errors import UsageError
from pagehound.hound import Hound
from pagehound.importers.changedetection.model import Entry
from pagehound.importers.importer import import_upload

URL = "https://a.example/"
fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 40)))


def joined(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


words = st.sampled_from(["p", "//p", "/a+/", "json:$.a", "jq:.a[]", "true", "5", "${HOME}", URL]) | joined(
    *("p", "//", "/", "xpath:", "json:", "jq:", ".a", "[", "]", "(", ")", "(?", "|", ",", "\\", '"', "'", " ", "\n"),
    *(":contains(", "@", "${HOME}", "{{", "json://", URL, "*", "{9}", "/i", "/L", "\0", "source:"),
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
rules = st.lists(words, max_size=3)


def some(keys, value):
    return st.dictionaries(st.sampled_from(keys), value, max_size=4)


def attempt(content, entries=None):
    content = content.encode() if isinstance(content, str) else content
    with tempfile.TemporaryDirectory() as folder, Hound(Path(folder) / "store.db") as hound:
        try:
            report = import_upload(hound.database, content, "file")
        except UsageError:
            assert entries is None
            assert not hound.watches()
            return
        assert entries in (None, len(report.watches))
        assert all(entry.omissions for entry in report.watches if entry.outcome == "skipped")
        stored = hound.dump()["watches"]
        assert len(stored) == report.count("created")
        for watch in stored:
            sent = [value for key, value in watch.items() if key not in ("name", "tags", "template", "ignore", "when")]
            assert not REFERENCE.search(json.dumps(sent))
        assert import_upload(hound.database, content, "file").count("created") == 0


TEXT_RULES = [field.name for field in msgspec.structs.fields(Entry) if field.type == list[str]]
cd_watches = st.builds(
    lambda a, b: {"url": URL} | a | b, some(TEXT_RULES, rules), st.just({}) | some(Entry.__struct_fields__, values)
)
FILTERS = ["css", "xpath", "jq", "grep", "grepi", "re.sub", "re.findall", "element-by-id", "element-by-x", "sort"]
options = some(["selector", "path", "exclude", "skip", "maxitems", "re", "text", "pattern", "repl"], words | values)
steps = st.just("html2text") | st.dictionaries(st.sampled_from(FILTERS), words | options, min_size=1, max_size=1)
JOB_KEYS = ["url", "name", "tags", "data", "data_as_json", "params", "headers", "timeout", "proxy", "method", "filter"]
jobs = st.builds(
    lambda chain, rest: {"url": URL, "filter": chain} | rest,
    st.lists(steps, max_size=4),
    st.just({}) | some(JOB_KEYS, values),
)
selectors = st.lists(st.fixed_dictionaries({"type": st.sampled_from(["css", "xpath", "js"]), "expr": words}))
monitors = st.builds(
    lambda frame, rest: {"uri": URL, "config": json.dumps({"selections": [{"frames": [frame]}]})} | rest,
    some(["includes", "excludes"], selectors),
    some(["uri", "name", "tags", "config", "schedule"], values),
)


@fuzz
@given(st.lists(cd_watches | values, min_size=1, max_size=6))
def test_changedetection(watches):
    attempt(json.dumps({"watching": dict(enumerate(watches))}), len(watches))


@fuzz
@given(st.lists(jobs, min_size=1, max_size=6))
def test_jobs(documents):
    attempt("\n---\n".join(map(json.dumps, documents)), len(documents))


@fuzz
@given(st.lists(monitors | values, min_size=1, max_size=6))
def test_distill(data):
    attempt(json.dumps({"data": data}), len(data))


@fuzz
@given(
    st.sampled_from(["", "<opml>", "<DL><DT>", "url: ", "url,css,every,minutes\n", '{"data":']),
    st.lists(
        joined(URL, "<outline ", "</outline>", f'xmlUrl="{URL}"', "/>", f'<a href="{URL}">', "<dl>", "</dl>", "<h3>")
        | joined(URL, ",", '"', "\n", "\n---\n", "&a ", "*a", ": ", "&#0;", "<!--", "\t", "9" * 30)
    ).map("".join),
)
def test_text(start, text):
    attempt(start + text)


def _parts():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([URL, 5, True])
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        workbook = {name: archive.read(name) for name in archive.namelist() if "theme" not in name}
    store = {"changedetection.json": b"{}", "a/watch.json": json.dumps({"url": URL}).encode()}
    return [workbook, store | {"a/history.txt": b"1,a.br", "a/a.br": b"\x0b\x01\x80abc\x03"}]


def _damaged(content, data):
    start = data.draw(st.integers(0, len(content)))
    return content[:start] + (patch := data.draw(st.binary(min_size=1, max_size=3))) + content[start + len(patch) :]


@fuzz
@given(st.sampled_from(_parts()), st.booleans(), st.data())
def test_damaged_archives(parts, inside, data):
    file, victim = io.BytesIO(), data.draw(st.sampled_from(list(parts)))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), _damaged(content, data) if inside and name == victim else content)
    attempt(file.getvalue() if inside else _damaged(file.getvalue(), data))
