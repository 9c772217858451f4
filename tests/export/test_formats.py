import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from pagehound.errors import UsageError
from pagehound.export import FORMATS, Output, check_output, format_for, write
from pagehound.record import Layout, Problem, Record

TITLE = Layout(("title",))
TWO_GROUPS = Layout(groups={"a": ("x",), "b": ("y",)})


def titled(title):
    return Record("u", 200, {"title": title})


def test_the_extension_picks_the_format():
    assert [format_for(name) for name in ("a.CSV", "b.tar.Xlsx", "c.ndjson")] == ["csv", "xlsx", "jsonl"]
    with pytest.raises(UsageError, match=r"out\.doc.*\.jsonl.*csv-full"):
        format_for("out.doc")


@pytest.mark.parametrize(
    ("output", "layout", "message"),
    [
        (Output("yaml"), TITLE, "choose one of table"),
        (Output("csv"), TWO_GROUPS, "a, b.*--group"),
        (Output("xlsx", "c"), TWO_GROUPS, "no group 'c': choose one of a, b"),
        (Output("csv", "c"), TITLE, "has no groups"),
        (Output("tsv-simple"), Layout(("t",), {"g": ("x",)}, changes=True), "3: t, g, changes"),
        (Output("csv-simple"), Layout(), "has none"),
        (Output("xlsx"), Layout(tuple(map(str, range(16_384)))), "16,384 columns"),
    ],
)
def test_an_unsuitable_output_is_refused(output, layout, message):
    with pytest.raises(UsageError, match=message):
        check_output(output, layout)


def test_json_is_a_list_of_the_lines_of_jsonl(written, shop, lamp, gone):
    lines = [json.loads(line) for line in written([lamp, gone], shop, "jsonl").splitlines()]
    assert lines == json.loads(written([lamp, gone], shop, "json")) == [lamp.to_dict(), gone.to_dict()]
    assert json.loads(written([], shop, "json")) == []


def test_csv_has_a_row_per_group_row_and_keeps_a_failed_page(written, shop, lamp, gone):
    assert written([lamp, gone], shop, "csv").decode().split("\r\n") == [
        "url,status,title,price,seller,offers.title,sale,error",
        'https://shop.example/lamp,200,"Lamp\nLampe",19.9,ann,new,true,',
        'https://shop.example/lamp,200,"Lamp\nLampe",19.9,bo,,true,',
        "https://shop.example/gone,404,,,,,,not found",
        "",
    ]


def test_built_in_columns_give_way_to_rules(written):
    layout = Layout(("status", "time"), {"links": ("url",)}, ("error",), True, ("time", "depth"))
    assert written([], layout, "tsv").decode().split() == [
        *("page.url", "page.status", "page.time", "depth"),
        *("status", "time", "url", "error", "highlighted", "page.error"),
    ]


def test_a_group_can_be_picked(written):
    record = Record("u", groups={"a": [{"x": 1}], "b": [{"y": 2}]})
    assert written([record], TWO_GROUPS, "csv", group="b") == b"url,status,y,error\r\nu,,2,\r\n"


def test_any_json_value_fits_a_cell(written):
    record = titled([1, None, False, {"a": [2]}, [3, 4]])
    assert b'"1\n\nfalse\n{""a"":[2]}\n[3,4]"' in written([record], TITLE, "csv")


def test_full_numbers_values_and_names_each_of_several_pages(written, shop, lamp, gone):
    assert written([lamp, gone], shop, "tsv-full").decode().replace("\t", "|").splitlines() == [
        "item|type|group|field|value",
        "1|field||url|https://shop.example/lamp",
        "2|field||title|Lamp",
        "3|field||title|Lampe",
        "4|field||price|19.9",
        "5|field||sale|true",
        "6|group|offers|seller|ann",
        "6|group|offers|title|new",
        "7|group|offers|seller|bo",
        "7|group|offers|title|",
        "8|field||url|https://shop.example/gone",
        "9|field||error|not found",
    ]


def test_full_names_a_lone_page_only_on_request(written):
    layout = Layout(changes=True, extra=("time",))
    record = Record("u", highlighted='a\\"b"\r\nc', extra={"time": "noon"})
    assert written([record], layout, "csv-full").decode().splitlines() == [
        "item,type,group,field,value",
        '"1","field","","time","noon"',
        r'"2","changes","","","a\\\"b\"\nc"',
    ]
    assert b'"1","field","","url","u"' in written([record], layout, "csv-full", several_pages=True)


def test_simple_has_a_row_per_match(written, lamp):
    assert written([lamp], TITLE, "csv-simple") == b'title\n"Lamp"\n"Lampe"\n'
    offers = Layout(groups={"offers": ("seller", "title")})
    assert written([lamp], offers, "tsv-simple") == b"seller\ttitle\nann\tnew\nbo\t\n"
    assert written([Record(highlighted="a\tb")], Layout(changes=True), "tsv-simple") == b"changes\na\\tb\n"


@pytest.mark.parametrize("name", [name for name in FORMATS if name[1:3] == "sv"])
def test_formulas_are_defused_unless_exact(written, name):
    for text in ("=1+1", "+a", "-1-1", "@a", "\ta", "\ra", "-1\n"):
        assert b"'" in written([titled(text)], TITLE, name)
        assert b"'" not in written([titled(text)], TITLE, name, exact=True)
    for value in ("-1", "+1.5", "-.5e-3", -2, "a=b", ""):
        assert b"'" not in written([titled(value)], TITLE, name)


def test_xml_holds_the_whole_record(written, shop, lamp, gone):
    layout = Layout(shop.fields, shop.groups, shop.searches, True, ("depth",))
    lamp.highlighted, lamp.extra, lamp.problems = "a < b", {"depth": 0}, [Problem("price", "n/a", "no price")]
    first, second = ElementTree.fromstring(written([lamp, gone], layout, "xml"))
    assert first.attrib == {"url": lamp.url, "status": "200", "depth": "0"}
    assert [field.text for field in first.findall("field")] == ["Lamp", "Lampe", "19.9"]
    assert [field.text for field in first.findall("group[@name='offers']/field")] == ["ann", "new", "bo"]
    assert first.find("search").attrib == {"name": "sale", "match": "true", "count": "2"}
    assert (first.findtext("changes"), first.find("problem").get("raw")) == ("a < b", "n/a")
    assert [(child.tag, child.text) for child in second] == [("error", "not found")]


@pytest.mark.parametrize("name", ["jsonl", "json", "csv", "xml", "tsv-simple"])
def test_a_record_is_flushed_before_the_next_is_awaited(name):
    pipe = io.BytesIO()
    stream = io.BufferedWriter(pipe)

    def records():
        yield titled("first")
        assert b"first" in pipe.getvalue()
        yield titled("second")

    write(records(), TITLE, Output(name), stream)
    assert b"second" in pipe.getvalue()


def test_the_common_formats_import_no_heavy_library():
    script = """
import io, sys
from pagehound.export import Output, write
from pagehound.record import Layout, Record
for name in ("jsonl", "csv", "table"):
    write([Record("u")], Layout(), Output(name), io.BytesIO(), terminal_width=80)
print(*{"xlsxwriter", "openpyxl"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == []
