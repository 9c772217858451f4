import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import PageError
from pagehound.page import Page

ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'
JSON_FEED = b'{"version": "https:\\/\\/jsonfeed.org\\/version\\/1", "items": []}'


def xml(label):
    return f'<?xml version="1.0" encoding="{label}"?><a>Чай</a>'


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        (b"<p>hi", None, "html"),
        (b"<p>hi", "text/plain", "text"),
        (b"<html>Log in", "application/rss+xml", "html"),
        (b"<html>Not found", "application/pdf", "html"),
        (b"%PDF-1.4", "text/html", "pdf"),
        (b'<?xml version="1.0"?><!-- c --><rss>', "text/html", "feed"),
        (ATOM.encode("utf-16"), None, "feed"),
        (b"<feed><product/></feed>", "text/xml", "xml"),
        (b"<rdf:RDF><Person/></rdf:RDF>", "application/rdf+xml", "xml"),
        (b'<rdf:RDF xmlns="http://purl.org/rss/1.0/">', "text/xml", "feed"),
        (xml("utf-16").encode("utf-16-be"), None, "xml"),
        (b"[1]", None, "json"),
        (JSON_FEED, "application/feed+json", "json"),
        (JSON_FEED, "application/rss+xml", "json"),
        (JSON_FEED, "text/plain", "json"),
        (b"\x89PNG\0\0", None, "binary"),
    ],
)
def test_kinds(body, content_type, kind):
    assert Page(body, content_type=content_type).kind == kind


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<meta charset=koi8-r>Чай".encode("koi8-r"), "text/html"),
        ("<meta charset=koi8-r>Чай".encode("cp1251"), 'text/html; charset="windows-1251"'),
        ("<meta charset=koi8-r>Чай".encode("koi8-r"), "text/html; charset=nonsense"),
        ("Чай".encode("utf-8-sig"), "text/html; charset=koi8-r"),
        (xml("iso-8859-5").encode("iso-8859-5"), "text/xml"),
        (xml("iso-8859-5").encode("koi8-r"), "text/xml; charset=koi8-r"),
        (xml("iso-8859-5").encode("utf-8-sig"), "text/xml; charset=koi8-r"),
        (xml("IBM855").encode("cp855"), "text/xml"),
        (xml("utf-16").encode("utf-16"), "text/xml"),
        (xml("utf-16").encode("utf-16-le"), "text/xml"),
        (codecs.BOM_UTF16_BE + xml("utf-16").encode("utf-16-be"), None),
        (xml("utf-16").encode(), "text/xml"),
        (xml("zlib").encode(), "text/xml"),
        ('<a><meta charset="koi8-r"/>Чай</a>'.encode(), "text/xml"),
        ('["<meta charset=koi8-r>Чай"]'.encode(), "application/json; charset=iso-8859-1"),
        ("<meta charset=koi8-r> Чай".encode(), "text/plain"),
        ("<meta charset=koi8-r> Чай с молоком и сахаром, пожалуйста".encode("cp1251"), "text/plain"),
        ("<meta charset=koi8-r>Чай", "text/html; charset=koi8-r"),
    ],
)
def test_decoding(body, content_type):
    page = Page(body, content_type=content_type)
    assert "Чай" in page.text()
    assert "Чай" in page.source
    assert not page.source.startswith("\ufeff")


def test_the_tree_is_a_browsers():
    page = Page("<table><td>1</table><noscript><p>on</p></noscript>")
    assert page.tree().select_one("table > tbody > tr > td").text == "1"
    assert page.tree().select_one("p") is None
    assert page.tree(noscript=True).select_one("p").text == "on"


def test_remove_leaves_the_whole_page_intact():
    page = Page("<p>news<p class=ad>buy")
    assert (page.text(remove=".ad"), page.text()) == ("news", "news\nbuy")


def test_the_text_of_json_ignores_key_order_and_layout():
    assert Page(b'{"b":1,"a":[2]}').text() == Page(b'{ "a": [ 2 ],\n"b": 1 }').text()
    assert Page(b'{"b":1}').text() != Page(b'{"b":2}').text()


def test_the_text_of_xml_has_a_line_for_each_value():
    assert Page(b"<a><b>1</b><c><![CDATA[2]]></c></a>", content_type="text/xml").text() == "1\n2"


def test_what_a_page_declares():
    page = Page(
        '<html lang=de-CH><base href="/shop/"><script type="application/ld+json">{"a": 1}</script>',
        url="https://a.test/x/y",
    )
    assert (page.language, page.base_url, page.json_ld) == ("de-CH", "https://a.test/shop/", [{"a": 1}])


@pytest.mark.parametrize(
    ("content_type", "cause"),
    [("image/png", "not a page.*image/png"), ("application/json", "not valid JSON")],
)
def test_unreadable_pages_name_their_cause(content_type, cause):
    with pytest.raises(PageError, match=cause):
        Page(b"{oops", content_type=content_type).text()


PIECES = [
    b"<rss>",
    b"</rss>",
    b"<item>",
    b"</item>",
    b"<title>",
    b"<link>",
    b"<![CDATA[",
    b"]]>",
    b"&#",
    b"{",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=4)).map(b"".join),
    st.sampled_from([None, "text/html", "text/xml", "text/plain", "application/json", "application/rss+xml"]),
)
def test_any_bytes_give_tidy_text_or_a_page_error(body, content_type):
    try:
        text = Page(body, content_type=content_type).text()
    except PageError as error:
        assert error.kind == "unreadable"
    else:
        assert all(line and line == " ".join(line.split()) for line in text.splitlines())


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"])
@pytest.mark.parametrize("charset", ["utf-8", "latin1", "utf-16", "Shift_JIS", "iso-2022-kr", "no-such-thing"])
def test_the_encoding_is_the_same_with_or_without_a_tree(mark, charset):
    body, kind = mark + b"<meta charset=koi8-r><p>\xe4", f"text/html; charset={charset}"
    assert Page(body, content_type=kind).encoding == Page(body, content_type=kind).tree().encoding
