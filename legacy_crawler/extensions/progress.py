"""Shows a crawl's progress: a status line on a terminal, and otherwise a periodic log line."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.utils.log import get_scrapy_root_handler

from legacy_crawler.job.job import Job
from legacy_crawler.reporting.status_line import StatusLine
from legacy_crawler.reporting.summary import format_run_title
from legacy_crawler.reporting.throughput import (
    ThroughputMeter,
    format_outages,
    format_progress_line,
)
from legacy_crawler.signals import job_accepted, job_finished
from legacy_crawler.store import Run, Status, StoreError
from legacy_crawler.store.hosts import Outage, list_outages

logger = logging.getLogger(__name__)

REDRAW_INTERVAL_SECONDS = 0.25
OUTAGE_POLL_INTERVAL_SECONDS = 2


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._log_interval_seconds = crawler.settings.getfloat("LOGSTATS_INTERVAL")
        self._started_at = time.monotonic()
        self._throughput_meter = ThroughputMeter()
        self._outages: list[Outage] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._terminal_output: tuple[logging.StreamHandler[Any], StatusLine] | None = None
        crawler.signals.connect(self._start_reporting, job_accepted)
        crawler.signals.connect(self._stop_reporting, job_finished)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start_reporting(self, job: Job) -> None:
        assert job.run
        logger.info("%s started.", format_run_title(job.run))
        # A feed on standard output would be interleaved with the status line.
        if (handler := _find_terminal_handler()) and not any(feed.is_stdout for feed in job.feeds):
            self._terminal_output = handler, StatusLine(handler.stream)
            handler.setStream(self._terminal_output[1])
            handler.addFilter(_is_not_progress_record)
        self._tasks = [
            asyncio.create_task(self._report_progress(job)),
            asyncio.create_task(self._poll_outages(job, job.run)),
        ]

    async def _poll_outages(self, job: Job, run: Run) -> None:
        """Another node may have found the outage, so only the store knows them all."""
        while True:
            await asyncio.sleep(OUTAGE_POLL_INTERVAL_SECONDS)
            with suppress(StoreError):
                self._outages = await job.store_executor.run_operation(list_outages, run)

    async def _report_progress(self, job: Job) -> None:
        logged_at = time.monotonic()
        while True:
            await asyncio.sleep(REDRAW_INTERVAL_SECONDS)
            now = time.monotonic()
            line = self._format_line(job, now)
            if self._terminal_output:
                self._terminal_output[1].show_line(line)
            if self._log_interval_seconds and now - logged_at >= self._log_interval_seconds:
                logged_at = now
                logger.info("%s", line)

    def _format_line(self, job: Job, now: float) -> str:
        counters = job.dispatcher.counters if job.dispatcher else None
        if counters is None:
            return "Starting"
        throughput = self._throughput_meter.measure_throughput(now, counters.crawled)
        line = format_progress_line(
            counters, job.waiting_to_render, throughput, now - self._started_at
        )
        if self._outages:
            # First, since a narrow terminal cuts the end of the line.
            line = f"{format_outages(self._outages)}; {line}"
        return line if job.status is Status.RUNNING else f"Finishing: {line}"

    def _stop_reporting(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._terminal_output:
            handler, status_line = self._terminal_output
            status_line.show_line("")
            handler.setStream(status_line.terminal)
            handler.removeFilter(_is_not_progress_record)


def _find_terminal_handler() -> logging.StreamHandler[Any] | None:
    handler = get_scrapy_root_handler()
    if not isinstance(handler, logging.StreamHandler) or handler.level > logging.INFO:
        return None
    return handler if handler.stream.isatty() and os.environ.get("TERM") != "dumb" else None


def _is_not_progress_record(record: logging.LogRecord) -> bool:
    """The stored log still gets these lines."""
    return record.name != logger.name
