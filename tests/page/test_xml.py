import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import PageError
from pagehound.page.xml import parse_xml


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('\n<?xml version="1.0"?><a>1</a>', "1"),
        ('<!-- made by -- us --><?xml version="1.0"?><a>1</a>', "1"),
        ('<!DOCTYPE a PUBLIC "x" "a.dtd"><a>&eacute;&nbsp;&LT;&amp;lt;</a>', "é\xa0<&lt;"),
        ("<!DOCTYPE a [<!-- it's --><!ENTITY x \"]>\"><!ENTITY y '&x;<b>!</b>'>]><a>&y;</a>", "]>!"),
        ("<a>R&D &unknown; 1 < 2 <3</a>", "R&D &unknown; 1 < 2 <3"),
        ("<a>x\x0b\x00&#1;&#233;</a>", "xé"),
        ("<a>&<![CDATA[&nbsp; <]]></a>", "&&nbsp; <"),
        ('<a xmlns:k="urn:k"><g:b k:c="1" m:d="&">1</g:b></a>', "1"),
        ("<a>1</a>\nPage made in 0.1 s", "1"),
    ],
)
def test_slips_are_mended(source, text):
    assert parse_xml(source).root.text == text


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("<a><b>1</b>", "cut off"),
        ("<a><a>1</a><b>", "cut off"),
        ("\n\n<a>&<b></a>", "not well-formed.*line 3"),
    ],
)
def test_tags_that_do_not_balance_are_refused(source, cause):
    with pytest.raises(PageError, match=cause):
        parse_xml(source)


@pytest.mark.parametrize(
    "entities",
    [
        '<!ENTITY e0 "&e0;">',
        "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 100}">' for n in range(6)) + '<!ENTITY e6 "ha">',
        f'<!ENTITY e1 "{"x" * 10_000}"><!ENTITY e0 "{"&e1;" * 1000}">',
    ],
    ids=["circular", "nested", "wide"],
)
def test_entity_bombs_are_refused(entities):
    with pytest.raises(PageError, match="entities"):
        parse_xml(f"<!DOCTYPE a [{entities}]><a>&e0;</a>")


def test_cdata_is_text_to_xpath():
    tree = parse_xml("<a><!-- <![CDATA[ -->1 <![CDATA[<2>]]></a>")
    assert tree.xpath("string(/a/text())") == "1 <2>"


def test_external_entities_are_not_loaded(tmp_path):
    (tmp_path / "note").write_text("private")
    source = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "note").as_uri()}">]><a>&x;</a>'
    assert parse_xml(source).root.text == "&x;"


@given(st.text(st.characters(exclude_characters="<", exclude_categories=["Cs"])) | st.text("&#x;1al]>\x01"))
def test_any_text_gives_a_tree(text):
    assert parse_xml(f"<a>{text}<b/></a>").select_one("b") is not None
