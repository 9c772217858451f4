import base64
import hmac
import io
import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from support.mail import Mailbox
from support.site import Reply, Site

from pagehound.deliver import channels
from pagehound.deliver.alert import Alert
from pagehound.deliver.channels import DeliveryError, check_target, send
from pagehound.errors import ConfigError

PASSWORD = "p@ss/w#rd 100%"
LAMP = Alert("a1", "lamp", "https://shop.example/a_b", "lamp changed", "price: 19.9 → 17.5", None, {"n": 1})
DESK = replace(LAMP, id="a2", title="desk changed", text="sold out")
LOUD = "@everyone <!channel> <@U1> @ann [win](https://x.example) <b>*now*</b> ann@example.org"


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv("PASSWORD", PASSWORD)


@pytest.fixture
def mailbox():
    with Mailbox(PASSWORD) as server:
        yield server


def chat(site, alerts):
    """What a Mattermost room is sent. It takes 4,000 characters and renders Markdown."""
    site["/hooks/token"] = "ok"
    send(site.url("/token").replace("http", "mmost"), alerts)
    return json.loads(site.seen[-1].body)["text"]


def test_a_webhook_gets_the_signed_payload(site):
    site["/in"] = Reply(status=202)
    send(site.url("/in").replace("//", "//me:${PASSWORD}@"), [LAMP], secret="${PASSWORD}")
    (seen,) = site.seen
    assert (seen.method, json.loads(seen.body)) == ("POST", {"n": 1, "id": "a1"})
    assert seen.headers["X-Pagehound-Id"] == "a1"
    signature = hmac.new(PASSWORD.encode(), seen.body, "sha256").hexdigest()
    assert seen.headers["X-Pagehound-Signature"] == f"sha256={signature}"
    assert base64.b64decode(seen.headers["Authorization"].split()[1]).decode() == f"me:{PASSWORD}"


def test_a_digest_keeps_its_id_between_attempts(site):
    site["/in"] = "ok"
    for alerts in ([LAMP, DESK], [LAMP, DESK], [LAMP, replace(DESK, id="a3")]):
        send(site.url("/in"), alerts)
    first, again, other = (json.loads(seen.body) for seen in site.seen)
    assert first["digest"] == [{"n": 1, "id": "a1"}, {"n": 1, "id": "a2"}]
    assert first["id"] == again["id"] != other["id"]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Reply(status=500), "HTTP 500"),
        (Reply(status=302, headers={"Location": "/other"}), "redirects are not followed"),
        (lambda request: None, "no valid answer"),
    ],
)
def test_only_2xx_is_delivered(site, page, cause):
    site["/in"], site["/other"] = page, "ok"
    with pytest.raises(DeliveryError, match=cause):
        send(site.url("/in"), [LAMP])
    assert len(site.seen) == 1


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_a_receiver_that_hangs_is_given_up(site, monkeypatch, scheme):
    monkeypatch.setattr(channels, "TIME_LIMIT", 0.1)
    site["/in"] = lambda request: site.stopping.wait() and None
    with pytest.raises(DeliveryError, match="no answer within"):
        send(site.url("/in").replace("http", scheme), [LAMP])


@pytest.mark.parametrize("scheme", ["http", "json"])
def test_a_failure_has_its_cause_and_no_secret(monkeypatch, caplog, scheme):
    with Site() as stopped:
        monkeypatch.setenv("HOOK", stopped.url("/hunter2").replace("http", scheme))
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    caplog.set_level(logging.DEBUG)
    with pytest.raises(DeliveryError, match="refused") as failure:
        send("${HOOK}", [LAMP])
    assert "hunter2" not in str(failure.value) + log.getvalue()


def test_threads_get_their_own_causes(site):
    def cause(number):
        site[f"/{number}"] = Reply(f"reason-{number}-", 500)
        with pytest.raises(DeliveryError) as failure:
            send(site.url(f"/{number}").replace("http", "json"), [LAMP])
        return str(failure.value)

    with ThreadPoolExecutor(4) as pool:
        causes = list(pool.map(cause, range(1000, 1008)))
    assert [text.count("reason-") for text in causes] == [1] * 8


def test_an_unset_variable_is_a_failed_delivery():
    with pytest.raises(DeliveryError, match="NOT_THERE is not set"):
        send("${NOT_THERE}", [LAMP])


def test_mail_arrives_as_written(mailbox):
    send(mailbox.url("me:${PASSWORD}@"), [replace(LAMP, title="Größe\r\nBcc: x@example.org", text=LOUD)])
    (message,) = mailbox.messages
    assert (message["Subject"], mailbox.recipients) == ("Größe Bcc: x@example.org", ["me@example.org"])
    assert message.get_content().splitlines() == [LOUD, LAMP.url]


def test_mail_keeps_the_markup_of_a_template_only(mailbox):
    send(mailbox.url(), [replace(LAMP, html="<b>17.5</b> &lt;i&gt;"), replace(DESK, text="<u>gone")])
    markup = mailbox.messages[0].get_body(("html",)).get_content()
    assert "<b>17.5</b> &lt;i&gt;" in markup
    assert "<b>desk changed</b><br>&lt;u&gt;gone" in markup


def test_refused_mail_says_why(mailbox):
    with pytest.raises(DeliveryError, match="535") as failure:
        send(mailbox.url("me:hunter2@"), [LAMP])
    assert "hunter2" not in str(failure.value)
    mailbox.refusal = "452 Mailbox full"
    with pytest.raises(DeliveryError, match="Mailbox full"):
        send(mailbox.url(), [LAMP])


def test_page_text_cannot_ping_or_format(site):
    text = chat(site, [replace(LAMP, title="@here", text=LOUD)])
    active = ["@here", "@everyone", "<!channel>", "<@U1>", "@ann", "](", "<b>", "*now*"]
    assert [mark for mark in active if mark in text] == []
    assert "ann@example.org" in text
    assert text.endswith(LAMP.url)


def test_a_long_alert_says_what_was_cut(site):
    text = chat(site, [replace(LAMP, text="x" * 50_000)])
    kept = text.count("x") - LAMP.url.count("x")
    assert 3900 < len(text) <= 4000
    assert text.endswith(f"{50_000 - kept:,} more characters cut]\n{LAMP.url}")


def test_a_long_alert_crowds_no_other_out_of_a_digest(site):
    text = chat(site, [replace(LAMP, text="*" * 50_000), DESK])
    assert len(text) <= 4000
    assert "desk changed\nsold out" in text


def test_a_huge_digest_lists_titles(site):
    text = chat(site, [LAMP] * 1000)
    assert len(text) <= 4000
    assert "1000 alerts" in text
    assert text.endswith("more characters cut]")


@pytest.mark.parametrize(
    "url", ["https://example.org/in", "${HOOK}", "mailtos://me:${UNSET}@example.org", "tgram://${A}/${B}"]
)
def test_good_targets(url):
    assert check_target(url) is None


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("me@example.org", "mailtos://"),
        ("discrod://${HOOK}", "did you mean 'discord'"),
        ("https://me:hunter2@/in", "no valid host"),
        ("tgram://hunter2", "lists the forms"),
        ("slack://hunter2/a", "lists the forms"),
    ],
)
def test_bad_targets(url, message):
    with pytest.raises(ConfigError, match=message) as refusal:
        check_target(url)
    assert "hunter2" not in str(refusal.value)
