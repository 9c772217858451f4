import pytest

from pagehound.page import Page
from pagehound.watch.challenge import challenge_in


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", "Cloudflare"),
        ('<div id="sec-if-cpt-container"></div>', "Akamai"),
        ("<iframe>Request unsuccessful. Incapsula incident ID: 1</iframe>", "Imperva"),
        ('<p>Please enable JS</p><script src="//ct.captcha-delivery.com/c.js"></script>', "DataDome"),
        ('<div id="px-captcha"></div>', "PerimeterX"),
        ("<script>window.gokuProps = {}</script>", "AWS WAF"),
        ('<script id="anubis_challenge" type="application/json">{}</script>', "Anubis"),
        ("<title>Just a moment…</title><p>Wait", "Just a moment"),
        ("<title>Access Denied</title><h1>Access Denied</h1>Reference 18.2", "Access Denied"),
        (
            "<h1>shop.example</h1><p>Verify you are human by completing the action below.",
            "Verify you are human",
        ),
        (
            "<p>Hello. Please confirm that you’re not a robot<textarea name=g-recaptcha-response>",
            "not a robot",
        ),
    ],
)
def test_a_challenge_is_named(html, name):
    assert name in challenge_in(Page(html), {})


def test_a_header_is_enough():
    assert "Cloudflare" in challenge_in(Page("<p>Wait"), {"CF-Mitigated": "challenge"})


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Lamp</h1>19.90<script src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'></script>",
        "<h1>Lamp</h1>19.90<script src='/_Incapsula_Resource?SWJIYLWA=1'></script>",
        "<h1>Contact</h1><form><textarea name=message></textarea><p>Please verify you are human</form>",
        "<title>Just a moment of calm</title><p>Why do sites ask you to verify you are human?",
        "<title>Just a moment...</title><code>_cf_chl_opt</code>" + "<p>How that page works.</p>" * 100,
        '{"message": "Verify you are human"}',
    ],
    ids=range(6),
)
def test_content_is_no_challenge(html):
    assert challenge_in(Page(html), {"server": "cloudflare"}) is None
