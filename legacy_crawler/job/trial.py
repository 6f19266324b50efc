"""Validates a task, or visits one page of it, without a run, a store or Scrapy's engine."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.tab import Tab
from legacy_crawler.injected.events import LinkDecision, Log
from legacy_crawler.job.builder import Components, JobBuilder
from legacy_crawler.job.link_builder import LinkBuilder
from legacy_crawler.job.task_source import TaskSource
from legacy_crawler.model.click_policy import BlockedRequest
from legacy_crawler.model.errors import FieldError, UserError
from legacy_crawler.model.load_errors import LoadError, StatusError
from legacy_crawler.model.outcome import Disposition, Snapshot
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Task
from legacy_crawler.net.robots import RobotsCache
from legacy_crawler.visit.link_decisions import finalize_link_decisions
from legacy_crawler.visit.options import VisitOptions
from legacy_crawler.visit.visit import Visit

TRIAL_STATS = {"pagesCrawled": 0, "pagesOutputted": 0, "pagesInQueue": 1}
MAX_BACKOFF_SECONDS = 1


@dataclass
class Trial:
    task: Task
    warnings: list[FieldError]
    record: dict[str, Any] = field(default_factory=dict)
    is_written: bool = False
    """False if a crawl would write no record for the page."""
    console: list[Log] = field(default_factory=list)
    link_decisions: list[LinkDecision] = field(default_factory=list)
    """One for each distinct link, in the order found."""
    blocked_requests: list[BlockedRequest] = field(default_factory=list)
    screenshot: bytes | None = None
    """As the page function left the page; None if it was not rendered."""
    snapshots: list[Snapshot] = field(default_factory=list)
    stats: Counter[str] = field(default_factory=Counter)
    """What the page would add to a run's stats."""
    retried_error: LoadError | None = None
    """An error after which a crawl would wait and retry. A trial does not wait for that."""


async def validate_task_source(
    settings: Settings, source: TaskSource, *, needs_task_id: bool = False
) -> list[FieldError]:
    """Return the task's warnings. Raises `InvalidTaskError` with its validation errors."""
    async with JobBuilder(Crawler(Spider, settings), source) as builder:
        await builder.validate_task(needs_task_id=needs_task_id)
        return builder.warnings


async def try_page(
    settings: Settings,
    source: TaskSource,
    url: str | None = None,
    *,
    label: str | None = None,
    level: int = 1,
    inspect: Callable[[Tab], Awaitable[None]] | None = None,
) -> Trial:
    """Visit `url`, or the first start URL, as a page of that `level`.

    `inspect` gets the tab of a rendered page after the page function, before link discovery.
    """
    async with JobBuilder(Crawler(Spider, settings), source) as builder:
        await builder.validate_task()
        trial = Trial(builder.task, builder.warnings)

        async def inspect_tab(tab: Tab) -> None:
            trial.screenshot = await tab.capture_screenshot()
            if inspect and trial.screenshot:
                await inspect(tab)

        with tempfile.TemporaryDirectory(prefix="legacy-crawler-") as directory:
            components = await builder.build_components(
                Path(directory),
                "TRY",
                on_log=lambda line, _: trial.console.append(line),
                explains_links=True,
                extra_hosts=build_task({"startUrls": url}).start_hosts if url else frozenset(),
            )
            request = await _build_request(builder.task, components.link_builder, url)
            request = replace(request, label=label or request.label, depth=level - 1)
            await _visit_with_retries(
                components, request, VisitOptions(inspect_tab=inspect_tab), trial
            )
            await components.shared_tabs.end_workers()
        return trial


async def _build_request(task: Task, link_builder: LinkBuilder, url: str | None) -> Request:
    """Return the request as a crawl would queue it: with its label, and through the link filter."""
    start_urls = task.start_urls
    if url:
        start_urls = [entry for entry in task.start_urls if entry.value == url]
        start_urls = start_urls or build_task({"startUrls": url}).start_urls
    links, stats = await link_builder.build_start_requests(start_urls[:1])
    if not links:
        raise UserError(f"The URL would not be visited: {', '.join(stats).partition(':')[2]}.")
    return links[0].request


async def _visit_with_retries(
    components: Components, request: Request, options: VisitOptions, trial: Trial
) -> None:
    while True:
        with closing(IdentityContext(components.identities.create_identity())) as identity_context:
            while not identity_context.identity.is_retired:
                visit = Visit(request, identity_context, TRIAL_STATS)
                await components.visit_runner.run(visit, options)
                # A retired identity is replaced by one with another proxy, which is worth a try.
                can_change_proxy = identity_context.identity.is_retired
                if _is_requeued(visit) and visit.load_error and not can_change_proxy:
                    _skip_retries(trial, visit, visit.load_error)
                if not _is_requeued(visit):
                    return await _record_visit(trial, visit, components.robots)
                await asyncio.sleep(min(visit.outcome.backoff_seconds, MAX_BACKOFF_SECONDS))


def _is_requeued(visit: Visit) -> bool:
    return visit.outcome.disposition is Disposition.REQUEUED


def _skip_retries(trial: Trial, visit: Visit, error: LoadError) -> None:
    """End the visit with `error`, or go on to the last try if that can be an ordinary page."""
    is_first_error, trial.retried_error = trial.retried_error is None, error
    is_server_error = (
        isinstance(error, StatusError) and error.status == HTTPStatus.INTERNAL_SERVER_ERROR
    )
    is_resource_error = bool(visit.page.loading_finished_at)
    if is_first_error and (is_server_error or is_resource_error):
        visit.request.retry_count = trial.task.max_page_retry_count
    else:
        visit.request.retry_count = 0
        visit.page.load_error_code = error.code
        visit.mark_failed(str(error))


async def _record_visit(trial: Trial, visit: Visit, robots: RobotsCache) -> None:
    trial.record, trial.is_written = visit.page.build_record(), visit.has_record
    trial.snapshots, trial.blocked_requests = visit.outcome.snapshots, visit.links.blocked_requests
    trial.stats = visit.finalize_outcome().stats
    identity, unique_key = visit.identity_context.identity, visit.request.unique_key
    trial.link_decisions = await finalize_link_decisions(
        visit.links.link_decisions, unique_key, robots, identity
    )
