import pytest

from pagehound.errors import PageError
from pagehound.page import Page
from pagehound.page.feed import COLUMNS, read_entries

BASE = "https://news.test/feeds/all"


def rss(*items):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0" encoding="koi8-r"?><rss version="2.0"><channel>{entries}</channel></rss>'


def column(name, source):
    return [entry[name] for entry in read_entries(source, BASE)]


def test_rss():
    item = """<guid isPermaLink="false">7</guid><title>Чай &amp; co</title><link>/7?a=1&amp;copy=2</link>
        <pubDate>Sun, 07 Mar 2027 09:05:03 +0100</pubDate><author>ann@news.test (Ann)</author>
        <description><![CDATA[<p>One</p><p>t<b>wo</b></p><script>no()</script>]]></description>"""
    [entry] = read_entries(rss(item), BASE)
    assert tuple(entry) == COLUMNS
    assert list(entry.values()) == [
        *("7", "Чай & co", "https://news.test/7?a=1&copy=2"),
        *("2027-03-07T08:05:03+00:00", None, "Ann", "One two"),
    ]


def test_atom():
    source = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:7</id><title>a &lt;b&gt;</title>
        <link rel="self" href="self"/><link href="7"/><updated>2027-03-07T09:05:03Z</updated>
        <author><name>Bo</name></author><summary>short</summary>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>long</p><p>text</p></div></content>
        </entry><entry><id>urn:8</id></entry></feed>"""
    first, second = read_entries(source, BASE)
    assert list(first.values()) == [
        *("urn:7", "a <b>", "https://news.test/feeds/7"),
        *("2027-03-07T09:05:03+00:00", "2027-03-07T09:05:03+00:00", "Bo", "long text"),
    ]
    assert second["link"] is None


def test_the_id_falls_back_to_the_link_and_then_the_title():
    assert column("id", rss("<link>/a</link><title>A</title>", "<title>B</title>")) == [
        "https://news.test/a",
        "B",
    ]


def test_an_id_is_kept_as_written_and_is_no_link():
    [entry] = read_entries(rss("<guid>7</guid>"), BASE)
    assert (entry["id"], entry["link"]) == ("7", None)


def test_odd_dates():
    dates = ("Tue, 27 Dec 2005 13:30:33+0900", "soon", "45 Dec 2005 13:30", "")
    source = rss(*(f"<pubDate>{date}</pubDate>" for date in dates))
    assert column("published", source) == ["2005-12-27T04:30:33+00:00", None, None, None]


def test_slips_are_forgiven():
    source = rss("<title>Q&A&nbsp;\x0cnow</title>", "<title>b</title><description>x<br>y</description>")
    assert column("title", f"\n{source}<b>Warning</b>") == ["Q&A now", "b"]


def test_a_prefix_need_not_be_declared():
    source = rss("<description>short</description><content:encoded>long</content:encoded>")
    assert column("text", source) == ["long"]


def test_a_feed_may_be_empty():
    assert read_entries(rss(), BASE) == []


def test_a_feed_cut_off_anywhere_is_refused():
    source = rss("<title>a</title><rssId>1</rssId>", "<description><![CDATA[ends in </rss> or so]]></description>")
    for length in range(source.rindex("</rss>")):
        with pytest.raises(PageError, match=r"cut off|not an RSS"):
            read_entries(source[:length], BASE)


def test_other_pages_are_refused():
    with pytest.raises(PageError, match="not an RSS or Atom feed"):
        read_entries("<html><body>Please log in</body></html>", BASE)


def test_the_source_is_never_a_file_name(tmp_path):
    (tmp_path / "feed.xml").write_text(rss("<title>a</title>"))
    with pytest.raises(PageError, match="not an RSS or Atom feed"):
        read_entries(str(tmp_path / "feed.xml"), BASE)


def test_a_feed_as_a_page():
    page = Page(rss("<title>Чай</title><description>hot</description>").encode("koi8-r"), BASE, "text/html")
    assert (page.kind, page.text()) == ("feed", "Чай\nhot")


def test_a_title_inside_the_content():
    assert len(read_entries("<feed><entry><content>a<title/>b</content></entry></feed>", BASE)) == 1
