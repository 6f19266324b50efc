import asyncio
from contextlib import ExitStack, closing

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.statscollectors import MemoryStatsCollector

from legacy_crawler.feeds import EXPORTERS, plan_feeds, write_feeds
from legacy_crawler.store import Store
from tests.support.stored_runs import create_stored_run


@pytest.fixture
def make_run(tmp_path):
    """`make_run(records)` stores a run where the `scrapy` fixture finds it."""
    with Store(str(tmp_path / "storage")) as store, ExitStack() as runs:
        yield lambda *args, **kwargs: runs.enter_context(
            closing(create_stored_run(store, *args, **kwargs))
        )


@pytest.fixture
def output_directory(tmp_path, monkeypatch):
    """An empty directory, which is also the working directory."""
    directory = tmp_path / "out"
    directory.mkdir()
    monkeypatch.chdir(directory)
    return directory


@pytest.fixture
def create_feeds(output_directory):
    """`create_feeds(FEEDS, view_arguments, extra_outputs, SETTING=value)`."""

    def create_feeds(feeds, view=None, outputs=(), run_name=None, **settings):
        crawler = Crawler(Spider, {"FEEDS": feeds, "FEED_EXPORTERS": EXPORTERS} | settings)
        crawler.spider = Spider.from_crawler(crawler, name="legacy")
        crawler.stats = MemoryStatsCollector(crawler)
        crawler.crawling = True
        return plan_feeds(crawler, view or {}, outputs, run_name)

    return create_feeds


@pytest.fixture
def write_records(make_run):
    """`write_records(feeds, records)` writes `records` as the end of a crawl does."""

    def write_records(feeds, records, partial=False):
        run = make_run(records)
        for feed in feeds:
            feed.spider.run_id = run.id
        return asyncio.run(write_feeds(feeds, run, partial=partial, crawler=feeds[0].crawler))

    return write_records
