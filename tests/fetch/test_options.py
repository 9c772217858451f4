import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.config.typed import read
from pagehound.errors import ConfigError
from pagehound.fetch.options import FetchOptions, Render, Step, check_url
from pagehound.fetch.retry import MAX_PAUSE, asked_pause
from pagehound.fetch.target import parse_target


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"timeout": "0"}, "timeout: must be between"),
        ({"delay": "nan"}, "delay: must be between"),
        ({"per_host": "0"}, "per_host: must be between"),
        ({"method": "FETCH"}, "choose from GET"),
        ({"headers": {"X-Key": "hush\r\nHost: b"}}, "headers.X-Key: holds a line break"),
        ({"headers": {"X-Key hush": "a"}}, "name has no spaces"),
        ({"headers": {"Content-Length": "1"}}, "remove it"),
        ({"cookies": {"a": "hush; b=1"}}, "cookies.a"),
        ({"cookies": {"a=hush": ""}}, "name has no spaces"),
        ({"body": "hush\udce9"}, "body: is not valid UTF-8"),
        ({"auth": "hush"}, "user:password"),
        ({"proxy": "ftp://ann:hush@proxy.test"}, "proxy: expected a URL"),
        ({"render": "perhaps"}, "true or false"),
        ({"render": {"waitfor": "a"}}, "did you mean 'wait_for'"),
        (
            {"render": {"steps": [{"click": "a", "type": "b", "text": "hush"}]}},
            "steps[1]: a step does exactly one",
        ),
        ({"render": {"steps": [{"type": "#a"}]}}, "`text` goes with"),
        ({"render": {"steps": [{"open": "file:///page.html"}]}}, "only http and https"),
    ],
)
def test_bad_settings_are_refused_without_their_secrets(settings, words):
    with pytest.raises(ConfigError) as caught:
        read(settings, FetchOptions)
    assert words in str(caught.value)
    assert "hush" not in str(caught.value)


def test_variables_pass_unexpanded():
    settings = {
        "auth": "${LOGIN}",
        "proxy": "${P}",
        "headers": {"A": "Bearer ${T}"},
        "cookies": {"a": "${C}"},
    }
    assert read(settings, FetchOptions).auth == "${LOGIN}"
    for url in ("${URL}", "https://${HOST}/${PATH}?k=${KEY}"):
        assert check_url(url) == url


def test_render_is_a_flag_settings_or_steps():
    assert read({"render": "yes"}, FetchOptions).render is True
    assert read({"render": [{"click": "a"}]}, FetchOptions).render == Render(steps=(Step(click="a"),))


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("shop.test/a?key=hush", r"mean https://shop.test/a\?$"),
        ("localhost:8000", "mean https://localhost:8000/"),
        ("ftp://shop.test", "not ftp:"),
        ("http://shop test/", "no valid host"),
        ("", "expected a URL"),
    ],
)
def test_a_bad_url_gets_its_likely_fix(url, words):
    with pytest.raises(ConfigError, match=words):
        check_url(url)


def test_urls_are_normalised():
    assert check_url(" HTTP://Bücher.test:80/a/../b c ") == "http://xn--bcher-kva.test/b%20c"


@given(st.text("ab1:@/[]?#%\\.é ", max_size=20))
def test_a_target_is_its_own_parts(rest):
    if target := parse_target("http://" + rest):
        assert parse_target(target.href) == target
        assert target.url.startswith(target.origin + target.path)
        assert 0 <= target.port < 65536


@given(st.text() | st.from_regex(r"\A\d{1,2} Jan \d{1,20} 00:00:\d{1,9} GMT\Z"))
def test_any_retry_after_is_a_bounded_pause(text):
    assert 0 <= asked_pause(text, None) <= MAX_PAUSE
