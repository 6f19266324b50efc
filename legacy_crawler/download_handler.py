"""The download handler: runs the visit for a page's request, and downloads any other request."""

import logging
from dataclasses import replace
from functools import cache, cached_property

import scrapy
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from legacy_crawler.conversion import (
    build_http_response,
    build_scrapy_response,
    build_visit_options,
)
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.page_request import (
    NoResponseError,
    PageLoadError,
    ScrapyPage,
    current_page,
    get_job,
    get_page,
)
from legacy_crawler.user_code import can_user_code_read_responses

logger = logging.getLogger(__name__)

INEFFECTIVE_META_KEYS = frozenset(
    {
        *("bindaddress", "cookiejar", "dont_merge_cookies", "dont_obey_robotstxt", "dont_redirect"),
        *("dont_retry", "download_maxsize", "download_timeout", "max_retry_times"),
    }
)


class PageHandler(BaseDownloadHandler):
    lazy = True

    async def download_request(self, request: scrapy.Request) -> Response:
        if page := get_page(request):
            return await self.run_visit(page)
        return await self._download_file(request)

    async def run_visit(self, page: ScrapyPage, supplied: Response | None = None) -> Response:
        """With `supplied`, the page function runs on that response, which is not downloaded."""
        visit, components = page.visit, get_job(self.crawler).components
        assert components
        for key in INEFFECTIVE_META_KEYS.intersection(page.request.meta):
            _warn_of_meta_key(key)
        options = build_visit_options(page.request, includes_html=self._is_body_readable)
        if supplied is not None:
            response = build_http_response(supplied, visit.request.url)
            options = replace(options, supplied_response=response)
        await components.visit_runner.run(visit, options)
        if visit.response is None or visit.request.next_click_index:
            raise PageLoadError(str(visit.load_error)) if visit.load_error else NoResponseError
        url = strip_credentials(visit.page.loaded_url or visit.request.url)
        if not self._is_body_readable:
            return Response(url, status=visit.response.status, request=page.request)
        return build_scrapy_response(visit.response, url, page.request)

    @cached_property
    def _is_body_readable(self) -> bool:
        """Serializing the DOM is costly, so it is done only if user code gets the response."""
        return can_user_code_read_responses(self.crawler)

    async def _download_file(self, request: scrapy.Request) -> Response:
        components, meta = await get_job(self.crawler).wait_for_components(), request.meta
        options = build_visit_options(request)
        # Media pipelines ask for redirect responses this way, unless MEDIA_ALLOW_REDIRECTS is set.
        follows_redirects = not (meta.get("dont_redirect") or meta.get("handle_httpstatus_all"))
        headers = {"accept": "*/*", **options.headers}
        page = current_page.get()
        try:
            response = await components.file_downloader.download_file(
                HttpRequest(request.url, headers, request.method, request.body, follows_redirects),
                options,
                page.visit.identity_context if page and not page.is_completed else None,
                meta.get("download_timeout") or self.crawler.settings.getfloat("DOWNLOAD_TIMEOUT"),
            )
        except LoadError as error:
            if error.is_permanent:
                raise
            raise DownloadFailedError(str(error)) from None  # Scrapy retries this class.
        return build_scrapy_response(response, response.url, request)


@cache
def _warn_of_meta_key(key: str) -> None:
    logger.warning('meta["%s"] has no effect on a page. The task and the browser decide this.', key)
