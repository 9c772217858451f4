import asyncio
import gzip
import pickle
import socket
import subprocess
import sys
import threading
import time
import zlib

import brotli
import h2.config
import h2.connection
import h2.events
import pytest
from support.fetching import Fetching
from support.site import Reply

from pagehound.errors import PageError
from pagehound.fetch import connections
from pagehound.fetch.messages import Request, Response, status_error
from pagehound.fetch.options import FetchOptions
from pagehound.store.packing import pack

PAGE = b"<p>" + b"lamp " * 1000
CODINGS = [
    ("gzip", gzip.compress),
    ("GZIP", gzip.compress),
    ("x-gzip", gzip.compress),
    ("gzip, gzip", lambda data: gzip.compress(gzip.compress(data))),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", pack),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
]


def failure(fetch, url, **settings):
    with pytest.raises(PageError) as caught:
        fetch(url, **settings)
    return caught.value


def redirect(to, status=302, **headers):
    return Reply("moved", status, {"Location": to, **headers})


def raw(data):
    def answer(request):
        request.wire.wfile.write(data)

    return answer


def in_turn(*replies):
    remaining = iter(replies)
    return lambda _: next(remaining)


def test_huge_headers_are_read_up_to_a_limit(fetch, site):
    site["/"], site["/over"] = (Reply(PAGE, headers={"X-Long": "a" * size}) for size in (100_000, 400_000))
    assert fetch(site.url()).body == PAGE
    assert "more headers than can be read" in failure(fetch, site.url("/over")).message


def test_a_page_arrives_with_the_headers_that_matter(fetch, site):
    site["/"] = Reply(PAGE, headers={"X-Robots-Tag": "noindex", "X-Other": "1"})
    response = fetch(site.url("/a/..#top"))
    assert (response.url, response.status, response.body) == (site.url("/#top"), 200, PAGE)
    assert response.headers == {"x-robots-tag": "noindex", "content-length": str(len(PAGE))}
    assert "Pagehound" in site.seen[0].headers["User-Agent"]


def test_a_connection_is_kept(fetch, site):
    site["/"], site["/z"] = "a", Reply(gzip.compress(PAGE), headers={"Content-Encoding": "gzip"})
    for path in ["/", "/z"] * 10:
        fetch(site.url(path))
    assert len({seen.wire.client_address for seen in site.seen}) < 5


@pytest.mark.parametrize(("name", "compress"), CODINGS)
def test_compression(fetch, site, name, compress):
    site["/"] = Reply(compress(PAGE), headers={"Content-Encoding": name})
    site["/cut"] = Reply(compress(PAGE)[:-9], headers={"Content-Encoding": name})
    site["/bomb"] = Reply(compress(bytes(3_000_000)), headers={"Content-Encoding": name})
    assert fetch(site.url(), max_bytes=len(PAGE)).body == PAGE
    assert failure(fetch, site.url("/cut"), retries=0).kind == "protocol"
    assert failure(fetch, site.url("/bomb"), max_bytes=1_000_000).kind == "too_large"


@pytest.mark.parametrize(("chunk", "pause", "kind"), [(bytes(65536), 0, "too_large"), (b"x", 0.02, "timeout")])
def test_an_endless_page_ends(fetch, site, chunk, pause, kind):
    def endless(request):
        request.wire.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not site.stopping.wait(pause):
            request.wire.wfile.write(chunk)

    site["/"] = endless
    assert failure(fetch, site.url(), max_bytes=500_000, timeout=0.3 if pause else 30).kind == kind


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nabc", "protocol"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n", "protocol"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", "too_large"),
        (b"HTTP/1.1 304 Not Modified\r\n\r\n", "protocol"),
        (b"HTTP/1.1 302 Found\r\nContent-Length: 0\r\n\r\n", "redirect"),
        (b"SSH-2.0\r\n", "protocol"),
        (b"", "connect"),
    ],
)
def test_a_broken_answer_is_an_error_without_secrets(fetch, site, answer, kind):
    site["/?key=hush"] = raw(answer)
    error = failure(fetch, site.url("/?key=hush").replace("//", "//ann:hush@"))
    assert error.kind == kind
    assert "hush" not in error.message
    assert pickle.loads(pickle.dumps(error)).kind == kind


def test_sloppy_headers_are_read(fetch, site):
    site["/"] = raw(b"HTTP/1.1 200 OK\r\nA : 1\r\nnonsense\r\nB: 1\r\n 2\r\n" + b"C: \xff\r\n" * 200 + b"\r\nok")
    assert fetch(site.url()).body == b"ok"


@pytest.mark.parametrize("url", ["", "shop.test/a", "file:///page.html", "http://a b/", "http://[", "\ud800", "${U}"])
def test_a_bad_url_fails_only_when_sent(fetch, url):
    assert Request(url, FetchOptions()).host == ""
    assert failure(fetch, url).kind == "url"


def test_an_overlong_url_is_refused(fetch, site):
    assert failure(fetch, site.url("/" + "a" * 70_000)).kind == "url"


def test_a_refused_connection_is_tried_again_even_for_a_post(fetch, closed_port):
    error = failure(fetch, f"http://127.0.0.1:{closed_port}/", body="a=1")
    assert (error.kind, len(fetch.agains)) == ("connect", 2)
    assert "refused" in error.message


def test_certificates(fetch, site, secure, authority, monkeypatch):
    secure["/"] = "safe"
    assert failure(fetch, secure.url()).kind == "tls"
    assert fetch(secure.url(), verify_tls=False).body == b"safe"
    assert "http://" in failure(fetch, site.url().replace("http", "https")).message
    with authority.cert_pem.tempfile() as path, Fetching() as trusting:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        assert trusting(secure.url().replace("127.0.0.1", "inner.test")).body == b"safe"
        assert failure(trusting, secure.url().replace("127.0.0.1", "www.inner.test")).kind == "tls"


def test_the_systems_authorities_are_trusted(fetch, secure, authority, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setattr(connections, "SYSTEM_BUNDLES", [path])
        assert fetch(secure.url()).status == 404


def test_a_client_that_is_dropped_finishes_its_requests(fetch, site, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CLIENTS", 1)
    site["/"] = lambda _: time.sleep(0.1) or "late"

    async def together():
        urls = [site.url().replace("127.0.0.1", name) for name in ("inner.test", "www.inner.test")]
        return await asyncio.gather(*map(fetch.page, urls))

    assert [response.body for response in fetch.run(together())] == [b"late"] * 2


def test_a_skipped_file_is_not_downloaded(fetch, site):
    hung_up = threading.Event()

    def endless(request):
        request.wire.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n")
        try:
            while True:
                request.wire.wfile.write(bytes(65536))
        finally:
            hung_up.set()

    site["/"] = endless
    assert fetch(site.url(), pages_only=True).skipped
    assert hung_up.wait(30)


def test_http2(fetch, tls):
    def serve(listener):
        with tls.wrap_socket(listener.accept()[0], server_side=True) as wire:
            connection = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
            connection.initiate_connection()
            while data := wire.recv(65536):
                for event in connection.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        connection.send_headers(event.stream_id, [(":status", "200")])
                        connection.send_data(event.stream_id, b"two", end_stream=True)
                wire.sendall(connection.data_to_send())

    tls.set_alpn_protocols(["h2"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        assert fetch(f"https://127.0.0.1:{listener.getsockname()[1]}/", verify_tls=False).body == b"two"


@pytest.mark.parametrize(
    ("body", "kind"), [('{"a": "é"}', "application/json"), ("a=1", "application/x-www-form-urlencoded")]
)
def test_a_body_is_posted(fetch, site, body, kind):
    fetch(site.url(), body=body)
    seen = site.seen[0]
    assert (seen.method, seen.body.decode(), seen.headers["Content-Type"]) == ("POST", body, kind)


def test_head_has_no_body(fetch, site):
    site["/"] = Reply(PAGE)
    assert fetch(site.url(), method="head", max_bytes=10).body == b""


@pytest.mark.parametrize(("status", "method", "body"), [(302, "GET", b""), (303, "GET", b""), (307, "POST", b"a=1")])
def test_a_redirected_post(fetch, site, status, method, body):
    site["/"] = redirect("/b", status)
    fetch(site.url(), body="a=1")
    assert (site.seen[1].method, site.seen[1].body) == (method, body)


def test_credentials_go_only_to_their_origin(fetch, site, other):
    site["/"], site["/b"] = redirect("b"), redirect(other.url("/c"))
    other["/c"] = redirect(site.url("/d"))
    response = fetch(site.url(), auth="ann:pw", cookies={"a": "1"}, headers={"X-Key": "k", "Cookie": "b=2"})
    sent = [[seen.headers[name] for name in ("Authorization", "Cookie", "X-Key")] for seen in site.seen + other.seen]
    assert sent == [["Basic YW5uOnB3", "b=2; a=1", "k"]] * 3 + [[None] * 3]
    assert response.redirects == (site.url(), site.url("/b"), other.url("/c"))
    assert pickle.loads(pickle.dumps(fetch.agains)) == fetch.agains
    fetch(other.url("/e"), auth="ann:pw", origin=site.url())
    assert "Authorization" not in other.seen[-1].headers


def test_a_login_in_the_url_survives_a_redirect_and_is_not_reported(fetch, site):
    site["/"] = redirect(site.url("/b"))
    response = fetch(site.url().replace("//", "//ann:p%77@"))
    assert [seen.headers["Authorization"] for seen in site.seen] == ["Basic YW5uOnB3"] * 2
    assert "ann" not in repr(response)


@pytest.mark.parametrize(
    ("attributes", "sent"),
    [
        ("; Domain=inner.test; Path=/", "a=1"),
        ("; Domain=inner.test; Expires=Fri, 31 Dec 9999 23:59:59 GMT", "a=1"),
        ("; Domain=inner.test; Max-Age=99999999999999999", "a=1"),
        ("", None),
        ("; Domain=test", None),
        ("; Domain=inner.test; Path=/bo", None),
        ("; Domain=inner.test; Secure", None),
        ("; Domain=inner.test; Max-Age=0", None),
        ("; Domain=inner.test; Expires=Mon, 01 Jan 1900 00:00:00 GMT", None),
    ],
)
def test_cookies_follow_a_redirect_within_their_scope(fetch, site, attributes, sent):
    site["/"] = redirect(site.url("/box").replace("127.0.0.1", "inner.test"), **{"Set-Cookie": "a=1" + attributes})
    fetch(site.url().replace("127.0.0.1", "www.inner.test"))
    assert site.seen[1].headers["Cookie"] == sent


def test_a_cookie_check_is_no_loop_and_its_cookie_is_not_kept(fetch, site):
    site["/"] = lambda seen: "in" if seen.headers["Cookie"] else redirect("/", **{"Set-Cookie": "a=1"})
    assert fetch(site.url()).body == b"in"
    assert fetch(site.url(), follow=False).location == site.url()


def test_redirects_end(fetch, site):
    site["/loop"], site["/file"], site["/bad"] = (
        redirect("/loop"),
        redirect("file:///x"),
        redirect("http://["),
    )
    for number in range(11):
        site[f"/{number}"] = redirect(f"/{number + 1}")
    assert fetch(site.url("/1")).url == site.url("/11")
    for path, words in {"/0": "more than 10", "/loop": "loop", "/file": "file:", "/bad": "malformed"}.items():
        assert words in failure(fetch, site.url(path)).message


def test_a_location_keeps_its_bytes(fetch, site):
    site["/"] = raw(b"HTTP/1.1 301 Moved\r\nLocation: /caf\xe9 \xc3\xa9\r\n\r\n")
    assert fetch(site.url("/#top"), follow=False).location == site.url("/caf%E9%20%C3%A9#top")


def test_conditional_requests(fetch, site):
    date = "Fri, 01 Jan 2021 00:00:00 GMT"
    page = Reply("a", headers={"ETag": '"1"', "Last-Modified": date})
    site["/"] = lambda seen: Reply(status=304) if seen.headers["If-None-Match"] == '"1"' else page
    site["/latest"] = redirect("/")
    assert fetch(site.url()).headers.items() >= {("etag", '"1"'), ("last-modified", date)}
    assert fetch(site.url(), etag='"1"', last_modified=date).status == 304
    assert site.seen[-1].headers["If-Modified-Since"] == date
    redirected = fetch(site.url("/latest"), etag='"1"')
    assert (redirected.status, redirected.headers.get("etag")) == (200, None)


def test_a_file_that_is_no_page_is_skipped(fetch, site):
    site["/zip"] = raw(b"HTTP/1.1 200 OK\r\nContent-Type: application/zip\r\nContent-Length: 99999999999\r\n\r\n")
    site["/feed"] = Reply("<rss/>", content_type="application/rss+xml")
    response = fetch(site.url("/zip"), pages_only=True)
    assert (response.skipped, response.body, response.headers["content-length"]) == (True, b"", "99999999999")
    assert fetch(site.url("/feed"), pages_only=True).body == b"<rss/>"


def test_passing_faults_are_tried_again_with_back_off(fetch, site):
    site["/"] = in_turn(Reply(status=500), Reply(status=503), "up")
    response = fetch(site.url())
    first, second = fetch.agains
    assert (response.body, first.pause_host, second.pause_host) == (b"up", False, True)
    assert 0 < first.wait < second.wait < first.wait + second.wait < response.elapsed


@pytest.mark.parametrize(
    ("status", "body", "sent"), [(500, None, 3), (404, None, 1), (501, None, 1), (500, "a", 1), (429, "a", 3)]
)
def test_which_statuses_are_tried_again(fetch, site, status, body, sent):
    site["/"] = Reply(status=status)
    assert (fetch(site.url(), body=body).status, len(site.seen)) == (status, sent)


def test_a_post_that_may_have_arrived_is_not_repeated(fetch, site):
    site["/"] = raw(b"")
    assert (failure(fetch, site.url(), body="a").kind, len(site.seen)) == ("connect", 1)


def test_retry_after(fetch, site):
    site["/"] = in_turn(Reply(status=429, headers={"Retry-After": "7"}), "up")
    dates = b"Date: Fri, 01 Jan 2021 00:00:00 GMT\r\nRetry-After: Fri, 01 Jan 2021 00:02:00 GMT"
    site["/long"] = raw(b"HTTP/1.1 503 Busy\r\n" + dates + b"\r\n\r\n")
    fetch(site.url())
    response = fetch(site.url("/long"))
    assert [(again.wait, again.pause_host) for again in fetch.agains] == [(7, True)]
    assert (response.status, response.pause) == (503, 120)
    assert "120 s" in status_error(response).message


def test_status_errors_say_what_to_try():
    assert "HTTP 404 Not Found: " in status_error(Response("", 404)).message
    assert status_error(Response("", 599)).status == 599
    assert "bot protection" in status_error(Response("", 403, headers={"cf-mitigated": "challenge"})).message


def test_hops_share_the_time_limit(site):
    now = [0]

    def slow(seen):
        now[0] += 20
        return redirect("/b") if seen.path == "/" else site.stopping.wait() and None

    site["/"] = site["/b"] = slow
    with Fetching(clock=lambda: now[0]) as fetch:
        assert failure(fetch, site.url(), timeout=20.1).kind == "timeout"


def test_time_on_a_stopped_clock_does_not_count(site):
    site["/"] = lambda _: time.sleep(0.2) or "late"
    with Fetching(clock=lambda: 0) as fetch:
        assert fetch(site.url(), timeout=0.02).elapsed == 0


def test_many_pages_at_once(fetch, site):
    for number in range(100):
        site[f"/{number}"] = str(number)

    async def everything():
        return await asyncio.gather(*(fetch.page(site.url(f"/{number}")) for number in range(100)))

    assert [int(response.body) for response in fetch.run(everything())] == list(range(100))


def test_the_queueing_side_imports_no_network_library():
    code = "import sys, pagehound.fetch.messages, pagehound.fetch.politeness; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"asyncio", "wreq", "playwright"} & set(loaded)
