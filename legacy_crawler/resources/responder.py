"""Fulfills the browser's requests for a managed page's resources."""

import asyncio
from dataclasses import replace

import ada_url

from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.model.load_errors import DownloadTimeoutError, LoadError
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.http_client import BROWSER_HEADERS
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.resources.cacheability import (
    DownloadResult,
    is_cacheable_request,
    is_cacheable_response,
    is_incomplete,
)
from legacy_crawler.resources.page_fetcher import PageResourceFetcher
from legacy_crawler.resources.prefetcher import CookieGetter, Prefetcher
from legacy_crawler.resources.resource_list import Resource
from legacy_crawler.resources.tab_cache import TabCache


class ResourceResponder:
    def __init__(
        self,
        fetcher: PageResourceFetcher,
        prefetcher: Prefetcher,
        tab_cache: TabCache,
        get_cookies: CookieGetter,
    ) -> None:
        self.incomplete_resources: set[Resource] = set()
        """Those that have failed, or have not arrived yet."""
        self.timed_out_resources: set[Resource] = set()
        """Those whose download has timed out, or has not ended yet."""
        self.idle = asyncio.Event()
        self.idle.set()
        self._pending_count = 0
        self._fetcher = fetcher
        self._prefetcher = prefetcher
        self._tab_cache = tab_cache
        self._get_cookies = get_cookies

    async def resolve_request(self, intercepted: InterceptedRequest) -> None:
        self._change_pending_count(+1)
        try:
            response = await self._get_response(intercepted)
        finally:
            self._change_pending_count(-1)
        if response:
            intercepted.fulfill_request(response)
        else:
            intercepted.abort_request("Aborted" if intercepted.type == "Document" else "Failed")

    def _change_pending_count(self, change: int) -> None:
        self._pending_count += change
        (self.idle.clear if self._pending_count else self.idle.set)()

    async def _get_response(self, intercepted: InterceptedRequest) -> HttpResponse | None:
        url, resource_type = intercepted.url, intercepted.type
        resource = await self._fetcher.authorize_resource(
            url,
            resource_type,
            "Rendering",
            intercepted.intended_method,
            self.incomplete_resources.add,
        )
        if resource is None:
            return None
        self.incomplete_resources.add(resource)
        self.timed_out_resources.add(resource)
        request = await self._build_outgoing_request(intercepted.request, resource.url)
        result = await self._fetch_resource(request, resource_type, resource)
        if not isinstance(result, DownloadTimeoutError):
            self.timed_out_resources.discard(resource)
        if not is_incomplete(result):
            self.incomplete_resources.discard(resource)
        if isinstance(result, LoadError):
            return None
        resource.record_response(result)
        is_cacheable = is_cacheable_request(request, resource_type) and is_cacheable_response(
            result, resource_type
        )
        response = _adapt_rewritten_response(url, result) if resource.url != url else result
        return self._tab_cache.set_cache_headers(
            intercepted, response, resource if is_cacheable else None
        )

    async def _fetch_resource(
        self, request: HttpRequest, resource_type: str, resource: Resource
    ) -> DownloadResult:
        prefetched = self._prefetcher.pop_result(request, resource_type)
        if (
            result := self._fetcher.manager.get_cached_response(request, resource_type)
            or prefetched
        ):
            return result
        resource.add_context("Direct Rendering")
        self._fetcher.record_rate_limit_delay(request.url)
        return await self._fetcher.download_resource(request, resource_type)

    async def _build_outgoing_request(self, original: HttpRequest, url: str) -> HttpRequest:
        """Return the browser's request as it is sent to its rewritten `url`."""
        headers = {**BROWSER_HEADERS, **original.headers}
        if headers.get("range") == "bytes=0-":
            del headers["range"]  # Without the header, the response can be cached.
        if not _is_same_host(original.url, url):
            # The browser chose its cookies and credentials for the original host.
            headers.pop("authorization", None)
            headers.pop("cookie", None)
            if cookie_header := CookieJar(await self._get_cookies()).build_cookie_header(url):
                headers["cookie"] = cookie_header
        headers |= self._fetcher.identity.get_custom_headers(url)
        authorization = self._fetcher.get_authorization_header(url)
        return replace(original, url=url, headers=authorization | headers)


def _adapt_rewritten_response(original_url: str, response: HttpResponse) -> HttpResponse:
    """The browser would apply the cookies and a relative redirect to `original_url`."""
    removed = (
        {"location"} if _is_same_host(original_url, response.url) else {"location", "set-cookie"}
    )
    headers = [header for header in response.headers if header[0].lower() not in removed]
    if response.location:
        headers.append(("Location", response.location))
    return replace(response, headers=headers)


def _is_same_host(url: str, other_url: str) -> bool:
    return url == other_url or ada_url.URL(url).hostname == ada_url.URL(other_url).hostname
