"""One run in this process, from its task to its webhook."""

import asyncio
import logging
import shutil
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial
from typing import Any

from scrapy.crawler import Crawler

from legacy_crawler.feeds import Feed, plan_feeds, write_feeds
from legacy_crawler.feeds.retention import delete_old_runs
from legacy_crawler.job.arguments import Arguments
from legacy_crawler.job.builder import Components, JobBuilder
from legacy_crawler.job.cookies import load_saved_cookies, save_task_cookies
from legacy_crawler.job.dispatcher import Dispatcher
from legacy_crawler.job.resume import open_run
from legacy_crawler.job.run_checks import check_run
from legacy_crawler.job.store_executor import StoreExecutor
from legacy_crawler.job.webhook import send_webhook
from legacy_crawler.model.cookies import parse_cookies
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.task import Task
from legacy_crawler.store import Run, Status, Store, StoreError
from legacy_crawler.store.provisional import get_mismatched_groups
from legacy_crawler.store.request_queue import RequestQueue
from legacy_crawler.visit.visit import Visit

logger = logging.getLogger(__name__)

HEARTBEAT_INTERVAL_SECONDS = 1
INTERRUPTION_REASONS = ("shutdown", "cancelled")


class Job:
    """Call `prepare` and `crawl`, and then in any case `finish` and `close`."""

    task: Task
    builder: JobBuilder

    def __init__(self, crawler: Crawler, arguments: Mapping[str, Any]) -> None:
        self.run: Run | None = None
        """Set once the task has been accepted."""
        self.status = Status.RUNNING
        self.message: str | None = None
        """Why the run did not succeed, or ended before its queue was empty."""
        self.error: UserError | None = None
        """The first error that refused or failed the job."""
        self.close_reason = "finished"
        """Scrapy's `finish_reason`, if the job ends before the engine does."""
        self.components: Components | None = None
        self.dispatcher: Dispatcher | None = None
        self.feeds: list[Feed] = []
        self.stored_feeds: list[str] = []
        self.store_executor = StoreExecutor()
        self._crawler = crawler
        self._settings = crawler.settings
        self._arguments = arguments
        self._crawl_cleanup = AsyncExitStack()
        self._cleanup = ExitStack()
        self._store: Store
        self._queue: RequestQueue
        self._startup: asyncio.Task[Dispatcher] | None = None
        self._heartbeat: asyncio.Task[None]
        self._needs_start_urls = False
        self._is_stopping = False
        self._can_roll_back_items = True

    @property
    def waiting_to_render(self) -> int:
        return self.components.resource_policy.waiting_to_render if self.components else 0

    async def prepare(self, *, can_roll_back_items: bool) -> None:
        """Validate the task and the feeds, and then join the run. Raises `UserError`."""
        self._can_roll_back_items = can_roll_back_items
        if self.error:
            raise self.error
        arguments = Arguments.parse(self._arguments, dir(self._crawler.spidercls))
        source = await asyncio.to_thread(arguments.read_task, self._settings)
        builder = self.builder = JobBuilder(self._crawler, source)
        self._crawl_cleanup.push_async_callback(builder.close)
        for warning in (*arguments.warnings, *builder.warnings):
            logger.warning("%s", warning)
        self.task = await builder.validate_task(needs_task_id=True)
        self.feeds = await asyncio.to_thread(
            plan_feeds, self._crawler, arguments.view, arguments.outputs, arguments.run_name
        )
        self.store_executor.outage_timeout_seconds = self.task.max_outage_secs
        self._store = await self.store_executor.run_operation(Store, self._settings["LEGACY_STORE"])
        self._cleanup.callback(self._store.close)
        await self._join_run(
            await self.store_executor.run_operation(open_run, self._store, arguments, source)
        )
        if arguments.run_timeout:
            timer = asyncio.create_task(self._stop_after(arguments.run_timeout))
            self._cleanup.callback(timer.cancel)

    async def crawl(
        self, start_visit: Callable[[Visit], None], expects_links: Callable[[], bool]
    ) -> None:
        """Call `start_visit` with each visit, until the run has ended or is stopped."""
        try:
            startup = await self._wait_for_startup()
            if not startup.cancelled():
                self.dispatcher = startup.result()
                is_finished = not self._is_stopping and await self.dispatcher.run(
                    start_visit, expects_links
                )
                if is_finished and self.status is not Status.FAILED:
                    self.status, self.message = Status.SUCCEEDED, self._describe_limit()
        except UserError as error:
            self.status = Status.RUNNING  # The error replaces an earlier reason.
            self.stop_with_error(error)

    async def wait_for_components(self) -> Components:
        """Other Scrapy components may send requests before `crawl` is called."""
        if self.run and not self.components:
            await self._wait_for_startup()
        if self.components is None:
            raise UserError("The crawl has not started, so no request can be sent.")
        return self.components

    def stop_at_limit(self, close_reason: str) -> None:
        """End the run as at `maxCrawledPages`, once the open visits are done."""
        if self.close_reason == "finished":
            self.close_reason = close_reason
            self._queue.is_limit_reached = True

    def record_close_reason(self, reason: str, *, is_error: bool) -> None:
        """Set the status of a job that Scrapy's engine has stopped."""
        counters = self.dispatcher.counters if self.dispatcher else None
        if is_error:
            self.stop(Status.FAILED, f"The spider was closed with an error ({reason}).")
        elif reason in INTERRUPTION_REASONS or counters is None or counters.provisional:
            self.stop(Status.ABORTED, "It was interrupted.")
        else:
            self.stop(Status.SUCCEEDED, f"The spider was closed ({reason}).")

    def stop_with_error(self, error: UserError) -> None:
        self.error = self.error or error
        self.stop(Status.FAILED, str(error))

    def stop(self, status: Status, message: str) -> None:
        """Stop dispatching. Of several calls, the first sets `status` and `message`."""
        if self.status is Status.RUNNING:
            self.status, self.message = status, message
        self.stop_dispatching()

    def stop_dispatching(self) -> None:
        """Start no more visits, and give the open ones a short time to finish."""
        self._is_stopping = True
        if self.status is not Status.SUCCEEDED:
            self.store_executor.outage_timeout_seconds = 0
        if self.dispatcher:
            self.dispatcher.stop()
        elif self._startup:
            self._startup.cancel()

    async def finish(self) -> None:
        """Stop the browser, write the feeds, end the run and send the webhook."""
        if self.components:
            await self._run_final_step(self.components.shared_tabs.end_workers())
        await self._crawl_cleanup.aclose()
        if self.run:
            await self._run_final_step(self._check_run(self.run))
            await self._run_final_step(self._write_feeds(self.run))
            if await self._leave_run(self.run):
                await send_webhook(self.task, self.run, self.status, self.builder.trust_store)

    def close(self) -> None:
        self._cleanup.close()
        self.store_executor.close()

    def _describe_limit(self) -> str | None:
        is_finished = self.close_reason == "finished"
        return None if is_finished else f"It stopped at {self.close_reason.upper()}."

    async def _join_run(self, run: Run) -> None:
        self._cleanup.callback(run.close)
        scrapy_settings = self.builder.scrapy_settings
        for line in scrapy_settings.describe_effects(self.task):
            logger.info("%s", line)
        self._queue = RequestQueue(
            run,
            scrapy_settings.apply_limits(self.task),
            self._settings.getfloat("LEGACY_LEASE_SECONDS"),
            scrapy_settings.build_throttle(self.task),
        )
        self._needs_start_urls = await self.store_executor.run_operation(self._queue.join_run)
        self.run = run
        self._heartbeat = asyncio.create_task(self._send_heartbeats())

    async def _wait_for_startup(self) -> asyncio.Task[Dispatcher]:
        self._startup = self._startup or asyncio.create_task(self._start_components())
        await asyncio.wait([self._startup])
        return self._startup

    async def _start_components(self) -> Dispatcher:
        run, builder, executor = self._queue.run, self.builder, self.store_executor
        mismatched_groups = None
        if self._can_roll_back_items:
            mismatched_groups = get_mismatched_groups(await executor.run_with_retry(run.get_stats))
        elif self.task.mode == "AUTO":
            logger.warning(
                "AUTO renders every page, since your Scrapy components handle items, and what they "
                'did with a provisional one could not be undone. Set "rendering" to HTML for speed.'
            )
        components = self.components = await builder.build_components(
            run.directory, run.id, mismatched_groups=mismatched_groups
        )
        cookies = await executor.run_with_retry(
            partial(load_saved_cookies, self._store, run, self.task)
        )
        if cookies is not None:
            components.identities.initial_cookies = parse_cookies(cookies)
        if self._needs_start_urls:
            start_urls = builder.task.start_urls
            links, stats = await components.link_builder.build_start_requests(start_urls)
            await executor.run_with_retry(partial(self._queue.enqueue_start_urls, links, stats))
        builder.blank_tab.close()
        await components.shared_tabs.start_workers()
        limits = self.task.max_parallel_requests, builder.scrapy_settings.max_concurrency
        max_concurrency = min(filter(None, limits))
        return Dispatcher(self.task, self._queue, executor, components.identities, max_concurrency)

    async def _stop_after(self, timeout_seconds: float) -> None:
        get_time = self.builder.suspension_monitor.get_active_time
        deadline = get_time() + timeout_seconds
        while (remaining_seconds := deadline - get_time()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(remaining_seconds)
        self.stop(Status.TIMED_OUT, f"It reached its runTimeout of {timeout_seconds:g} s.")

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(min(HEARTBEAT_INTERVAL_SECONDS, self._queue.lease_seconds / 4))
            # If the store stays down, the next commit reports it.
            with suppress(StoreError):
                if await self.store_executor.run_operation(
                    self._queue.renew_leases, self.waiting_to_render
                ):
                    self.stop(Status.ABORTED, "It was asked to stop.")

    async def _run_final_step(self, step: Awaitable[None]) -> None:
        """An error in `step` fails the run, but the other final steps still run."""
        try:
            await step
        except UserError as error:
            if str(error) != self.message:
                self.message = "\n".join(filter(None, [self.message, str(error)]))
            self.status, self.error = Status.FAILED, self.error or error

    async def _check_run(self, run: Run) -> None:
        if self.status is Status.SUCCEEDED:
            await self.store_executor.run_with_retry(
                partial(check_run, self._store, run, self.task)
            )

    async def _write_feeds(self, run: Run) -> None:
        is_partial = self.status is not Status.SUCCEEDED
        self.stored_feeds = await write_feeds(
            self.feeds,
            run,
            partial=is_partial,
            once=True,
            crawler=self._crawler,
            run_with_retry=self.store_executor.run_with_retry,
        )

    async def _leave_run(self, run: Run) -> bool:
        """Return whether this node ends the run, and so sends the webhook."""
        self._heartbeat.cancel()
        executor = self.store_executor
        try:
            if self.status is Status.SUCCEEDED:
                await executor.run_with_retry(
                    partial(save_task_cookies, self._store, run, self.task)
                )
            ends_run = await executor.run_with_retry(
                partial(self._queue.leave_run, self.status, self.message)
            )
        except UserError as error:
            self.status, self.message = Status.FAILED, self.message or str(error)
            return True
        if self.status is Status.SUCCEEDED:
            await executor.run_operation(self._delete_old_data, run, ends_run)
        return ends_run

    def _delete_old_data(self, run: Run, ends_run: bool) -> None:
        if run.database.is_shared:
            # Deleting the run on another machine would not remove this node's cache.
            shutil.rmtree(run.directory, ignore_errors=True)
        if run.task_id and ends_run:
            try:
                delete_old_runs(self._store, run.task_id, self._settings)
            except UserError as error:
                logger.warning("Older runs could not be deleted: %s", error)
