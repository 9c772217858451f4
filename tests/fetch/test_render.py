import asyncio
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from support.fetching import Fetching
from support.programs import need_chromium
from support.site import Reply

from pagehound.config.typed import read
from pagehound.errors import PageError
from pagehound.fetch.browser_setup import browser_problem
from pagehound.fetch.options import Render
from pagehound.fetch.render import browser, visit

SHOW = """<script>const show = (text) => document.body.append('[' + text + ']');
const get = async (url) => (await fetch(url)).text()</script><body>"""
LOGIN = [
    {"click": "#consent", "optional": True},
    {"type": "[name=user]", "text": "ann"},
    {"select": "select", "text": "Large"},
    {"type": "[name=password]", "text": "hush"},
    {"press": "Enter"},
    {"open": "start"},
]
FORM = """<form method=post action=/enter><input name=user><input name=password type=password>
<select name=size><option>Small<option value=l>Large</select><button>Go</button></form>"""


@pytest.fixture(scope="module", autouse=True)
def shared():
    need_chromium()
    with Fetching() as fetching:
        yield fetching


@pytest.fixture
def render(shared):
    return lambda url, plan=None, **settings: shared(url, render=read(plan or {}, Render), **settings)


def scripted(script):
    return f"{SHOW}<script>{script}</script>"


def script(source):
    return Reply(source, content_type="text/javascript")


def paths(site):
    return [seen.path for seen in site.seen]


def members_only(site, page):
    def enter(seen):
        assert seen.body == b"user=ann&password=hush&size=l"
        return Reply(status=303, headers={"Location": "/home", "Set-Cookie": "id=7; HttpOnly"})

    site["/login"], site["/enter"], site["/home"] = FORM, enter, "<p>home"
    site["/"] = lambda seen: page if seen.headers["Cookie"] == "id=7" else Reply("", 302, {"Location": "/login"})


@pytest.mark.parametrize(
    "source",
    [
        "show(6 * 7)",
        "onload = () => setTimeout(() => setTimeout(show, 150, 42), 150)",
        "get('/slow').then(path => setTimeout(() => get(path).then(show), 50))",
        "import('/module.js')",
        "new Worker('/worker.js').onmessage = (event) => show(event.data)",
        "alert('hello'); open('/data'); show(42)",
        "(function tick() { setTimeout(tick, 10) })(); setTimeout(() => show(0), 60000); show(42)",
    ],
)
def test_what_scripts_add_is_found_only_when_rendered(shared, render, site, source):
    site["/"], site["/data"], site["/slow"] = scripted(source), "42", lambda _: time.sleep(0.3) or "data"
    site["/module.js"], site["/worker.js"] = script("show(42)"), script("postMessage(42)")
    assert b"[42]" not in shared(site.url()).body
    assert b"[42]" in render(site.url()).body


def test_the_result_is_utf8_with_the_real_status_and_no_validator(render, site):
    page = "<!DOCTYPE html><meta charset=koi8-r><p>мир" + scripted("show(location.hash + '\\ud800')")
    site["/"] = Reply(page.encode("koi8-r"), 404, {"ETag": '"1"'}, "text/html")
    response = render(site.url("/#a"), etag='"1"')
    assert (response.status, response.content_type) == (404, "text/html; charset=utf-8")
    assert response.body.startswith(b"<!DOCTYPE html>")
    assert "мир" in response.body.decode()
    assert "[#a\ufffd]" in response.body.decode()
    assert "etag" not in response.headers
    assert "If-None-Match" not in site.seen[0].headers
    assert paths(site).count("/") == 1


def test_other_types_come_as_they_are(render, site):
    site["/a"] = Reply(b'{"a": 1}', content_type="application/json")
    site["/b"] = Reply(b"%PDF-1.4", content_type="application/pdf")
    assert [render(site.url(path)).body for path in ("/a", "/b")] == [b'{"a": 1}', b"%PDF-1.4"]
    assert render(site.url("/b"), pages_only=True).skipped


def test_a_cached_answer_hides_no_change(render, site):
    site["/"] = scripted("get('/price').then(show)")
    for price in ("10", "11"):
        site["/price"] = Reply(price, headers={"Cache-Control": "max-age=9999"})
        assert f"[{price}]" in render(site.url()).body.decode()


@pytest.mark.parametrize("page", [scripted("location = '/b'"), "<meta http-equiv=Refresh content='0; url=/b'>"])
def test_a_page_that_moves_on_is_a_redirect(render, site, page):
    site["/"], site["/b"] = scripted("document.cookie = 'a=1'") + page, scripted("show(document.cookie)")
    assert render(site.url(), follow=False).location == site.url("/b")
    assert "/b" not in paths(site)
    response = render(site.url())
    assert (response.url, response.redirects, b"[a=1]" in response.body) == (
        site.url("/b"),
        (site.url(),),
        True,
    )


def test_a_page_that_sets_a_cookie_and_reloads(render, site):
    check = Reply(scripted("document.cookie = 'a=1'; location.reload()"), 403)
    site["/"] = lambda seen: scripted("show(42)") if seen.headers["Cookie"] else check
    response = render(site.url())
    assert (response.status, b"[42]" in response.body) == (200, True)


def test_wait_for(render, site):
    site["/"] = scripted("setTimeout(() => document.body.innerHTML = '<b id=late>', 2100)")
    assert b'<b id="late">' in render(site.url(), {"wait_for": "#late"}).body
    with pytest.raises(PageError, match="wait_for #never"):
        render(site.url(), {"wait_for": "#never"}, timeout=1.5)
    with pytest.raises(PageError, match="selector"):
        render(site.url(), {"wait_for": "a[["})


def test_scroll(render, site):
    site["/more"] = "<p style='height: 3000px'>item"
    site["/"] = scripted(
        """let left = 4; const more = async () => left-- > 0 &&
            document.body.insertAdjacentHTML('beforeend', await get('/more'));
        more(); onscroll = more"""
    )
    assert [render(site.url(), {"scroll": times}).body.count(b">item") for times in (0, 1, 50)] == [1, 2, 4]


def test_a_long_poll_does_not_fail_the_page(render, site, monkeypatch):
    monkeypatch.setattr(visit, "NETWORK_SECONDS", 0.5)
    site["/"], site["/poll"] = scripted("fetch('/poll'); show(42)"), lambda _: site.stopping.wait() and None
    assert b"[42]" in render(site.url()).body


def test_half_a_document_is_never_a_result(render, site, monkeypatch):
    monkeypatch.setattr(visit, "NETWORK_SECONDS", 0.1)
    site["/"], site["/a.js"] = "<script src=/a.js></script><p>end", lambda _: time.sleep(0.8) or script("")
    assert b"<p>end" in render(site.url()).body


@pytest.mark.parametrize("policy", ["sandbox", "script-src 'none'"])
def test_a_page_that_forbids_scripts(render, site, policy):
    site["/"] = Reply(scripted("show(42)") + "<p>end", headers={"Content-Security-Policy": policy})
    body = render(site.url(), timeout=10).body
    assert (b"[42]" in body, b"<p>end" in body) == (False, True)


def test_a_script_behind_a_certificate_that_only_we_trust_fails_the_page(secure, authority, monkeypatch):
    secure["/"] = "<script src=/a.js></script>"
    with authority.cert_pem.tempfile() as path, Fetching() as fetch:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        with pytest.raises(PageError, match="Chromium does not trust"):
            fetch(secure.url(), render=True)


def test_only_root_goes_without_the_sandbox(monkeypatch):
    for user, wanted in ((0, False), (1000, True)):
        monkeypatch.setattr(os, "geteuid", lambda user=user: user)
        assert browser.wants_sandbox() is wanted


def test_a_login_is_passed_once_and_kept_only_through_the_session(render, site):
    members_only(site, scripted("show(42)"))
    first = render(site.url(), LOGIN)
    second = render(site.url(), LOGIN, session=first.session)
    assert b"[42]" in first.body
    assert (second.body, second.url, paths(site).count("/enter")) == (first.body, site.url(), 1)
    assert b"hush" not in first.session
    assert render(site.url()).url == site.url("/login")
    render(site.url(), LOGIN)
    assert paths(site).count("/enter") == 2


def test_a_file_behind_a_login(render, site):
    members_only(site, Reply(b"a,b", content_type="application/octet-stream"))
    assert render(site.url(), LOGIN).body == b"a,b"


def test_a_step_that_finds_nothing_is_an_error_without_the_password(render, site):
    site["/"] = Reply("<input id=a type=checkbox>", headers={"Set-Cookie": "a=1"})
    for target in ("#b", "#a"):
        with pytest.raises(PageError, match=f"step 1 .type {target}") as caught:
            render(site.url(), [{"type": target, "text": "hush"}], session=render(site.url()).session, timeout=2)
        assert "hush" not in caught.value.message


def test_a_password_is_typed_only_on_its_site(render, site, other):
    site["/"], other["/"] = (
        Reply("", 302, {"Location": other.url()}),
        "<input oninput='document.title = value'>",
    )
    with pytest.raises(PageError, match="step's `origin`"):
        render(site.url(), [{"type": "input", "text": "hush"}])
    assert b"<title>hush" in render(site.url(), [{"type": "input", "text": "hush", "origin": other.url()}]).body


def test_nothing_stored_reaches_the_next_page(render, site):
    site["/"] = scripted(
        """show(document.cookie + localStorage.length + sessionStorage.length + name);
        const store = () => { document.cookie = 'a=1'; localStorage.a = sessionStorage.a = name = 1 };
        store(); onpagehide = store"""
    )
    assert [b"[00]" in render(site.url()).body for _ in range(6)] == [True] * 6


def test_credentials_go_only_to_their_origin(render, site, other):
    site["/"] = f"<script src=/own.js></script><script src=/away.js></script><iframe src={other.url()}></iframe>"
    site["/away.js"] = Reply("", 302, {"Location": other.url("/far.js")})
    render(site.url(), auth="ann:pw", headers={"X-Key": "k"}, cookies={"a": "1"})
    sent = {
        seen.path: [seen.headers[name] for name in ("Authorization", "X-Key", "Cookie")]
        for seen in site.seen + other.seen
    }
    assert sent["/own.js"] == ["Basic YW5uOnB3", "k", "a=1"]
    assert sent["/far.js"] == sent["/"] == [None] * 3


def test_a_public_page_reaches_no_private_address(render, public, site):
    named = site.url("/named").replace("127.0.0.1", "inner.test")
    socket = site.url("/ws").replace("http", "ws")
    public["/hop"] = Reply("", 302, {"Location": site.url("/hop")})
    public["/worker.js"] = script(f"fetch('{site.url('/worker')}').finally(() => postMessage(1))")
    public["/"] = f"<script src=/hop></script><iframe src={site.url('/frame')}></iframe>" + scripted(
        f"fetch('{named}'); new WebSocket('{socket}'); new Worker('/worker.js')"
    )
    site["/"] = "<script src=/warm.js></script>"
    render(site.url())
    site.seen.clear()
    assert render(public.url()).public
    assert site.seen == []
    render(public.url(), allow_private=True)
    assert set(paths(site)) >= {"/hop", "/frame", "/named", "/ws", "/worker"}


@pytest.mark.parametrize("plan", [None, [{"click": "a"}]])
def test_a_public_page_does_not_move_on_to_a_private_one(render, public, site, plan):
    public["/"] = f"<a href={site.url()}>in</a>" + ("" if plan else scripted("document.links[0].click()"))
    with pytest.raises(PageError) as caught:
        render(public.url(), plan)
    assert (caught.value.kind, site.seen) == ("address", [])


def test_a_private_page_loads_private_parts_but_no_public_frame(render, public, site, other):
    other["/a.js"] = script("show(42)")
    site["/"] = f"{SHOW}<script src={other.url('/a.js')}></script><iframe src={public.url()}></iframe>"
    assert (b"[42]" in render(site.url()).body, public.seen) == (True, [])


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_the_browser_uses_the_proxy(render, site, secure, proxy, scheme):
    far = secure.url("/b.js").replace("127.0.0.1", "secure.test")
    site["/"] = f"{SHOW}<script src=/a.js></script><script src=/a.js?2></script><script src={far}></script>"
    site["/a.js"], site["/a.js?2"], secure["/b.js"] = script("show(1)"), script("show(2)"), script("show(3)")
    body = render(site.url().replace("127.0.0.1", "far.test"), proxy=proxy.url(scheme), verify_tls=False).body
    assert [part in body for part in (b"[1]", b"[2]", b"[3]")] == [True] * 3
    assert set(proxy.asked) == {"far.test", "secure.test"}


def test_a_page_that_grows_too_large(render, site):
    site["/"] = scripted("show('x'.repeat(20000))")
    with pytest.raises(PageError, match="larger"):
        render(site.url(), max_bytes=10_000)


def test_a_hang_costs_one_page(shared, site):
    site["/hang"], site["/"] = scripted("while (true);"), scripted("show(42)")

    async def together():
        pages = [shared.page(site.url(), render=True) for _ in range(8)]
        hanging = shared.page(site.url("/hang"), render=True, timeout=1)
        return await asyncio.gather(hanging, *pages, return_exceptions=True)

    hung, *others = shared.run(together())
    assert hung.kind == "timeout"
    assert all(b"[42]" in each.body for each in others)


def browser_pid(fetching):
    return fetching.fetcher._renderer._browsers[-1]._pid


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_browser_is_replaced(shared, render, site, monkeypatch, sent):
    site["/"], site["/fatal"] = scripted("show(42)"), scripted("fetch('/end')")
    render(site.url(), retries=0, timeout=3)
    pid = browser_pid(shared)
    site["/end"] = lambda _: os.kill(pid, sent)
    with monkeypatch.context() as patch, pytest.raises(PageError) as caught:
        patch.setattr(browser, "ANSWER_SECONDS", 1)
        render(site.url("/fatal"), retries=0, timeout=3)
    assert caught.value.kind == ("render" if sent == signal.SIGKILL else "timeout")
    assert b"[42]" in render(site.url()).body
    assert browser_pid(shared) != pid


def test_a_worn_browser_is_replaced(shared, render, site):
    site["/"] = scripted("show(42)")
    render(site.url())
    worn = shared.fetcher._renderer._browsers[-1]
    worn.pages = browser.MAX_PAGES
    assert b"[42]" in render(site.url()).body
    assert not worn.alive


def test_the_browser_dies_with_its_process(site):
    asked = threading.Event()
    site["/"], site["/held"] = (
        scripted("fetch('/held')"),
        lambda _: asked.set() or (site.stopping.wait() and None),
    )
    code = (
        "import asyncio, sys; from pagehound.fetch import client, messages, options;"
        "request = messages.Request(sys.argv[1], options.FetchOptions(render=True));"
        "asyncio.run(client.Fetcher().step(request))"
    )
    with subprocess.Popen([sys.executable, "-c", code, site.url()]) as process:
        assert asked.wait(60)
        family = descendants(process.pid)
        process.kill()
    assert len(family) > 2
    for _ in range(300):
        if not (left := family & set(parents())):
            break
        time.sleep(0.1)
    assert not left


def parents():
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    known, family = parents(), {pid}
    while new := {child for child, parent in known.items() if parent in family} - family:
        family |= new
    return family - {pid}


def test_a_missing_browser_is_explained(site, monkeypatch, tmp_path):
    assert browser_problem() is None
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    site["/"] = "<p>a"
    with Fetching() as fetch, pytest.raises(PageError, match="playwright install chromium"):
        fetch(site.url(), render=True)
