import pytest

PAGE = "<h1>Lamp</h1><a href=/x>more</a><b class=price>$19.90</b><!-- tracker -->"


def test_inline_rules_keep_their_order(cli):
    cli.file("a.html", PAGE)
    rules = ["--xpath", "link", "//a", "--attr", "link", "href", "--css", "price", ".price", "--as", "price", "price"]
    rules += ["--limit", "price", "1", "--pattern", "<H1>{%}</H1>", "--message", "Now: %1", "--lacks", "off", "-50%"]
    assert cli("extract", "a.html", *rules, "-f", "csv").out.splitlines() == [
        "url,status,link,price,message,off,error",
        "a.html,,/x,19.9,Now: Lamp,true,",
    ]


def test_every_kind_of_source_in_order(cli, site):
    site["/1"] = site["/2"] = "<h1>web</h1>"
    cli.file("pages/b/2.HTML", "<h1>two</h1>")
    cli.file("pages/1.htm", "<h1>one</h1>")
    cli.file("pages/logo.png", b"\x89PNG\0")
    cli.file("urls.txt", f"\ufeffMy pages\r\n\r\n{site.url('/2')}\r\n")
    ran = cli("extract", "pages", "-", site.url("/1"), "--urls", "urls.txt", "--css", "t", "h1", stdin=b"<h1>in</h1>")
    assert [record["fields"]["t"][0] for record in ran.lines] == ["one", "two", "in", "web", "web"]


def test_a_failed_source_exits_1_and_the_rest_is_done(cli):
    cli.file("a.html", PAGE)
    ran = cli("extract", "b.html", "a.html", "--css", "t", "h1", "--contains", "s", "lamp", status=1)
    assert [record["searches"]["s"] for record in ran.lines] == [None, {"match": True, "count": 1}]
    assert "b.html: cannot read the file" in ran.err


def test_the_terminal_says_what_matched_nothing(cli):
    cli.file("a.html", PAGE)
    ran = cli("extract", "a.html", "--css", "t", "h1 > span", "--contains", "s", "tracker")
    assert "t matched nothing: `h1` has 1 match, but the next step, `> span`, has none" in ran.err
    assert "only in the HTML" in ran.err


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--css", "t", "h1["], "--css t: invalid CSS"),
        (["-t", "bad.yaml"], "bad.yaml:2: fields.t.cs: unknown key"),
        (["--css", "title", "h1", "--limit", "titel", "1"], "did you mean 'title'"),
        (["--css", "a", "a", "--css", "b", "b", "-f", "csv-simple"], "a, b"),
        (["--pattern", "{%,x}"], "--pattern"),
        (["-o", "missing/out.csv"], "missing"),
        (["--header", "oops"], "Name: value"),
    ],
)
def test_bad_input_exits_2_before_any_fetch(cli, site, words, told):
    cli.file("bad.yaml", "fields:\n  t: {cs: h1}\n")
    assert told in cli("extract", site.url(), *words, status=2).err
    assert site.seen == []


def test_the_output_file_names_its_format(cli):
    cli.file("a.html", PAGE)
    cli("extract", "a.html", "--css", "t", "h1", "-o", "out.tsv")
    assert (cli.folder / "out.tsv").read_text("utf-8-sig").splitlines() == ["url\tstatus\tt\terror", "a.html\t\tLamp\t"]


def test_fetch_options_reach_the_server(cli, site, monkeypatch):
    site["/"] = PAGE
    monkeypatch.setenv("KEY", "k")
    cli("extract", site.url(), "-H", "X-Key: ${KEY}", "--cookie", "a=1; b=2", "--auth", "me:pw", "--body", "q=1")
    (request,) = site.seen
    assert (request.method, request.body, request.headers["X-Key"]) == ("POST", b"q=1", "k")
    assert (request.headers["Cookie"], request.headers["Authorization"]) == ("a=1; b=2", "Basic bWU6cHc=")


def test_a_suggested_template_extracts_its_examples(cli):
    cli.file("a.html", PAGE)
    cli.file("t.yaml", cli("suggest", "a.html", "--example", "price", "19.90", "--example", "title", "Lamp").out)
    assert cli("extract", "a.html", "-t", "t.yaml").lines[0]["fields"] == {"price": 19.9, "title": "Lamp"}
