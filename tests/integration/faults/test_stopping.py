"""Kills, interruptions, and resuming."""

import re
import signal

import pytest

from benchmarks.kills import count_surviving_processes, crawl_with_random_kills
from tests.support.crawling import read_records
from tests.support.waiting import wait_until


def test_random_kills_and_outages_lose_and_duplicate_no_records(tmp_path):
    report = crawl_with_random_kills(120, 5, 3, tmp_path, outage_count=2, outage_seconds=2)
    assert report.kill_count >= 4
    assert report.outage_request_count
    assert (
        report.lost_count,
        report.duplicate_count,
        report.incorrect_count,
        report.orphan_count,
    ) == (0, 0, 0, 0)


@pytest.fixture
def blocking_server(site, release_event):
    """The third page blocks until `release_event` is set."""
    return site(
        {
            "/1": {
                "body": '<title>One</title><a href="/2">2</a>',
                "headers": {"Set-Cookie": "s=1"},
            },
            "/2": '<title>Two</title><a href="/3">3</a>',
            "/3": lambda _: release_event.wait(100) and '<title>Three</title><a href="/4">4</a>',
        }
    )


def build_chain_task(server, **fields):
    page_function = """function (context) {
        context.saveCookies();
        return [context.stats.pagesCrawled, context.request.referrer?.pageFunctionResult[0]];
    }"""
    return {
        "startUrls": [server.build_url("/1")],
        "crawlPurls": [server.build_url("/[.*]")],
        "clickableElementsSelector": "a",
        "pageFunction": page_function,
        "maxCrawledPages": 3,
        **fields,
    }


def test_killed_run_leaves_no_processes_or_files_and_resumes(
    blocking_server, release_event, crawl, find_child_processes, tmp_path
):
    (temporary_directory := tmp_path / "tmp").mkdir()
    task, run_args = build_chain_task(blocking_server), ("-a", "run=nightly")
    running = crawl.start(task, *run_args, env={"TMPDIR": str(temporary_directory)})
    wait_until(lambda: blocking_server.get_requests("/3"))
    children = find_child_processes(running)
    running.process.send_signal(signal.SIGKILL)
    assert count_surviving_processes(children) == 0
    assert list(temporary_directory.iterdir()) == []
    release_event.set()

    changed_result = crawl(task | {"clickableElementsSelector": "p"}, *run_args)
    assert changed_result.status != 0
    assert "different clickableElementsSelector" in changed_result.log

    resumed_result = crawl(task | {"pageLoadTimeout": 50_000}, *run_args)
    assert resumed_result.results == {"/1": [0, None], "/2": [1, 0], "/3": [2, 1]}
    assert [len(blocking_server.get_requests(f"/{n}")) for n in (1, 2, 3, 4)] == [1, 1, 2, 0]
    assert blocking_server.get_requests("/3")[1].cookies == {"s": "1"}

    repeated_result = crawl(task, *run_args)
    assert repeated_result.status != 0
    run_id = re.search(r"Run nightly \((\w+)\)", running.process.log)[1]
    assert f"scrapy export {run_id} -O" in repeated_result.log


@pytest.mark.parametrize("stop_method", ["Ctrl-C", "SIGTERM"])
def test_interrupted_run_writes_partial_feed_and_sends_webhook(
    stop_method, blocking_server, crawl, webhook_server, find_child_processes
):
    running = crawl.start(
        build_chain_task(blocking_server, finishWebhookUrl=webhook_server.build_url("/hook"))
    )
    running.output.write_text("{}\n")
    wait_until(lambda: blocking_server.get_requests("/3"))
    children = find_child_processes(running)
    running.process.interrupt() if stop_method == "Ctrl-C" else running.process.send_signal(
        signal.SIGTERM
    )
    stopped_result = running.wait(timeout=50)
    assert stopped_result.status != 0
    assert stopped_result.records == [{}]
    assert len(read_records(running.output.with_suffix(".partial.jsonl"))) == 2
    assert webhook_server.get_statuses() == ["ABORTED"]
    assert "-a run=" in stopped_result.log
    assert "Traceback" not in stopped_result.log
    assert count_surviving_processes(children) == 0


def test_timed_out_run_resumes_and_its_webhook_is_retried(
    blocking_server, release_event, crawl, webhook_server
):
    webhook_server.pages["/hook"] = lambda _: {
        "status": 500 if len(webhook_server.requests) == 1 else 200
    }
    task = build_chain_task(blocking_server, finishWebhookUrl=webhook_server.build_url("/hook"))
    assert crawl(task, "-a", "run=r", "-a", "runTimeout=1").status != 0
    release_event.set()
    assert crawl(task, "-a", "run=r").paths == ["/1", "/2", "/3"]
    assert webhook_server.get_statuses() == ["TIMED-OUT", "TIMED-OUT", "SUCCEEDED"]
