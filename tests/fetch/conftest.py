import socket
import ssl

import pytest
import trustme
from support.fetching import PUBLIC, Fetching
from support.proxy import ProxyServer
from support.site import Site


@pytest.fixture
def fetch():
    with Fetching() as fetching:
        yield fetching


@pytest.fixture
def other():
    with Site() as server:
        yield server


@pytest.fixture
def public():
    with Site(PUBLIC) as server:
        yield server


@pytest.fixture
def proxy():
    with ProxyServer() as server:
        yield server


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "inner.test").configure_cert(context)
    return context


@pytest.fixture
def secure(tls):
    with Site(tls=tls) as server:
        yield server
