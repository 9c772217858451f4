import os

import pytest
from hypothesis import HealthCheck, settings
from support.site import Site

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
