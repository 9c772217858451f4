import io
import shutil
import subprocess
from datetime import datetime

from openpyxl import load_workbook
from support.programs import need

from pagehound.export import Output, sheets, write_appended, write_file
from pagehound.record import Layout, Record

VALUE = Layout(("v",))


def opened(data):
    return load_workbook(io.BytesIO(data))


def pages(*values):
    return [Record("https://shop.example/", 200, {"v": value}) for value in values]


def column(sheet, letter="C"):
    return [cell.value for cell in sheet[letter][1:]]


def test_a_sheet_has_a_frozen_header_and_filters(written, shop, lamp, gone):
    sheet = opened(written([lamp, gone], shop, "xlsx"))["offers"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:H4")
    assert list(sheet.values)[2:] == [
        (lamp.url, 200, "Lamp\nLampe", 19.9, "bo", None, True, None),
        (gone.url, 404, None, None, None, None, None, "not found"),
    ]


def test_cells_are_typed_and_text_stays_text(written):
    texts = ["007", "=1+1", "{=A1}", "<r>a</r>", "https://a.example/", "2027-02-30", "1066-10-14"]
    sheet = opened(written(pages([5], 10**17 + 1, "2027-03-07", *texts), VALUE, "xlsx"))["pages"]
    assert column(sheet) == [5, "100000000000000001", datetime(2027, 3, 7), *texts]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    assert column(opened(written(pages("2027-03-07"), VALUE, "xlsx", exact=True)).active) == ["2027-03-07"]


def test_every_group_gets_a_legal_sheet_of_its_own(written):
    groups = ["a/b", "A:B", "History", "long values", "'", "x" * 40, "x" * 41, "😀" * 20, "a_b (2)"]
    record = Record(groups={group: [{"v": group}] for group in groups})
    book = opened(written([record], Layout(groups=dict.fromkeys(groups, ("v",))), "xlsx"))
    assert [sheet["C2"].value for sheet in book] == groups
    assert book.sheetnames[:3] == ["a_b", "A_B_2", "History_2"]


def test_a_value_too_long_for_a_cell_is_kept_whole(written):
    text = "ab😀" * 20_000
    book = opened(written(pages("x" * 32_767, text), VALUE, "xlsx"))
    fits, cut = column(book["pages"])
    assert fits == "x" * 32_767
    assert cut.startswith("ab😀") and cut.endswith("'long values']")
    assert "".join(column(book["long values"], "D")) == text
    assert set(column(book["long values"], "B")) == {"C3"}


def test_a_full_sheet_goes_on_in_another_also_when_appending(monkeypatch, tmp_path):
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    write_file(pages(1, 2, 3), VALUE, Output("xlsx"), tmp_path / "a.xlsx")
    stream = io.BytesIO()
    write_appended(tmp_path / "a.xlsx", pages(4, 5), VALUE, Output("xlsx"), stream)
    found = {sheet.title: column(sheet) for sheet in opened(stream.getvalue())}
    assert found == {"pages": [1, 2], "pages (2)": [3, 4], "pages (3)": [5]}


def test_libreoffice_shows_a_formula_as_text_and_its_copy_can_be_appended_to(tmp_path):
    write_file(pages("=1+1", "Größe 日本"), VALUE, Output("xlsx"), tmp_path / "book.xlsx")
    write_file(pages("=1+1", -2), VALUE, Output("csv"), tmp_path / "safe.csv")
    write_file(pages("=1+1"), VALUE, Output("csv", exact=True), tmp_path / "exact.csv")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    need(shutil.which("soffice"), "LibreOffice")
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
    subprocess.run([*command, "book.xlsx", "safe.csv", "exact.csv"], cwd=tmp_path, check=True, timeout=180)

    def shown(name):
        return column(load_workbook(tmp_path / "out" / name, data_only=True).active)

    assert shown("book.xlsx") == ["=1+1", "Größe 日本"]
    assert shown("safe.xlsx") == ["'=1+1", -2]
    assert shown("exact.xlsx") == [2]
    stream = io.BytesIO()
    write_appended(tmp_path / "out" / "book.xlsx", pages(3), VALUE, Output("xlsx"), stream)
    assert column(load_workbook(stream, data_only=True).active) == ["=1+1", "Größe 日本", 3]
