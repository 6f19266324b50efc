"""Downloads pages with the crawler's HTTP client, through the workers' `fetch` handlers."""

import asyncio
from dataclasses import replace
from functools import partial

from legacy_crawler.loaders.base import LoadContext
from legacy_crawler.loaders.memory_budget import MemoryBudget, MemoryReservation
from legacy_crawler.loaders.shared_tab_provider import SharedTabProvider
from legacy_crawler.model.load_errors import DownloadTimeoutError, build_timeout_error
from legacy_crawler.model.urls import normalize_request_url
from legacy_crawler.net.http_client import BROWSER_HEADERS, HttpClient
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.resources.policy import Download, ResourcePolicy


class PageDownloader:
    def __init__(
        self,
        http_client: HttpClient,
        shared_tabs: SharedTabProvider,
        resource_policy: ResourcePolicy,
        timeout_milliseconds: int,
    ) -> None:
        self.memory_budget = MemoryBudget()
        self._http_client = http_client
        self._shared_tabs = shared_tabs
        self._resource_policy = resource_policy
        self._timeout_milliseconds = timeout_milliseconds

    async def is_required_for_browser(self, context: LoadContext) -> bool:
        """Return whether the browser must be handed the page, and not download it."""
        return (
            not self._resource_policy.browser_downloads
            or context.supplied_response is not None
            or await self._shared_tabs.has_fetch_handler()
        )

    async def download_for_browser(
        self, context: LoadContext, request: HttpRequest
    ) -> HttpResponse:
        """Send one request. The browser handles cookies and redirects."""
        if supplied := _get_supplied_response(context, request):
            return supplied
        response = await self._download_page(
            context, request, partial(self._send_request, context.identity)
        )
        # The browser does not sniff a fulfilled response as it does a downloaded one.
        if response.media_type != response.declared_media_type:
            return response.replace_content_type(response.media_type)
        return response

    async def download_for_parser(
        self, context: LoadContext, identity: Identity, reservation: MemoryReservation
    ) -> HttpResponse:
        """Follow the redirect chain, with the cookies of `identity`."""
        request = context.build_http_request()
        if supplied := _get_supplied_response(context, request):
            identity.jar.store_cookies(request.url, supplied.get_header_values("set-cookie"))
            if supplied.location is None:
                return supplied
            url = await context.check_redirect(supplied.location)
            request = HttpRequest(url, context.get_headers(url))
        return await self._download_page(
            context, request, partial(self._fetch_page, context, identity, reservation)
        )

    async def _download_page(
        self, context: LoadContext, request: HttpRequest, download: Download
    ) -> HttpResponse:
        async def check_and_download(modified: HttpRequest) -> HttpResponse:
            if modified.url != request.url:
                modified = replace(modified, url=await context.check_redirect(modified.url))
            await self._resource_policy.wait_for_rate_limit(modified.url, context.identity)
            return await download(modified)

        if not await self._shared_tabs.has_fetch_handler():
            return await check_and_download(request)
        shared_tab = await self._shared_tabs.get_tab()
        return await shared_tab.fetch_through_workers(context.id, request, check_and_download)

    async def _send_request(self, identity: Identity, request: HttpRequest) -> HttpResponse:
        request = replace(request, headers={**BROWSER_HEADERS, **request.headers})
        timeout_seconds = self._timeout_milliseconds / 1000
        return await self._http_client.send(request, identity.client_relay, timeout_seconds)

    async def _fetch_page(
        self,
        context: LoadContext,
        identity: Identity,
        reservation: MemoryReservation,
        request: HttpRequest,
    ) -> HttpResponse:
        timeout_seconds = self._timeout_milliseconds / 1000
        timeout = asyncio.timeout(timeout_seconds)

        async def reserve_memory(byte_count: int) -> None:
            timeout.reschedule(None)  # The download is complete.
            await reservation.reserve_bytes(byte_count)

        try:
            async with timeout:
                return await self._http_client.fetch_with_identity(
                    request,
                    identity,
                    timeout_seconds,
                    context.check_redirect,
                    reserve_memory=reserve_memory,
                )
        except TimeoutError, DownloadTimeoutError:
            raise build_timeout_error(self._timeout_milliseconds) from None


def _get_supplied_response(context: LoadContext, request: HttpRequest) -> HttpResponse | None:
    supplied = context.supplied_response
    if supplied is None or normalize_request_url(request.url) != normalize_request_url(
        supplied.url
    ):
        return None
    return replace(supplied, url=request.url, headers=[*supplied.headers])
