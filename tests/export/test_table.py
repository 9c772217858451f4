import io
import threading
import unicodedata

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from pagehound.export import printable, write_table
from pagehound.record import Layout, Record


def table(header, rows, width=80, colour=False):
    stream = io.BytesIO()
    write_table(header, rows, stream, width=width, colour=colour)
    return stream.getvalue().decode()


def test_columns_line_up_and_long_values_wrap():
    assert table(["name", "note"], [["日本語", "one two three four"], ["a", "x\ny"]], 22).splitlines() == [
        "name    note",
        "──────  ──────────────",
        "日本語  one two three",
        "        four",
        "a       x",
        "        y",
    ]


def test_too_many_columns_become_blocks():
    assert table(["a", "b"], [["x" * 10, "y" * 10]], 15).splitlines() == [
        "a  " + "x" * 10,
        "b  " + "y" * 10,
        "",
    ]


def test_without_a_width_nothing_wraps_and_one_huge_cell_pads_no_other_row():
    *_, huge, small = table(["a", "b"], [["x " * 5000, "1"], ["y", "2"]], None).splitlines()
    assert (huge.count("x"), len(small)) == (5000, 103)


@given(st.lists(st.lists(st.text("xy 日😀\n\u0301", max_size=40), min_size=3, max_size=3)), st.integers(8, 90))
def test_every_character_is_shown_within_the_width(rows, width):
    text = table(["a", "b", "c"], rows, width)
    assert max(map(cell_len, text.split("\n"))) <= width
    assert all(text.count(letter) == str(rows).count(letter) for letter in "xy日😀")


@given(st.text(st.characters(categories=["Cc", "Cs", "Ll"])))
def test_no_control_code_reaches_the_terminal(text):
    shown = table([text], [[text]]) + printable(text)
    assert not {unicodedata.category(character) for character in shown.replace("\n", "")} & {"Cc", "Cs"}


def test_control_codes_are_spelt_out():
    assert printable("a\x1b[2J\x9b\u202eb\r\nc\td") == "a\\x1b[2J\\x9bb\nc d"


def test_colour_is_only_on_request():
    assert "\x1b[1ma\x1b[0m" in table(["a"], [["b"]], colour=True)
    assert "\x1b" not in table(["a"], [["b"]])


def test_rows_after_the_sample_all_arrive_in_order():
    numbers = [str(number) for number in range(1200)]
    assert table(["n"], ([number] for number in numbers)).splitlines()[2:] == numbers


def test_a_stalled_source_does_not_hold_back_its_first_rows():
    flushed = threading.Event()

    class Terminal(io.BytesIO):
        def flush(self):
            flushed.set()

    def rows():
        yield ["first"]
        assert flushed.wait(60)
        assert b"first" in stream.getvalue()
        yield from (["second"], ["third"])

    stream = Terminal()
    write_table(["n"], rows(), stream, width=80, colour=False)
    assert stream.getvalue().decode().splitlines()[2:] == ["first", "second", "third"]


def test_a_page_with_groups_is_a_block(written, shop, lamp, gone):
    assert written([lamp, gone], shop, "table", 80).decode().splitlines() == [
        "https://shop.example/lamp  (200)",
        "title  Lamp",
        "       Lampe",
        "price  19.9",
        "sale   true",
        "",
        "offers: 2 rows",
        "seller  title",
        "──────  ─────",
        "ann     new",
        "bo",
        "",
        "https://shop.example/gone  (404)",
        "error: not found",
    ]


def test_several_pages_are_rows(written, lamp, gone):
    assert written([lamp, gone], Layout(("price",)), "table", 80).decode().splitlines() == [
        "url                        status  price",
        "─────────────────────────  ──────  ─────",
        "https://shop.example/lamp  200     19.9",
        "https://shop.example/gone  404",
        "  error: not found",
    ]


def test_files_have_no_status_column(written):
    assert written([Record("a.html"), Record("b.html")], Layout(), "table").split()[0::2] == [
        b"url",
        b"a.html",
    ]
