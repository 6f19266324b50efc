"""Crawls under a low limit on open files."""

import json
import subprocess

import pytest

from tests.support.crawling import get_path, read_records
from tests.support.forks import CHECKOUT, SCRAPY

LOW_LIMIT = 256
HOST_COUNT = 25
IMAGE = {
    "body": '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
    "headers": {"Content-Type": "image/svg+xml"},
    "delay": 0.2,
}
ARE_IMAGES_LOADED = "() => [...document.images].every((image) => image.naturalWidth)"


@pytest.fixture
def crawl_with_limit(site, scrapy, tmp_path):
    """Returns the records by path. `/heavy` opens six connections to each of 25 hosts."""
    hosts = [site({"/image": IMAGE}) for _ in range(HOST_COUNT)]
    images = [f"<img src={host.build_url(f'/image?{n}')}>" for host in hosts for n in range(6)]
    server = site({"/heavy": "".join(images), "/light": "".join(images[:12])})
    task = {
        "startUrls": [server.build_url(path) for path in ("/light?1", "/heavy", "/light?2")],
        "pageFunction": ARE_IMAGES_LOADED,
        "maxPageRetryCount": 0,
        "randomWaitBetweenRequests": 0,
    }

    def run_crawl(ulimit_option):
        output = tmp_path / "out.jsonl"
        command = [SCRAPY, "crawl", "legacy", "-a", f"input={json.dumps(task)}", "-O", output]
        shell = ["/bin/sh", "-c", f'ulimit {ulimit_option} {LOW_LIMIT} && exec "$@"', "sh"]
        subprocess.run([*shell, *command], env=scrapy.env, cwd=CHECKOUT, check=True, timeout=100)
        return {get_path(record["url"]): record for record in read_records(output)}

    return run_crawl


def test_low_soft_limit_is_raised(crawl_with_limit):
    records = crawl_with_limit("-Sn")
    assert [record["pageFunctionResult"] for record in records.values()] == [True] * 3


def test_page_that_exceeds_hard_limit_fails_and_other_pages_are_complete(crawl_with_limit):
    records = crawl_with_limit("-n")
    assert f"limit of {LOW_LIMIT} open files" in records.pop("/heavy")["errorInfo"]
    assert [(r["pageFunctionResult"], r.get("errorInfo")) for r in records.values()] == [
        (True, None)
    ] * 2
