import os

import pytest
from hypothesis import HealthCheck, settings
from support.cli import Cli
from support.hook import Hook
from support.site import Site

import pagehound

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the user's store or proxy."""
    monkeypatch.setenv("PAGEHOUND_STORE", str(tmp_path / "store.db"))
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def hound(tmp_path):
    with pagehound.open(tmp_path / "store.db") as opened:
        yield opened


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in the test's folder."""
    return Cli(tmp_path)


@pytest.fixture
def hook(site):
    return Hook(site)
