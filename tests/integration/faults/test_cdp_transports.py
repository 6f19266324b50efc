"""The two CDP transports: the browser's pipe, and forwarding through Playwright."""

import signal

import psutil
import pytest
from scrapy_playwright.provider import PlaywrightBrowserProvider

from tests.support.waiting import wait_until


class CustomProvider(PlaywrightBrowserProvider):
    """A custom provider may run its browser anywhere, so the forwarding transport is used."""


CUSTOM_PROVIDER_ARGS = ("-s", f"PLAYWRIGHT_BROWSER_PROVIDER={__name__}.CustomProvider")


def test_local_browser_needs_no_driver_and_opens_no_port(
    site, release_event, crawl, find_child_processes
):
    server = site({"/": lambda _: release_event.wait(100) and "Page", "/next": "Page"})
    running = crawl.start(
        {"startUrls": [server.build_url(), server.build_url("/next")], "maxParallelRequests": 1}
    )
    wait_until(lambda: server.get_requests("/"))
    (driver,) = find_child_processes(running, "run-driver")
    # A wrapper script, such as Debian's, starts the browser as its own child.
    connections = [
        connection
        for child in driver.children(recursive=True)
        for connection in child.net_connections()
    ]
    assert connections
    assert psutil.CONN_LISTEN not in {connection.status for connection in connections}
    driver.suspend()
    release_event.set()
    result = running.wait()
    assert (result.paths, result.errors) == (["/", "/next"], {})
    assert "Starting it again" not in result.log


@pytest.mark.parametrize("args", [(), CUSTOM_PROVIDER_ARGS], ids=["pipe", "forwarding"])
def test_transport_carries_large_messages_and_lone_surrogates_and_detects_crash(
    args, site, crawl, find_child_processes
):
    def crash_on_first_request(_):
        if len(server.get_requests("/")) == 1:
            for process in find_child_processes(running, "--remote-debugging-pipe"):
                process.send_signal(signal.SIGKILL)
        return {"body": r"<script>alert('\ud800')</script>", "headers": {"Set-Cookie": "a=1"}}

    server, large_data = site({"/": crash_on_first_request}), "é\0" * 500_000
    page_function = (
        "({ customData, request }) => [customData, request.responseHeaders['Set-Cookie']]"
    )
    task = {
        "startUrls": [server.build_url()],
        "customData": large_data,
        "pageFunction": page_function,
    }
    running = crawl.start(task, *args)
    result = running.wait()
    assert result.results == {"/": [large_data, "a=1"]}
    assert "Starting it again" in result.log
