"""Scrapy's retries, for the requests of other components. Pages have the retry policy."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response

from legacy_crawler.page_request import get_page


class FileRetryMiddleware(RetryMiddleware):
    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        return response if get_page(request) else super().process_response(request, response)

    def process_exception(self, request: Request, exception: Exception) -> Any:  # type: ignore[override]
        return None if get_page(request) else super().process_exception(request, exception)
