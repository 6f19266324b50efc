import pytest
from playwright.sync_api import expect, sync_playwright

from examples.shop import serve_shop
from tests.integration.server.serving import Server, launch_chromium
from tests.support.commands import Scrapy


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One server for all tests that need neither an empty store nor a restart."""
    with Scrapy(tmp_path_factory.mktemp("server")) as scrapy, Server(scrapy) as running_server:
        yield running_server
        log = running_server.stop()
        assert running_server.token not in log
        assert "Traceback" not in log


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="package")
def shop():
    with serve_shop() as origin:
        yield origin


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def console(browser, server):
    """A signed-in page. An uncaught error in the console's scripts fails the test."""
    with browser.new_context(
        viewport={"width": 1440, "height": 900}, base_url=server.origin
    ) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(f"/?token={server.token}")
        yield page
        assert errors == []
