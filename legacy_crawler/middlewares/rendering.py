"""Runs the page function on a response that another downloader middleware has supplied."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from legacy_crawler.download_handler import PageHandler
from legacy_crawler.page_request import get_page


class RenderingMiddleware:
    """Next to the downloader, so that the other middlewares see the rendered page."""

    def __init__(self, crawler: Crawler) -> None:
        self._handler = PageHandler(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        page = get_page(request)
        if page is None or page.visit.response is not None:
            return response
        # The response may come from `process_exception`, after a load error.
        page.visit.reset_results()
        return await self._handler.run_visit(page, response)
