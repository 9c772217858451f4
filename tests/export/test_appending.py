import io
import json
from codecs import BOM_UTF8

import pytest
from openpyxl import load_workbook

from pagehound.export import FORMATS, ColumnsChanged, Output, write_appended, write_file
from pagehound.record import Layout, Record

FILE_FORMATS = [name for name in FORMATS if name != "table"]
TEXT_FORMATS = [name for name in FILE_FORMATS if name != "xlsx"]
LAYOUT = Layout(("v",))


def pages(*values):
    return [Record("u", 200, {"v": value}) for value in values]


def appended(path, records, name, layout=LAYOUT):
    stream = io.BytesIO()
    write_appended(path, records, layout, Output(name), stream)
    return stream.getvalue()


def contents(data, name):
    return [list(sheet.values) for sheet in load_workbook(io.BytesIO(data))] if name == "xlsx" else data


def assert_refused(path, name, layout=LAYOUT):
    stream, records = io.BytesIO(), iter(pages("new"))
    with pytest.raises(ColumnsChanged, match="cannot append to"):
        write_appended(path, records, layout, Output(name), stream)
    assert (stream.getvalue(), len(list(records))) == (b"", 1)


@pytest.fixture
def saved(tmp_path):
    def saved(name, records=None, edit=bytes, layout=LAYOUT):
        path = tmp_path / "saved"
        write_file(pages("a", "é") if records is None else records, layout, Output(name), path)
        path.write_bytes(edit(path.read_bytes()))
        return path

    return saved


@pytest.mark.parametrize("name", FILE_FORMATS)
@pytest.mark.parametrize("old", [[], ['a"\\\r\n\0_x0041_', "=1+1", "2027-03-07", 0.1 + 0.2, "x" * 140_000]])
def test_appending_equals_writing_all_at_once(saved, name, old):
    new = ["b"] if old else ["b", "c"]
    result = appended(saved(name, pages(*old)), pages(*new), name)
    assert contents(result, name) == contents(appended(None, pages(*old, *new), name), name)


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_awkward_column_names_are_recognised(saved, name):
    layout = Layout(groups={"g?>": ('=a,"b"\t\\', "é")})
    records = [Record("u", groups={"g?>": [dict.fromkeys(layout.groups["g?>"], "x")]})] * 2
    result = appended(saved(name, records, layout=layout), records, name, layout)
    assert contents(result, name) == contents(appended(None, records * 2, name, layout), name)


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_a_missing_or_empty_file_is_started(tmp_path, name):
    fresh = contents(appended(None, pages("a"), name), name)
    assert contents(appended(tmp_path / "out", pages("a"), name), name) == fresh
    (tmp_path / "out").write_bytes(BOM_UTF8)
    assert contents(appended(tmp_path / "out", pages("a"), name), name) == fresh


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.rstrip(b"\r\n"),
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: b"\r\n".join(data.splitlines()),
        lambda data: data.removeprefix(BOM_UTF8),
        lambda data: BOM_UTF8 + data.removeprefix(BOM_UTF8),
    ],
)
def test_a_file_saved_again_gets_whole_rows(saved, name, edit):
    result = appended(saved(name, edit=edit), pages("b"), name)
    whole = appended(None, pages("a", "é", "b"), name)
    assert result.decode("utf-8-sig").splitlines() == whole.decode("utf-8-sig").splitlines()


def test_the_line_ending_is_kept(saved):
    assert b"\r" not in appended(saved("csv", edit=lambda data: data.replace(b"\r", b"")), pages("b"), "csv")


def test_items_count_on_after_a_spreadsheet_dropped_the_quotes(saved):
    path = saved("csv-full", edit=lambda data: data.replace(b'"', b""))
    assert appended(path, pages("b"), "csv-full").endswith(b'"url","u"\n"6","field","","v","b"\n')


def test_indented_json_is_appended_to(saved):
    path = saved("json", edit=lambda data: json.dumps(json.loads(data), indent=2).encode())
    assert [page["fields"]["v"] for page in json.loads(appended(path, pages("b"), "json"))] == ["a", "é", "b"]


@pytest.mark.parametrize("name", [name for name in FILE_FORMATS if not name.endswith("full")])
def test_other_columns_are_refused(saved, name):
    assert_refused(saved(name), name, Layout(("w",)))


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_another_format_is_refused(saved, name):
    for other in {"csv", "tsv-full", "jsonl", "json", "xml", "xlsx"} - {name}:
        assert_refused(saved(other), name)


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_another_encoding_is_refused(saved, name):
    path = saved(name, pages("a" * 20_000, "é"), lambda data: data.decode("utf-8-sig").encode("cp1252"))
    assert_refused(path, name)


@pytest.mark.parametrize("name", ["csv", "csv-full", "csv-simple", "jsonl", "json", "xml", "xlsx"])
def test_a_file_that_ends_inside_a_value_is_refused(saved, name):
    assert_refused(saved(name, pages("a", "a, b" * 100), lambda data: data[:-200]), name)


def test_a_persons_formula_is_kept_and_their_own_sheet_is_never_dropped(saved, tmp_path):
    path = saved("xlsx").rename(tmp_path / "saved.xlsx")
    book = load_workbook(path)
    book.active["F2"] = "=B2*2"
    book.save(path)
    cell = load_workbook(io.BytesIO(appended(path, pages("b"), "xlsx"))).active["F2"]
    assert (cell.data_type, cell.value) == ("f", "=B2*2")
    book.create_sheet("notes")
    book.save(path)
    assert_refused(path, "xlsx")
