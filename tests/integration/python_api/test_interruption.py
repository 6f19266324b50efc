"""However a crawl is interrupted, no process remains and the run can be resumed."""

import asyncio
import json
import signal
import subprocess
import sys

import psutil
import pytest

from legacy_crawler import crawl, crawl_async, open_run
from tests.support.waiting import wait_until

CALLER = "import sys, legacy_crawler; legacy_crawler.crawl(sys.argv[1])"


@pytest.fixture
def shop(site):
    return site({"/first": "First", "/second": "Second"})


@pytest.fixture
def slow_task(shop):
    """A task that waits for about a minute between its two pages."""
    return {
        "startUrls": [shop.build_url("/first"), shop.build_url("/second")],
        "maxParallelRequests": 1,
        "randomWaitBetweenRequests": 60_000,
    }


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_cancelled_crawl_is_aborted_and_resumes(shop, slow_task):
    async def cancel_after_first_page():
        crawl_task = asyncio.create_task(crawl_async(slow_task, store="runs"))
        await asyncio.to_thread(wait_until, lambda: shop.get_requests("/first"))
        crawl_task.cancel()
        with pytest.raises(asyncio.CancelledError) as raised:
            await crawl_task
        return raised.value.__notes__

    [note] = asyncio.run(cancel_after_first_page())
    aborted_run = open_run("last", store="runs")
    assert aborted_run.status == "ABORTED"
    assert f"run={aborted_run.id!r}" in note

    run = crawl(slow_task, store="runs", run=aborted_run.id, randomWaitBetweenRequests=0)
    assert (run.status, aborted_run.reload()) == ("SUCCEEDED", run)
    assert sorted(run.iterate_items(query="url")) == slow_task["startUrls"]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=lambda s: s.name)
def test_signalled_caller_leaves_aborted_run_and_no_process(shop, slow_task, signal_number):
    # A test runner in a background job ignores SIGINT, and the caller would inherit that.
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {CALLER}"
    with subprocess.Popen([sys.executable, "-c", code, json.dumps(slow_task)]) as caller:
        try:
            wait_until(lambda: shop.get_requests("/first"))
            descendants = psutil.Process(caller.pid).children(recursive=True)
        finally:
            caller.send_signal(signal_number)
    assert caller.returncode == -signal_number
    wait_until(lambda: not any(map(is_running, descendants)), timeout=20)
    assert open_run("last", store="storage").status == "ABORTED"


def test_killed_child_returns_failed_run(site):
    def kill_crawl_process(_):
        for child in psutil.Process().children():
            if "legacy_crawler.runner.child" in child.cmdline():
                child.kill()
        return "Page"

    run = crawl({"startUrls": [site({"/": kill_crawl_process}).build_url()]})
    assert run.status == "FAILED"
    assert "can be resumed" in run.message
