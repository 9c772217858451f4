import json
from contextlib import closing

import pytest
from support.workers import Fleet


@pytest.fixture
def store(postgres_url, monkeypatch):
    monkeypatch.setenv("PAGEHOUND_STORE", postgres_url)
    return postgres_url


@pytest.fixture
def fleet(hound, tmp_path):
    with closing(Fleet(hound, tmp_path)) as workers:
        yield workers


@pytest.fixture
def watch_all(hound, tmp_path):
    """Add a watch for each URL in one go, named by its number."""

    def add(urls, **defaults):
        watches = [{"name": str(number), "url": url} for number, url in enumerate(urls)]
        (tmp_path / "watches.yaml").write_text(
            json.dumps({"defaults": {"every": "1000d", **defaults}, "watches": watches})
        )
        hound.apply(tmp_path / "watches.yaml")

    return add
