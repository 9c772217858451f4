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


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="give every test that uses `store` a PostgreSQL one")


def pytest_generate_tests(metafunc):
    """The store's own tests run on both databases."""
    if "store" in metafunc.fixturenames and metafunc.definition.path.parent.name == "store":
        metafunc.parametrize("store", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    from support.postgres import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture
def store(request, monkeypatch, tmp_path):
    """The location of an empty store, which is also the default one."""
    kind = getattr(request, "param", "postgres" if request.config.getoption("postgres") else "sqlite")
    location = request.getfixturevalue("postgres_url") if kind == "postgres" else str(tmp_path / "store.db")
    monkeypatch.setenv("PAGEHOUND_STORE", location)
    return location


@pytest.fixture
def hound(store):
    with pagehound.open(store) as opened:
        yield opened


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in the test's folder."""
    return Cli(tmp_path)


@pytest.fixture
def hook(site):
    return Hook(site)
