"""When a watch alerts, and that the alert arrives."""

import pytest
from support.mail import Mailbox
from support.site import Reply

import pagehound

PRICE = {"fields": {"price": ".price"}}


@pytest.fixture
def show(site, hound):
    def check(*pages):
        for page in pages:
            site["/"] = f"<h1>Lamp</h1><b class=price>{page} €</b>" if isinstance(page, int) else page
            hound.check(retries=0)

    return check


def test_the_webhook_gets_the_check_result(site, hound, hook, show):
    hound.add(site.url(), PRICE, name="lamp", notify=hook.url)
    show(10, 10, 12)
    (alert,) = hook.alerts
    assert alert["id"]
    assert (alert["watch"], alert["outcome"], alert["message"]) == ("lamp", "changed", "price: 10 € → 12 €")


def test_when_decides_alerts_and_not_history(site, hound, hook, show):
    name = hound.add(site.url(), PRICE, notify=hook.url, when="price < old(price) * 0.9")
    show(100, 95, 80, 120)
    assert [alert["changes"][0]["new"] for alert in hook.alerts] == [["80 €"]]
    assert len(list(hound.history(name))) == 4


def test_a_first_check_alerts_if_the_condition_holds_or_a_rule_finds_nothing(site, hound, hook, show):
    hound.add(site.url(), PRICE, notify=hook.url, when="price < 100")
    hound.add(site.url(), {"fields": {"x": ".nothing"}}, notify=hook.url)
    show(50, 50)
    assert sorted(hook.reasons) == ["holds", "missing"]


def test_a_missing_rule_alerts_whatever_when_says(site, hound, hook, show):
    hound.add(site.url(), PRICE, notify=hook.url, when="price < 1")
    show(50, "<h1>Redesigned</h1>", "<h1>Again</h1>")
    assert hook.reasons == ["missing"]


def test_a_failing_site_alerts_at_the_second_failure_and_on_recovery(site, hound, hook, show):
    hound.add(site.url(), PRICE, notify=hook.url)
    down = Reply("", 500)
    show(10, down, 10)
    assert hook.alerts == []
    show(*[down] * 4, 10, 10)
    assert hook.reasons == ["failing", "recovered"]


def test_an_alert_outlives_a_webhook_that_is_down_and_a_restart(site, hound, hook, show):
    name = hound.add(site.url(), PRICE, notify=hook.url)
    hook.go_down()
    show(10, 11, 12)
    assert hound.status(name).undelivered == 2
    assert "500" in hound.status(name).delivery_error
    hook.come_back()
    with pagehound.open() as again:
        again.check()
    assert [alert["changes"][0]["new"] for alert in hook.alerts] == [["11 €"], ["12 €"]]
    assert hound.status(name).undelivered == 0


def test_one_refused_alert_does_not_block_the_later_ones(site, hound, hook, show):
    hound.add(site.url(), PRICE, notify=hook.url)
    hook.accepts = lambda alert: alert["changes"][0]["new"] != ["11 €"]
    show(10, 11, 12, 13, 13)
    assert sorted(alert["changes"][0]["new"] for alert in hook.alerts) == [["12 €"], ["13 €"]]
    assert len(hound.waiting()) == 1


def test_waiting_alerts_follow_a_corrected_target(site, hound, hook, show):
    name = hound.add(site.url(), PRICE, notify=site.url("/typo"))
    show(10, 11)
    hound.edit(name, notify=hook.url)
    assert hound.deliver() == []
    assert hook.reasons == ["changed"]


def test_a_digest_holds_alerts_and_sends_them_together(site, hound, hook, show, monkeypatch):
    hound.add(site.url(), PRICE, notify=hook.url, digest="1d")
    show(10, 11, 12)
    assert (hound.deliver(), hook.alerts) == ([], [])
    later = hound.waiting()[0].held_until.timestamp() + 1
    monkeypatch.setattr("time.time", lambda: later)
    hound.deliver()
    assert [len(alert["digest"]) for alert in hook.alerts] == [2]


@pytest.mark.parametrize(("damp", "alerts"), [(False, 4), (True, 2)])
def test_damping_is_opt_in(site, hound, hook, show, damp, alerts):
    hound.add(site.url(), PRICE, notify=hook.url, damp=damp)
    show(10, 11, 10, 11, 12)
    assert len(hook.alerts) == alerts


def test_mail_uses_the_message_template(site, hound, show):
    rules = {"fields": {"m": {"pattern": "price>{%}<", "message": "Now <B>%1</B>"}}}
    with Mailbox() as mailbox:
        hound.add(site.url(), rules, notify=mailbox.url())
        show(10, 11)
        (mail,) = mailbox.messages
    assert "Now <b>11 €</b>" in mail.get_body(("html",)).get_content()


def test_a_secret_is_sent_and_never_stored_or_shown(site, hound, hook, monkeypatch, tmp_path):
    monkeypatch.setenv("KEY", "hunter2hunter2")
    headers = {"X-Key": "${KEY}"}
    name = hound.add(site.url("/?key=${KEY}"), PRICE, headers=headers, notify=site.url("/down/${KEY}"))
    results = []
    for page in ("<b class=price>1</b>", "<b class=price>2</b>", Reply("", 403)):
        site["/?key=hunter2hunter2"] = page
        results += hound.check()
    assert site.seen[0].headers["X-Key"] == "hunter2hunter2"
    pages = [hound.past(name).version("", number).pages for number in (1, 2)]
    seen = results, hound.watches(), hound.waiting(), hound.dump(), list(hound.history(name)), pages
    assert "hunter2" not in repr(seen)
