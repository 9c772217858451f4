import os
from unittest import mock
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.config.secrets import expand, expand_url, masked, scrub, scrub_literals
from pagehound.errors import ConfigError


def test_a_value_is_not_expanded_again(monkeypatch):
    monkeypatch.setenv("KEY", r"${OTHER}\1")
    assert expand("Bearer ${KEY} $KEY") == r"Bearer ${OTHER}\1 $KEY"


def test_an_unset_variable_is_named():
    with pytest.raises(ConfigError, match="NOT_THERE is not set"):
        expand_url("https://example.org/${NOT_THERE}")


@given(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1) | st.just("p@ss/w#rd?&:%41 +"))
def test_any_value_survives_in_a_url(value):
    with mock.patch.dict(os.environ, KEY=value):
        url = urlsplit(expand_url("https://me:${KEY}@example.org/${KEY}?k=${KEY}"))
    assert url.hostname == "example.org"
    assert [unquote(url.password), unquote(url.path[1:]), *parse_qs(url.query)["k"]] == [value] * 3


@pytest.mark.parametrize(
    ("url", "value"),
    [
        ("${KEY}", "https://a.example/b?c=%20"),
        ("${KEY}/in", "https://a.example"),
        ("tgram://${KEY}/1", "12:a/b"),
    ],
)
def test_a_value_may_be_a_url_or_its_host(monkeypatch, url, value):
    monkeypatch.setenv("KEY", value)
    assert expand_url(url) == url.replace("${KEY}", value)


def test_scrub_knows_encoded_forms_and_pieces(monkeypatch):
    monkeypatch.setenv("KEY", "p@ss w/rd")
    monkeypatch.setenv("HOOK", "https://a.example/in/abc?x=1")
    monkeypatch.setenv("PIN", "e")
    message = f"refused p@ss w/rd, {quote('p@ss w/rd', safe='').lower()}, url: /in/abc?x=1, e"
    assert scrub(message, "x://me:${KEY}@h", "${HOOK} ${PIN} ${UNSET}") == (
        "refused ${KEY}, ${KEY}, url: ${HOOK}, ${PIN}"
    )


def test_scrub_literals():
    assert scrub_literals("me: bad password a@b1", "mailto://me:a%40b1@example.org") == "me: bad password ***"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        (
            "mailtos://me:hunter2@example.org?to=a@b.org&pass=x",
            "mailtos://me:***@example.org?to=a@b.org&pass=***",
        ),
        ("mailtos://me:${PASSWORD}@example.org", None),
        ("https://me:p@ss@example.org:8443/in", "https://me:***@example.org:8443/in"),
        ("https://me:p/s#s@example.org/in", "https://me:***@example.org/in"),
        ("https://token@example.org/?api_key=1&page=2", "https://***@example.org/?api_key=***&page=2"),
        ("https://chat.example/hooks/T1/aB3dE5fG7hI9jK1lM3nO5pQ7", "https://chat.example/hooks/T1/***"),
        ("https://example.org:8443/@ann/the-best-lamps-of-2027?page=2", None),
        ("tgram://123:abc/456", "tgram://***/***"),
        ("ntfy://ntfy.example/topic", "ntfy://ntfy.example/***"),
        ("${HOOK}", None),
    ],
)
def test_masked(url, shown):
    assert masked(url) == (shown or url)
