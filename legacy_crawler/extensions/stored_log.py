"""Appends the crawl's log to its run in the store, and turns on the debug log for `verboseLog`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Self

from scrapy.crawler import Crawler
from scrapy.utils.log import get_scrapy_root_handler

from legacy_crawler.job.job import Job
from legacy_crawler.logs.handlers import LogBuffer, StartupRecordBuffer
from legacy_crawler.logs.secrets import register_task_secrets
from legacy_crawler.signals import job_accepted, job_summarized
from legacy_crawler.store import StoreError

FLUSH_INTERVAL_SECONDS = 1


class StoredLog:
    def __init__(self, crawler: Crawler) -> None:
        self._buffer = LogBuffer(logging.INFO)
        self._unstored_text = ""
        self._flush_lock = asyncio.Lock()
        self._flush_task: asyncio.Task[None] | None = None
        self._startup_buffer = StartupRecordBuffer()
        logging.root.addHandler(self._startup_buffer)
        crawler.signals.connect(self._start_logging, job_accepted)
        crawler.signals.connect(self._stop_logging, job_summarized)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start_logging(self, job: Job) -> None:
        register_task_secrets(job.task)
        logging.root.removeHandler(self._startup_buffer)
        root_handler = get_scrapy_root_handler()
        if root_handler and job.task.verbose_log:
            for record in self._startup_buffer.records:
                if record.levelno < root_handler.level:
                    root_handler.handle(record)
            root_handler.setLevel(logging.DEBUG)
        if job.task.verbose_log or (root_handler and root_handler.level <= logging.DEBUG):
            self._buffer.setLevel(logging.DEBUG)
        for record in self._startup_buffer.records:
            if record.levelno >= self._buffer.level:
                self._buffer.handle(record)
        logging.root.addHandler(self._buffer)
        self._flush_task = asyncio.create_task(self._flush_periodically(job))

    async def _flush_periodically(self, job: Job) -> None:
        while True:
            await asyncio.sleep(FLUSH_INTERVAL_SECONDS)
            await asyncio.shield(self._flush_buffer(job, job.store_executor.run_operation))

    async def _flush_buffer(
        self, job: Job, run_operation: Callable[[Callable[[], None]], Awaitable[None]]
    ) -> None:
        """Text that cannot be stored is kept for the next call. A commit reports the outage."""
        async with self._flush_lock:
            self._unstored_text += self._buffer.drain_text()
            if job.run and self._unstored_text:
                with suppress(StoreError):
                    await run_operation(partial(job.run.append_log, self._unstored_text))
                    self._unstored_text = ""

    async def _stop_logging(self, job: Job) -> None:
        logging.root.removeHandler(self._startup_buffer)
        logging.root.removeHandler(self._buffer)
        if self._flush_task:
            self._flush_task.cancel()
            await self._flush_buffer(job, job.store_executor.run_with_retry)
