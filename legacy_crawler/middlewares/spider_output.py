"""Queues the requests in a page's spider output, in the same transaction as its records."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from legacy_crawler.enqueuer import enqueue_requests
from legacy_crawler.page_request import ScrapyPage, current_page, get_source_page
from legacy_crawler.spiders.legacy import LegacySpider


class SpiderOutputMiddleware:
    """Next to the engine, so that it gets the output of all other spider middlewares."""

    def __init__(self, spider: LegacySpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, LegacySpider)
        return cls(crawler.spider)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        try:
            async for output in start:
                yield output
        finally:
            self._spider.is_start_exhausted = True

    def process_spider_input(self, response: Response) -> None:
        if page := get_source_page(response):
            page.has_reached_spider = True
        current_page.set(page)

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        page, requests = get_source_page(response), []
        try:
            async for output in result:
                if page and isinstance(output, Request):
                    requests.append(output)
                else:
                    yield output
        finally:
            if page and requests:
                await self._enqueue_requests(page, requests)

    async def _enqueue_requests(self, page: ScrapyPage, requests: list[Request]) -> None:
        components, visit = await self._spider.job.wait_for_components(), page.visit
        page.errors += await enqueue_requests(
            requests, self._spider, components.link_builder, visit.page, visit.outcome
        )
