"""The spider `legacy`: its input is a task, and its items are Request objects."""

import logging
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from typing import Any

import orjson
import scrapy
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.page_request import (
    NoResponseError,
    PageLoadError,
    ScrapyPage,
    get_source_page,
)
lazy from legacy_crawler.job.job import Job
lazy from legacy_crawler.model.outcome import Disposition, Outcome

logger = logging.getLogger(__name__)


class LegacySpider(scrapy.Spider):
    name = "legacy"
    is_start_exhausted = False
    """Whether the spider middlewares' `process_start` methods have returned."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments
        # Feed URIs may name any argument, as %(name)s.
        vars(self).update(
            {key: value for key, value in arguments.items() if not hasattr(LegacySpider, key)}
        )

    @cached_property
    def job(self) -> Job:
        return Job(self.crawler, self.arguments)

    @property
    def run_id(self) -> str:
        return self.job.run.id if self.job.run else "RUN"

    async def start(self) -> AsyncIterator[Any]:
        """Yield nothing, since the start URLs go into the request queue."""
        return
        yield

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        """Yield the page's Request object, unless its page function skipped the output."""
        if page := get_source_page(response):
            yield from _iterate_record(page)

    async def handle_page_failure(self, failure: Failure) -> AsyncIterator[Any]:
        """The errback of every page."""
        page = get_source_page(failure)
        if page is None:
            return
        self._end_visit(page, failure.value)
        page.has_reached_spider = True
        for record in _iterate_record(page):
            yield record
        errback_name = (page.visit.request.scrapy_options or {}).get("errback")
        if errback_name and page.visit.has_record:
            output = await ensure_awaitable(getattr(self, errback_name)(failure))
            async for item in as_async_generator(iterate_spider_output(output)):
                yield item

    def _end_visit(self, page: ScrapyPage, error: BaseException | None) -> None:
        visit = page.visit
        if isinstance(error, PageLoadError | NoResponseError):
            return
        if isinstance(error, UserError | DownloadCancelledError):
            if isinstance(error, UserError):
                self.job.stop_with_error(error)
            visit.set_outcome(Outcome(Disposition.RELEASED))
        elif isinstance(error, IgnoreRequest):
            visit.mark_skipped(SkipReason.IGNORED_BY_MIDDLEWARE)
        else:
            logger.error("Error on %s", page.request.url, exc_info=error)
            visit.mark_failed(f"The page could not be processed: {error!r}")


def _iterate_record(page: ScrapyPage) -> Iterator[dict[str, Any]]:
    if page.visit.has_record:
        # A copy, so that the scraped values survive a pipeline that changes them and then raises.
        yield orjson.loads(orjson.dumps(page.visit.page.build_record()))
