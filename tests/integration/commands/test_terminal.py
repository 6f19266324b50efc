"""A crawl's progress output and summary."""

import json
import os
import pty
import shlex
import subprocess
from contextlib import closing, suppress

import pytest

from legacy_crawler.store import Store
from tests.support.crawling import read_records
from tests.support.forks import CHECKOUT, SCRAPY
from tests.support.waiting import wait_until


def read_stored_log(scrapy):
    with Store(str(scrapy.store)) as store, closing(store.open_run("last")) as run:
        return "".join(text for _, text in run.iterate_log())


def parse_printed_command(heading, log):
    """Return the arguments of the command that is printed after `heading`."""
    return shlex.split(log.partition(f"{heading}\n")[2].splitlines()[0])[1:]


def test_summary_without_matching_links_prints_cause_and_export_commands(scrapy, site, tmp_path):
    page = '<a href="/about">About</a> <a href="/product/7">Lamp</a>'
    shop = site({"/": {"body": page, "delay": 0.6}})
    task = {
        "startUrls": [shop.build_url()],
        "crawlPurls": [shop.build_url("/products/[\\d+]")],
        "clickableElementsSelector": "a",
        "pageFunction": r"function (c) { console.log('\x1b]0;title\x07'); c.saveSnapshot('x') }",
    }
    arguments = ["-a", f"input={json.dumps(task)}", "-s", "LOGSTATS_INTERVAL=0.2"]
    result = scrapy("crawl", "legacy", *arguments)

    assert result.status == 0
    assert result.log.startswith("Run ")
    for log in (result.log, read_stored_log(scrapy)):
        assert "0 crawled, 1 queued, 0 failed, 0.0 pages/s" in log
        assert "2 links found, none matched a pseudo-URL; nearest:" in log
        assert f"link        {shop.build_url('/product/7')}" in log
        assert r"\u001b]0;title\u0007" in log
        assert not [text for text in ("\x1b", "\r", "Scrapy", "playwright") if text in log]
    assert parse_printed_command("Get the results with:", result.log)[2:] == ["-O", "results.json"]

    *export, _ = parse_printed_command("Get the snapshots with:", result.log)
    assert scrapy(*export, tmp_path / "snapshots").status == 0
    assert page in next((tmp_path / "snapshots").glob("*-x.html")).read_text()


def test_terminal_status_line_is_erased_at_exit(scrapy, site):
    task = {"startUrls": [site({"/": {"body": "slow", "delay": 0.8}}).build_url()]}
    master_descriptor, slave_descriptor = pty.openpty()
    arguments = [SCRAPY, "crawl", "legacy", "-a", f"input={json.dumps(task)}"]
    output = b""
    with subprocess.Popen(
        arguments, cwd=CHECKOUT, env=scrapy.env | {"TERM": "xterm"}, stderr=slave_descriptor
    ):
        os.close(slave_descriptor)
        with os.fdopen(master_descriptor, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                output += chunk
    assert b"\r\x1b[K0 crawled, 1 queued, 0 failed" in output
    visible_lines = [line.rpartition(b"\r\x1b[K")[2] for line in output.split(b"\r\n")]
    assert not [line for line in visible_lines if b"pages/s" in line]
    assert b"the task has no clickableElementsSelector" in output


def test_printed_command_resumes_interrupted_run(scrapy, site, tmp_path):
    shop = site({"/": "<h1>Lamp</h1>"})
    urls = [shop.build_url(f"/?{number}") for number in range(3)]
    task = {
        "startUrls": urls,
        "maxParallelRequests": 1,
        "randomWaitBetweenRequests": 2500,
    }
    feed = tmp_path / "all pages.jsonl"
    arguments = ["-a", f"input={json.dumps(task)}", "-a", "fields=url", "-O", feed]
    process = scrapy.start("crawl", "legacy", *arguments)
    wait_until(lambda: shop.get_requests("/"))
    process.interrupt()
    interrupted = process.wait()
    assert interrupted.status == 1
    assert "was aborted" in interrupted.log
    assert "startUrls" not in interrupted.log

    resume = parse_printed_command("Resume it with:", interrupted.log)
    assert scrapy(*resume, "-a", "randomWaitBetweenRequests=0").status == 0
    assert read_records(feed) == [{"url": url} for url in urls]


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["-a", "maxCrawlDepth=deep"], {}, "The task was refused:\n  - maxCrawlDepth: "),
        (["-a", "profile=fast"], {}, "There is no profile 'fast'; try cluster, development, "),
        ([], {"LEGACY_BROWSER": "/nowhere"}, "There is no browser at /nowhere."),
    ],
)
def test_refused_crawl_prints_only_error_message(crawl, arguments, env, message):
    result = crawl({"startUrls": ["http://127.0.0.1/"]}, *arguments, env=env)
    assert result.status == 1
    assert result.log.startswith(message)
    assert len(result.log.splitlines()) == len(message.splitlines())


def test_repeated_error_and_nofollow_each_log_one_warning(crawl, site):
    shop = site({"/": '<meta name="robots" content="nofollow"><a href="/a">a</a>'})
    task = {
        "startUrls": [shop.build_url(f"/?page={number}") for number in range(3)],
        "clickableElementsSelector": "a",
        "pageFunction": "function () { throw 'no price' }",
    }
    log = crawl(task).log
    warnings = [line for line in log.splitlines() if line.startswith(f"Warning: {shop.origin}")]
    assert len(warnings) == 2
    assert "Errors:\n  3  The page function failed: no price" in log
    assert "No links were taken from 3 pages with nofollow" in log
