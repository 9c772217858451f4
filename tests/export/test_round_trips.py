"""What a writer wrote, another program's reader gives back."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from pagehound.export import FORMATS
from pagehound.record import Layout, Record

AWKWARD = st.sampled_from([*"\"\\\t\n\r,'=-<>& n日\0\x1b\u2028\uffff", "\r\n", "]]>", "?>", "_x0041_"])
texts = st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=12).map("".join)
hostile = st.lists(AWKWARD | st.characters(), max_size=6).map(lambda parts: "".join(parts) + "\ud800")
pairs = st.lists(st.tuples(texts, texts), min_size=1, max_size=4)
LAYOUT = Layout(groups={"g": ("a", "b")})


def json_values(strings):
    scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    return st.recursive(
        scalars | strings,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=2),
        max_leaves=6,
    )


def page(rows):
    return [Record("u", 200, groups={"g": [{"a": a, "b": b} for a, b in rows]})]


def escaped_rows(data, name):
    def plain(cell):
        return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), cell)

    for line in data.decode().split("\n")[1:-1]:
        cells = re.findall(r'"((?:[^"\\]|\\.)*)"', line) if name.startswith("csv") else line.split("\t")
        yield tuple(map(plain, cells))


@given(value=json_values(texts))
def test_json(written, value):
    records = [Record(fields={"v": value})]
    assert json.loads(written(records, Layout(("v",)), "jsonl"))["fields"]["v"] == value
    assert json.loads(written(records, Layout(("v",)), "json"))[0]["fields"]["v"] == value


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("tsv", "\t")])
@given(rows=pairs)
def test_csv(written, name, delimiter, rows):
    text = written(page(rows), LAYOUT, name, exact=True).decode()
    found = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    assert [(row["a"], row["b"]) for row in found] == rows


@pytest.mark.parametrize("name", ["csv-full", "tsv-full", "csv-simple", "tsv-simple"])
@given(rows=pairs)
def test_escaped_formats(written, name, rows):
    found = list(escaped_rows(written(page(rows), LAYOUT, name, exact=True), name))
    values = [row[4] for row in found] if name.endswith("full") else [cell for row in found for cell in row]
    assert values == [re.sub("\r\n|[\r\v\f\x85\u2028\u2029]", "\n", cell) for row in rows for cell in row]


@given(name=texts, value=texts)
def test_xml(written, name, value):
    def legal(text):
        return re.sub("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", "\ufffd", text)

    [field] = ElementTree.fromstring(written([Record(fields={name: value})], Layout((name,)), "xml"))[0]
    assert (field.get("name"), field.text or "") == (legal(name), legal(value))


@settings(max_examples=25)
@given(rows=pairs, number=st.floats(allow_nan=False, allow_infinity=False))
def test_xlsx(written, rows, number):
    sheet = load_workbook(io.BytesIO(written(page([*rows, (number, True)]), LAYOUT, "xlsx", exact=True)))["g"]
    *found, last = [row[2:4] for row in sheet.iter_rows(min_row=2, values_only=True)]
    assert [tuple(unescape(cell or "") for cell in row) for row in found] == rows
    assert last == (number, True)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15)
@given(label=hostile, value=json_values(hostile))
def test_surrogates_and_control_characters_give_valid_files(written, name, label, value):
    record = Record(label, groups={label: [{label: value}, {label: "end"}]})
    data = written([record], Layout(groups={label: (label,)}), name, width=80)
    if name == "xlsx":
        assert load_workbook(io.BytesIO(data)).active["C3"].value == "end"
    elif name == "xml":
        assert ElementTree.fromstring(data)[0][1][0].text == "end"
    else:
        assert "end" in data.decode()
