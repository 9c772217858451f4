import json

import pytest
from support.site import Reply

from pagehound.importers.importer import import_upload

PAGE = "<h1>{}</h1>\n<ul id=list>\n<li>Seen <i>{}</i></li>\n<li class=v>Version <a href=/{}>{}</a></li>\n</ul>"
PARTS = ("heading", "seen", "link", "version")


def bring(hound, text):
    return import_upload(hound.database, text.encode(), "urls.yaml").watches


@pytest.mark.parametrize(
    ("filters", "noticed"),
    [
        ([], "heading seen link version"),
        (["html2text", "strip"], "heading seen version"),
        ("css:#list,html2text", "seen version"),
        ([{"css": "li.v"}], "link version"),
        ([{"xpath": "//a/@href"}], "link"),
        ('css:li:contains("Version"),html2text', "version"),
        ('css:#list,css:li:contains("Seen"),html2text', "seen"),
        ([{"element-by-id": "list"}, {"element-by-class": "v"}, "html2text"], "version"),
        ([{"css": {"selector": "li", "maxitems": 1}}, "html2text"], "seen"),
        ([{"css": {"selector": "ul", "exclude": "i"}}, "html2text"], "version"),
        (["html2text", {"grep": "Vers.on"}], "version"),
        ([{"css": "ul"}, "html2text", {"grep": "Version"}], "version"),
        ([{"css": "ul"}, "html2text", {"delete_lines_containing": "Seen"}], "version"),
        (["html2text", {"re.sub": {"pattern": r"Seen \d+", "repl": "x"}}], "heading version"),
        ([{"re.findall": r"href=/\d"}], "link"),
        (["html2text", {"grep": r"^  \* Version"}], "heading seen version"),
        ([{"css": "li:nope"}, "html2text", {"grepi": "Version"}], "heading seen version"),
        ([{"css": "ul"}, {"shellpipe": "cut -c1"}, "html2text"], "seen link version"),
    ],
)
def test_what_a_filter_chain_notices(hound, site, filters, noticed):
    bring(hound, json.dumps({"url": site.url(), "filter": filters}))
    values, outcomes = [1] * len(PARTS), []
    for step in range(len(PARTS) + 1):
        site["/"] = PAGE.format(*values)
        outcomes.append(hound.check()[0].outcome)
        values[step % len(PARTS)] = 2
    assert outcomes == ["first", *("changed" if part in noticed else "unchanged" for part in PARTS)]


def test_a_request_is_sent_as_the_job_had_it(hound, site):
    site["/form"] = site["/json"] = Reply("ok")
    form = f"url: {site.url('/form#two')}\ndata: {{q: a b, n: 4}}\ncookies: {{id: 007}}\n"
    bring(hound, f"{form}---\nurl: {site.url('/json')}\ndata: {{n: 4}}\ndata_as_json: true\n")
    assert not site.seen
    hound.check()
    sent = {request.path: request for request in site.seen}
    assert (sent["/form"].method, sent["/form"].body, sent["/json"].body) == ("POST", b"q=a+b&n=4", b'{"n":4}')
    assert sent["/form"].headers["Cookie"] == "id=007"


def test_bad_jobs_cost_only_themselves(hound, tmp_path):
    ran = tmp_path / "ran"
    bomb = "a0: &a0 " + "x" * 1000 + "".join(f"\na{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(5))
    jobs = [f"command: touch {ran}", "url: [", f"{bomb}\nurl: https://a.example/\ndata: *a5", "url: file:///etc/hosts"]
    *bad, good = bring(hound, "\n---\n".join([*jobs, "# a comment", "navigate: https://a.example/\nmax_tries: 3"]))
    assert [entry.outcome for entry in bad] == ["skipped"] * 4
    reasons = [entry.omissions[0].why for entry in bad]
    assert all(word in why for word, why in zip(("command", "YAML", "aliases", "only http"), reasons, strict=True))
    assert "render" in good.settings
    assert [omission.what for omission in good.omissions] == ["max_tries"]
    assert not ran.exists()
