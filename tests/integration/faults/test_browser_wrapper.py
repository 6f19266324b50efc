"""The browser is the child of a wrapper script, as Debian's is."""

import shlex
import signal

import pytest

from benchmarks.kills import count_surviving_processes
from tests.support.browser import find_browser_path
from tests.support.waiting import wait_until


@pytest.fixture
def start_wrapped_crawl(site, release_event, crawl, find_child_processes, tmp_path):
    """Returns the crawl, the wrapper process and the browser process, once a page is loading."""
    script = tmp_path / "wrapper"
    script.write_text(f'#!/bin/sh\n{shlex.quote(find_browser_path())} "$@"\nexit $?\n')
    script.chmod(0o755)

    def start_crawl():
        server = site({"/": lambda _: release_event.wait(100) and "<title>Page</title>"})
        task = {"startUrls": [server.build_url()], "pageFunction": "() => document.title"}
        running = crawl.start(task, env={"LEGACY_BROWSER": str(script)})
        wait_until(lambda: server.get_requests("/"))
        (wrapper,) = find_child_processes(running, str(script))
        browser = next(
            child for child in wrapper.children(recursive=True) if child.net_connections()
        )
        return running, wrapper, browser

    return start_crawl


@pytest.mark.parametrize(
    ("target_name", "signal_number"),
    [("wrapper", signal.SIGKILL), ("browser", signal.SIGKILL), ("browser", signal.SIGSTOP)],
    ids=lambda value: getattr(value, "name", value),
)
def test_crawl_recovers_from_browser_signal_and_leaves_no_process(
    target_name, signal_number, start_wrapped_crawl, release_event, find_child_processes
):
    running, wrapper, browser = start_wrapped_crawl()
    processes = find_child_processes(running)

    {"wrapper": wrapper, "browser": browser}[target_name].send_signal(signal_number)
    release_event.set()

    assert running.wait().results == {"/": "Page"}
    assert count_surviving_processes(processes) == 0


def test_killed_crawl_leaves_no_process(start_wrapped_crawl, find_child_processes):
    running, _, _ = start_wrapped_crawl()
    processes = find_child_processes(running)

    running.process.send_signal(signal.SIGKILL)

    assert count_surviving_processes(processes) == 0
