import asyncio
import socket
import threading
from ipaddress import ip_address

import pytest
from support.fetching import PUBLIC, Fetching, lookup
from support.site import Reply

from pagehound.errors import PageError
from pagehound.fetch import dns
from pagehound.fetch.addresses import is_public

PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1
fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::"""


def named(site, name):
    return f"{site.origin.partition(':')[0]}://{name}:{site.origin.rpartition(':')[2]}/"


def test_which_addresses_are_public():
    assert [text for text in PRIVATE.split() if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(text)) for text in ("93.1.2.3", "2a00::1", "64:ff9b::93.1.2.3"))


@pytest.mark.parametrize("name", ["127.0.0.1", "0x7f.1", "2130706433", "inner.test"])
def test_a_public_page_does_not_lead_to_a_private_one(fetch, public, site, name):
    public["/"] = Reply(status=302, headers={"Location": named(site, name)})
    with pytest.raises(PageError, match="allow_private") as caught:
        fetch(public.url())
    assert (caught.value.kind, site.seen) == ("address", [])
    assert fetch(public.url(), allow_private=True).url.startswith("http://")
    assert len(site.seen) == 1


def test_a_private_page_may_lead_anywhere(fetch, site, other, public):
    site["/"] = Reply(status=302, headers={"Location": other.url()})
    assert (fetch(site.url()).public, fetch(public.url(), from_public=True).public) == (False, True)


def test_only_the_public_addresses_of_a_name_are_used(site):
    with Fetching(lookup=lambda _: ["127.0.0.1", PUBLIC]) as fetch:
        fetch(named(site, "both.test"))
        with pytest.raises(PageError, match="cannot connect"):
            fetch(named(site, "both.test"), from_public=True)
    assert len(site.seen) == 1


def test_an_answer_is_kept_until_it_expires_and_then_checked_again(public, monkeypatch):
    answers = [["127.0.0.1"], [PUBLIC], [PUBLIC]]
    with Fetching(lookup=lambda _: answers.pop()) as fetch:
        fetch(named(public, "kept.test"))
        fetch(named(public, "kept.test"))
        monkeypatch.setattr(dns, "KEEP_SECONDS", -1)
        fetch(named(public, "moving.test"), from_public=True)
        with pytest.raises(PageError, match="private"):
            fetch(named(public, "moving.test"), from_public=True)


@pytest.mark.parametrize(("code", "retries"), [(socket.EAI_NONAME, 0), (socket.EAI_AGAIN, 2)])
def test_a_failed_lookup(code, retries):
    def failing(_):
        raise socket.gaierror(code, "no")

    with Fetching(lookup=failing) as fetch, pytest.raises(PageError) as caught:
        fetch("http://gone.test/")
    assert (caught.value.kind, len(fetch.agains)) == ("dns", retries)


def test_slow_lookups_hold_up_no_other(site):
    release = threading.Event()

    async def both():
        slow = [asyncio.create_task(fetch.page(f"http://slow{n}.test/", timeout=0.3)) for n in range(40)]
        await asyncio.sleep(0)
        return await fetch.page(named(site, "inner.test")), await asyncio.gather(*slow, return_exceptions=True)

    with Fetching(lookup=lambda name: ("slow" in name and release.wait() and []) or lookup(name)) as fetch:
        quick, slow = fetch.run(both())
    release.set()
    assert (quick.status, {error.kind for error in slow}) == (404, {"timeout"})


@pytest.mark.parametrize("scheme", ["http", "socks5h"])
def test_proxies(fetch, site, secure, proxy, scheme):
    site["/"] = secure["/"] = "far"
    for server in (site, secure):
        assert fetch(named(server, "far.test"), proxy=proxy.url(scheme), verify_tls=False).body == b"far"
    assert proxy.asked == ["far.test"] * 2
    with pytest.raises(PageError, match="login") as caught:
        fetch(secure.url(), proxy=proxy.url(scheme, "ann:hush"))
    assert "hush" not in caught.value.message
    for name in ("127.0.0.1", "localhost"):
        with pytest.raises(PageError, match="private"):
            fetch(named(site, name), proxy=proxy.url(scheme), from_public=True)


def test_a_dead_proxy_is_named_and_not_bypassed(fetch, site, closed_port):
    with pytest.raises(PageError) as caught:
        fetch(site.url(), proxy=f"ann:hush@127.0.0.1:{closed_port}")
    assert (caught.value.kind, site.seen) == ("proxy", [])
    assert "hush" not in caught.value.message


@pytest.mark.parametrize(
    ("exempt", "used"),
    [
        ("", ["www.inner.test", "127.0.0.1"]),
        ("x, .inner.test", ["127.0.0.1"]),
        ("ner.test,127.0.0.0/8", ["www.inner.test"]),
        ("*", []),
    ],
)
def test_proxy_variables(site, proxy, monkeypatch, exempt, used):
    monkeypatch.setenv("HTTP_PROXY", proxy.url())
    monkeypatch.setenv("no_proxy", exempt)
    site["/"] = Reply(headers={"Connection": "close"})
    with Fetching() as fetch:
        fetch(named(site, "www.inner.test"))
        fetch(site.url())
        fetch(site.url(), proxy="none")
    assert (proxy.asked, len(site.seen)) == (used, 3)
