"""Runs Legacy PhantomJS Crawler tasks on Scrapy and current Chromium."""

# Every command imports this module, so nothing is loaded before its first use.
lazy from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError
lazy from legacy_crawler.runner.api import crawl, crawl_async, open_run
lazy from legacy_crawler.runner.protocol import CrawlProcessError
lazy from legacy_crawler.runner.stored_run import StoredRun
lazy from legacy_crawler.store import Status

__all__ = [
    "CrawlProcessError",
    "FieldError",
    "InvalidTaskError",
    "Status",
    "StoredRun",
    "UserError",
    "crawl",
    "crawl_async",
    "open_run",
]
