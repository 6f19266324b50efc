"""Logs a crawl's summary, and during the crawl the first error of each cause."""

import logging
import time
from typing import Self

from scrapy.crawler import Crawler

from legacy_crawler.job.job import Job
from legacy_crawler.logs.formatters import SUMMARY_LOGGER_NAME
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.reporting.diagnosis import BLOCKED_WRITE_HINT, ROBOTS_HINT
from legacy_crawler.reporting.formatting import format_single_line
from legacy_crawler.reporting.summary import Summary
from legacy_crawler.signals import job_finished, job_summarized, visit_completed
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.store import Status
from legacy_crawler.visit.page_facts import find_blocked_write
from legacy_crawler.visit.results import get_error_cause
from legacy_crawler.visit.visit import Visit

logger = logging.getLogger(SUMMARY_LOGGER_NAME)
page_logger = logging.getLogger("legacy_crawler.pages")

MAX_UNMATCHED_URLS = 100
MAX_ERROR_WARNINGS = 10
LOG_LEVEL_BY_STATUS = {Status.SUCCEEDED: logging.INFO, Status.FAILED: logging.ERROR}


class SummaryLogger:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._started_at = time.monotonic()
        self._unmatched_urls: dict[str, None] = {}
        self._error_causes: set[str] = set()
        self._has_logged_nofollow = self._has_logged_blocked_write = False
        crawler.signals.connect(self._inspect_visit, visit_completed)
        crawler.signals.connect(self._log_summary, job_finished)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _inspect_visit(self, visit: Visit) -> None:
        links, url = visit.links, strip_credentials(visit.request.url)
        if len(self._unmatched_urls) < MAX_UNMATCHED_URLS:
            self._unmatched_urls |= dict.fromkeys(links.unmatched[:MAX_UNMATCHED_URLS])
        if links.nofollow and not self._has_logged_nofollow:
            self._has_logged_nofollow = True
            page_logger.warning(
                "%s says nofollow, so no links are taken from it; %s.", url, ROBOTS_HINT
            )
        if not self._has_logged_blocked_write and (write_url := find_blocked_write(visit.page)):
            self._has_logged_blocked_write = True
            page_logger.warning(
                "%s: managedResources blocked a POST or another write to %s. %s",
                url,
                format_single_line(write_url.partition("?")[0]),
                BLOCKED_WRITE_HINT,
            )
        if visit.has_record and visit.page.errors:
            self._warn_of_new_error(url, visit.page.errors[0])

    def _warn_of_new_error(self, url: str, error: str) -> None:
        cause = get_error_cause(error)
        if cause not in self._error_causes and len(self._error_causes) < MAX_ERROR_WARNINGS:
            self._error_causes.add(cause)
            page_logger.warning("%s: %s", url, format_single_line(error, 500))

    async def _log_summary(self, job: Job) -> None:
        text = job.message
        if job.run:
            spider = self._crawler.spider
            assert isinstance(spider, LegacySpider)
            elapsed_seconds = time.monotonic() - self._started_at
            settings = self._crawler.settings
            summary = Summary(
                job,
                job.run,
                spider.arguments,
                settings,
                elapsed_seconds,
                self._unmatched_urls,
                spider.name,
            )
            text = await job.store_executor.run_operation(summary.format_text)
        logger.log(LOG_LEVEL_BY_STATUS.get(job.status, logging.WARNING), "%s", text)
        await self._crawler.signals.send_catch_log_async(job_summarized, job=job)
