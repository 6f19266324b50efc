"""Scrapy's settings, signals and stats."""

import itertools
import json
import re
import subprocess
import time

import pytest

from tests.support.commands import build_clean_environment
from tests.support.crawling import read_records
from tests.support.forks import SCRAPY

HTML = {"rendering": "HTML"}


def build_linked_task(site, page_count, **fields):
    """Return a site whose pages each link to all others, and a task for it."""
    links = "".join(f"<a href='/page?{index}'>Page</a>" for index in range(page_count))
    shop = site({"/page": f"<h1>Page</h1>{links}"})
    task = {
        "startUrls": [shop.build_url("/page?0")],
        "crawlPurls": [shop.build_url("/page?[.*]")],
        "clickableElementsSelector": "a",
    }
    return shop, task | HTML | fields


def test_settings_apply_where_the_task_is_silent(host_crawl, site):
    pages = {
        "/": "<img src='/logo.png'>",
        "/slow": {"body": "<h1>Slow</h1>", "delay": 30},
        "/robots.txt": "User-agent: *\nDisallow: /",
    }
    shop = site(pages)
    task = {
        "startUrls": [shop.build_url(), shop.build_url("/slow")],
        "customHttpHeaders": {"X-Team": "task"},
        "maxPageRetryCount": 0,
    }
    result = host_crawl(
        task,
        USER_AGENT="HostBot/1",
        DEFAULT_REQUEST_HEADERS={"Accept": "text/html", "X-Team": "settings"},
        DOWNLOAD_TIMEOUT=3,
        ROBOTSTXT_OBEY=False,
        RETRY_TIMES=5,
    )
    [page], [image] = shop.get_requests("/"), shop.get_requests("/logo.png")
    assert (page.headers["Accept"], page.headers["X-Team"]) == ("text/html", "task")
    assert page.headers["User-Agent"] == image.headers["User-Agent"] == "HostBot/1"
    assert "image/" in image.headers["Accept"]
    assert result.errors == {"/slow": "The page did not load within pageLoadTimeout (3000 ms)"}
    assert len(shop.get_requests("/slow")) == 1
    assert "The task's maxPageRetryCount overrides RETRY_TIMES." in result.log


@pytest.mark.parametrize(
    ("setting", "expected"), [("CONCURRENT_REQUESTS", 2), ("CONCURRENT_REQUESTS_PER_DOMAIN", 4)]
)
def test_concurrency_settings_limit_open_pages(host_crawl, site, setting, expected):
    open_requests, open_counts = set(), []

    def respond_slowly(request):
        open_requests.add(id(request))
        open_counts.append(len(open_requests))
        time.sleep(0.4)
        open_requests.remove(id(request))
        return "<h1>Page</h1>"

    shops = [site({"/": respond_slowly}, host=host) for host in ("127.0.0.1", "127.0.0.2")]
    task = {"startUrls": [shop.build_url(f"/?{index}") for shop in shops for index in range(4)]}
    result = host_crawl(task | HTML, **{setting: 2})
    assert len(result.records) == 8
    assert max(open_counts) == expected
    assert f"{setting} slows the crawl to 2 at a time" in result.log


def test_new_project_crawls_with_its_default_settings(site, tmp_path):
    def run_scrapy(*arguments):
        command, env = [SCRAPY, *arguments], build_clean_environment()
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120, check=True
        )

    run_scrapy("startproject", "shop", ".")
    with (tmp_path / "shop" / "settings.py").open("a") as settings:
        settings.write('ADDONS = {"legacy_crawler.addon.Addon": 0}\nDOWNLOAD_DELAY_JITTER = 0\n')
    shop, task = build_linked_task(site, 3)
    log = run_scrapy("crawl", "legacy", "-a", f"input={json.dumps(task)}", "-o", "out.jsonl").stderr
    records = read_records(tmp_path / "out.jsonl")
    assert len(records) == 3
    times = [request.time for request in shop.get_requests("/page")]
    assert times[2] - times[0] > 1
    assert "DOWNLOAD_DELAY slows the crawl to one page every 1 s on each host." in log
    assert "CONCURRENT_REQUESTS_PER_DOMAIN slows the crawl" in log
    assert "WARNING" not in log


def test_unsupported_settings_and_spider_attributes_are_refused_by_name(host_crawl, scrapy, site):
    shop, task = build_linked_task(site, 1)
    result = host_crawl(task, COOKIES_ENABLED=False, HTTPCACHE_ENABLED=1, DEPTH_PRIORITY=1)
    assert result.status == 1
    refused = set(re.findall(r"^  - (\w+): ", result.log, re.MULTILINE))
    assert refused == {"COOKIES_ENABLED", "HTTPCACHE_ENABLED", "DEPTH_PRIORITY"}
    arguments = ["-a", f"input={json.dumps(task)}", "-s", "SCHEDULER=other.Scheduler"]
    result = scrapy("crawl", "with_start_urls", *arguments)
    assert result.status == 1
    assert "SCHEDULER: the request queue" in result.log
    assert "start_urls: list the first pages in startUrls" in result.log
    assert shop.requests == []


@pytest.mark.parametrize(
    ("setting", "rendering"), [("CLOSESPIDER_PAGECOUNT", "AUTO"), ("CLOSESPIDER_ITEMCOUNT", "HTML")]
)
def test_closespider_count_is_an_exact_limit(
    host_crawl, site, report_settings, read_report, setting, rendering
):
    _, task = build_linked_task(site, 30, rendering=rendering, maxParallelRequests=2)
    result = host_crawl(task, **report_settings, **{setting: 8})
    assert (result.status, len(result.by_path)) == (0, 8)
    assert f"It stopped at {setting}." in result.log
    report = read_report()
    assert report["signals"] == ["slot with 8 items", "exporter"]
    stats = report["stats"]
    assert stats["finish_reason"] == setting.lower()
    assert stats["downloader/request_count"] >= stats["downloader/response_status_count/200"] >= 8
    assert stats["legacy/links"] >= 29


def test_closespider_timeout_ends_the_run_with_its_feed(host_crawl, site):
    indexes = itertools.count(1)
    shop = site({"/": lambda _: f"<a href='/?{next(indexes)}'>Next</a>"})
    task = {"startUrls": [shop.build_url()], "crawlPurls": [shop.build_url("/?[.*]")]}
    result = host_crawl(task | HTML | {"clickableElementsSelector": "a"}, CLOSESPIDER_TIMEOUT=1)
    assert result.status == 0
    assert len(result.records) == len(shop.get_requests("/")) > 0
    assert "It stopped at CLOSESPIDER_TIMEOUT." in result.log


def test_closespider_errorcount_fails_the_run(host_crawl, site):
    _, task = build_linked_task(site, 50, pageFunction="() => { throw 1 }", maxParallelRequests=1)
    result = host_crawl(task, CLOSESPIDER_ERRORCOUNT=3)
    assert result.status == 1
    assert "It stopped at CLOSESPIDER_ERRORCOUNT (3)." in result.log
    assert "3 pages crawled" in result.log


def test_failed_run_exits_with_status_1(host_crawl, site):
    result = host_crawl(
        {"startUrls": [site({"/": {"status": 500}}).build_url()]} | HTML, RETRY_ENABLED=0
    )
    assert result.status == 1
    assert "No page could be loaded." in result.log


def test_other_spider_behaves_and_logs_as_without_the_addon(scrapy, site, tmp_path):
    shop = site({"/old": {"status": 302, "headers": {"Location": "/"}}, "/": "<b>raw"})

    def get_log_lines(*arguments):
        output = tmp_path / "out.jsonl"
        url_argument = f"url={shop.build_url('/old')}"
        result = scrapy(
            "crawl", "plain", "-a", url_argument, "-O", output, "-L", "DEBUG", *arguments
        )
        assert read_records(output) == [{"url": shop.build_url(), "html": "<b>raw"}]
        return {re.sub(r"Password: \w+|\(job .*|\d+", "", line) for line in result.log.splitlines()}

    differing_lines = get_log_lines() ^ get_log_lines("-s", "ADDONS={}")
    # Scrapy lists the add-ons, and SPIDER_MODULES among the overridden settings.
    expected_differences = re.compile(r"legacy_crawler\.|SPIDER_MODULES|^\[\]$")
    assert [*itertools.filterfalse(expected_differences.search, differing_lines)] == []
    assert not scrapy.store.exists()
