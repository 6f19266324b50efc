"""Scrapy's scheduler for a job. It has no queue of its own, and passes on the dispatched visits."""

import asyncio
import logging
from typing import Self

import scrapy
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from legacy_crawler import signals
from legacy_crawler.completion import VisitTracker
from legacy_crawler.enqueuer import enqueue_requests
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.outcome import Outcome
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.store import Status
from legacy_crawler.user_code import can_user_code_handle_items

logger = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 0.1
CLOSE_TIMEOUT_SECONDS = 2


class Scheduler(BaseScheduler):
    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, LegacySpider)
        self._crawler = crawler
        self._spider = crawler.spider
        self._job = crawler.spider.job
        self._tracker = VisitTracker(crawler, crawler.spider)
        self._unowned_requests: list[scrapy.Request] = []
        """From user code outside a page's output, such as `engine.crawl`."""
        self._crawl: asyncio.Task[None] | None = None
        self._monitor: asyncio.Task[None] | None = None
        self._has_opened = self._is_finishing = False
        crawler.signals.connect(self._record_opening, scrapy.signals.spider_opened)
        crawler.signals.connect(self._start_job, scrapy.signals.engine_started)
        crawler.signals.connect(self._finish_job, scrapy.signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: scrapy.Spider) -> Deferred[None]:
        return deferred_from_coro(self._prepare_job())

    def has_pending_requests(self) -> bool:
        """Only the job knows when the run has ended, since other nodes may add to its queue."""
        return True

    def enqueue_request(self, request: scrapy.Request) -> bool:
        if not self._tracker.accept_request(request):
            self._unowned_requests.append(request)
        return True

    def next_request(self) -> scrapy.Request | None:
        """The engine calls this whenever it has finished with a request."""
        if self._tracker.scheduled:
            return self._tracker.scheduled.popleft()
        # Their source page must not be committed before they are.
        if not self._unowned_requests:
            self._tracker.complete_finished_visits()
        return None

    async def _prepare_job(self) -> None:
        try:
            await self._job.prepare(
                can_roll_back_items=not can_user_code_handle_items(self._crawler)
            )
        except UserError as error:
            self._job.stop_with_error(error)
            # Raising CloseSpider here makes Scrapy close a scraper that it has not opened yet.
            await self._crawler.engine.close_spider_async(reason="refused", error=True)
        else:
            self._crawler.signals.send_catch_log(signals.job_accepted, job=self._job)

    def _record_opening(self) -> None:
        self._has_opened = True

    def _start_job(self) -> None:
        self._crawl = asyncio.create_task(self._run_job())
        self._monitor = asyncio.create_task(self._monitor_engine(self._crawl))

    async def _run_job(self) -> None:
        try:
            await self._job.crawl(self._tracker.start_visit, self._expects_requests)
        except Exception as error:
            logger.exception("The crawl failed")
            self._job.status, self._job.message = Status.FAILED, f"Unexpected error: {error!r}"

    def _expects_requests(self) -> bool:
        return bool(self._unowned_requests) or not self._spider.is_start_exhausted

    async def _monitor_engine(self, crawl: asyncio.Task[None]) -> None:
        """Scrapy sends no signal when it begins to close, and then calls the scheduler no more."""
        engine = self._crawler.engine
        while not (await asyncio.wait([crawl], timeout=POLL_INTERVAL_SECONDS))[0]:
            await self._enqueue_unowned_requests()
            if not engine.running:
                self._job.stop_dispatching()
            if not self._unowned_requests:
                self._tracker.complete_finished_visits()
        if await self._tracker.wait_until_idle(CLOSE_TIMEOUT_SECONDS):
            await engine.close_spider_async(reason=self._job.close_reason)
        else:
            logger.warning("A Scrapy component is still busy with a page. It is not waited for.")
            await self._finish_job("shutdown", error=False)
            await self._crawler.stop_async(mode="force")

    async def _enqueue_unowned_requests(self) -> None:
        job, requests = self._job, [*self._unowned_requests]
        if requests and job.dispatcher and job.components:
            outcome = Outcome()
            link_builder = job.components.link_builder
            for error in await enqueue_requests(
                requests, self._spider, link_builder, None, outcome
            ):
                logger.error("%s", error)
            job.dispatcher.add_links(outcome.links)
            del self._unowned_requests[: len(requests)]

    async def _finish_job(self, reason: str, error: bool) -> None:
        if self._is_finishing:
            return
        job, self._is_finishing = self._job, True
        job.stop_dispatching()
        if self._crawl:
            await self._crawl
        if not self._has_opened:  # Scrapy then closes the spider as it does for a signal.
            job.stop(Status.FAILED, "A Scrapy component raised an exception in open_spider.")
        job.record_close_reason(reason, is_error=error)
        await job.finish()
        await self._crawler.signals.send_catch_log_async(signals.job_finished, job=job)
        job.close()
        # Scrapy's crawl command exits with status 1 if this is set.
        self._crawler.stats.set_value("finish_reason_error", job.status is not Status.SUCCEEDED)
