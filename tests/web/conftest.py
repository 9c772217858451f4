import threading
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect, sync_playwright
from support.programs import need_chromium

import pagehound
from pagehound.fetch.browser_setup import installed_chromium
from pagehound.web.server import Listening, Server

expect.set_options(timeout=30_000)


class Client(requests.Session):
    """Speaks to one server, with its token. A path without a leading slash is the API's."""

    def __init__(self, server, hound):
        super().__init__()
        self.server, self.hound, self.keys = server, hound, server.service.keys
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {self.keys.token}"

    def request(self, method, path, **options):
        url = self.server.url + (path if path.startswith("/") else f"/api/v1/{path}")
        return super().request(method, url, **{"timeout": 60, **options, "allow_redirects": False})

    def ok(self, method, path, body=None):
        response = self.request(method, path, json=body)
        assert response.ok, response.text
        return response.json() if response.content else None

    def refused(self, method, path, body=None, status=422):
        response = self.request(method, path, json=body)
        assert response.status_code == status, response.text
        return response.json()["error"]

    def stranger(self):
        """The same server, with no token."""
        del self.headers["Authorization"]
        return self


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.delenv("PAGEHOUND_TOKEN", raising=False)
    with ExitStack() as stack:

        def start(*, scheduler=False, fetching=None, store=None, **listening):
            hound = stack.enter_context(pagehound.open(store or tmp_path / "store.db"))
            server = stack.enter_context(Server(hound, Listening(port=0, **listening), lambda _: None, fetching or {}))
            if scheduler:
                checks = hound.scheduler(server.service.report, print)
                thread = threading.Thread(target=checks.run)
                thread.start()
                stack.callback(thread.join)
                stack.callback(checks.stop)
            return stack.enter_context(Client(server, hound))

        yield start


@pytest.fixture
def api(serve):
    return serve()


@pytest.fixture(scope="module")
def browser():
    """It can resolve no name, so it reaches nothing but loopback."""
    need_chromium()
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=installed_chromium(), args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, serve):
    """Opens a signed-in tab. An error in its scripts, or a breach of its content policy, fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_tab(api, **options):
            context = stack.enter_context(browser.new_context(base_url=api.server.url, **options))
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.goto(api.server.link)
            return page

        yield open_tab
    assert not faults
