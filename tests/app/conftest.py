import os
import time

import pytest

from dashboard_driver import Server, Tab, find_chromium
from ushapelet_app.state.workspace import Workspace
from ushapelet_app.work.sources import from_sample


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(scope="session")
def browser():
    path = find_chromium()
    if path is None:
        reason = "no Chromium on PATH: install it to run the browser tests"
        if os.environ.get("USHAPELET_REQUIRE_BROWSER"):
            pytest.fail(reason)
        pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(browser):
    with Server() as running:
        yield running


@pytest.fixture
def open_tab(browser, server):
    """Opens tabs, and fails the test on a script error, a server error or an outside request."""
    tabs, logged = [], len(server.log)

    def open_one(url=server.url):
        tabs.append((Tab(browser, url), url))
        return tabs[-1][0]

    yield open_one
    for tab, url in tabs:
        tab.page.close()
        assert tab.errors == []
        home = "/".join(url.split("/")[:3]) + "/"
        assert [r for r in tab.requests if not r.startswith((home, "data:", "blob:"))] == []
    assert "Traceback" not in server.log[logged:], server.log[logged:]


@pytest.fixture
def tab(open_tab):
    return open_tab()


@pytest.fixture
def workspace():
    workspace = Workspace(from_sample("trace"))
    yield workspace
    workspace.close()


@pytest.fixture
def settle(workspace, until):
    return lambda: until(lambda: not workspace.poll())


@pytest.fixture
def until():
    """Waits for a condition, calling `poll` meanwhile. The limit only ends a test that hangs."""

    def wait(condition, poll=lambda: None):
        limit = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < limit, "the condition never came true"
            time.sleep(0.005)
            poll()

    return wait
