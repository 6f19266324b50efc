"""The policy of `managedResources`: the crawler downloads everything, and serves the browser."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.injected.channel import InjectedScript
from legacy_crawler.model.hints import add_timeout_hints
from legacy_crawler.model.load_errors import IncompleteRenderingError, LoadError
from legacy_crawler.model.request import Page
from legacy_crawler.model.retry_policy import compute_render_backoff_seconds
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.relay import Endpoint, get_endpoint
from legacy_crawler.resources.cacheability import DYNAMIC_TYPES
from legacy_crawler.resources.manager import ResourceManager
from legacy_crawler.resources.page_fetcher import PageResourceFetcher
from legacy_crawler.resources.policy import Download, PageResources, ResourcePolicy
from legacy_crawler.resources.prefetcher import Prefetcher
from legacy_crawler.resources.references import Reference, find_html_references
from legacy_crawler.resources.resource_list import to_http_url
from legacy_crawler.resources.responder import ResourceResponder
from legacy_crawler.resources.tab_cache import TabCache

INCOMPLETE_HINT = "Rendering: Incomplete Resources"
HINTED_TYPES = ("Script", "XHR", "Fetch")
SCRIPT_GRACE_SECONDS = 1


class ManagedResourcePolicy(ResourcePolicy):
    browser_downloads = False
    crash_message = "Rendering: Error Rendering Content"

    def __init__(self, rewriter: Rewriter, manager: ResourceManager) -> None:
        super().__init__(rewriter)
        self.lists_resources = True
        self.manager = manager

    def create_page_resources(
        self, page: Page, identity_context: IdentityContext, tab_cache: TabCache
    ) -> PageResources:
        return ManagedPageResources(self, page, identity_context, tab_cache)

    async def wait_for_rate_limit(self, url: str, identity: Identity) -> None:
        await self.manager.rate_limiter.wait_for_host(url, identity)

    async def authorize_script_request(self, url: str, method: str, identity: Identity) -> None:
        if rule := await self.manager.find_blocking_rule(url, method, identity):
            raise LoadError(f"managedResources blocks it, by {rule}", is_permanent=True)
        await self.wait_for_rate_limit(url, identity)

    def change_waiting_count(self, change: int) -> None:
        self.waiting_to_render += change


class ManagedPageResources(PageResources):
    def __init__(
        self,
        policy: ManagedResourcePolicy,
        page: Page,
        identity_context: IdentityContext,
        tab_cache: TabCache,
    ) -> None:
        super().__init__(policy.rewriter, identity_context.identity)
        self._policy = policy
        self._manager = policy.manager
        self._page = page
        self._tab_cache = tab_cache
        self._get_cookies = identity_context.get_cookies
        self._fetcher = PageResourceFetcher(self._manager, self.resource_list, self._identity)
        self._responder: ResourceResponder | None = None
        """Set once the browser has the document."""
        self._document_responses: list[HttpResponse] = []
        self._prefetch_start_time = self._prefetch_end_time = 0.0
        self._authorized_streams: Counter[Endpoint] = Counter()

    @property
    def timeout_extension_seconds(self) -> float:
        prefetch_end_time = min(self._prefetch_end_time, time.monotonic())
        return prefetch_end_time - self._prefetch_start_time + self._fetcher.rate_limited_seconds

    async def download_document(self, request: HttpRequest, download: Download) -> HttpResponse:
        """A repeated rendering gets the responses of the first one."""
        response = None
        if self._page.request.render_retry_count:
            response = self._manager.cache.get(self._build_document_key(request.url))
        self._fetcher.record_rate_limit_delay(request.url)
        self._fetcher.store_credentials(request.url)
        headers = {**self._fetcher.get_authorization_header(request.url), **request.headers}
        response = response or await download(replace(request, headers=headers))
        self._document_responses.append(response)
        return response

    async def prepare_document(self, response: HttpResponse) -> None:
        references = find_html_references(response) if response.is_html else []
        # Only the page's scripts can repeat their own requests.
        references += [
            Reference(url, resource_type)
            for url, resource_type in self._page.request.incomplete_resources
            if resource_type not in DYNAMIC_TYPES
        ]
        prefetcher = Prefetcher(self._fetcher, response, self._get_cookies)
        self._prefetch_start_time, self._prefetch_end_time = time.monotonic(), math.inf
        self._policy.change_waiting_count(+1)
        try:
            await prefetcher.fetch_all(references)
        finally:
            self._policy.change_waiting_count(-1)
            self._prefetch_end_time = time.monotonic()
        self._responder = ResourceResponder(
            self._fetcher, prefetcher, self._tab_cache, self._get_cookies
        )

    def handle_request(
        self, intercepted: InterceptedRequest, *, is_previous_page_beacon: bool
    ) -> Coroutine[Any, Any, None] | None:
        # The previous page runs until the browser has this one, and sends beacons as it unloads.
        if is_previous_page_beacon or self._responder is None:
            intercepted.abort_request("Aborted")
            return None
        if "text/event-stream" in intercepted.request.headers.get("accept", ""):
            return self._handle_event_stream(intercepted)
        return self._responder.resolve_request(intercepted)

    async def authorize_socket(self, url: str) -> str | None:
        return await self._authorize_stream(url, "WebSocket", "GET") if self._responder else None

    def allow_connection(self, host: str, port: int, *, is_page_endpoint: bool) -> bool:
        is_authorized = self._authorized_streams[host, port] > 0
        self._authorized_streams[host, port] -= is_authorized
        return is_authorized

    async def finish_loading(self, script: InjectedScript) -> None:
        """Raises `IncompleteRenderingError` if the page is to be rendered again."""
        assert self._responder
        with suppress(TimeoutError):
            await self._wait_for_requests(script, self._responder)
        request, incomplete = self._page.request, self._responder.incomplete_resources
        earlier_urls = {url for url, _ in request.incomplete_resources}
        for resource in self.resource_list:
            resource.forces_rendering_retry = resource in incomplete or resource.url in earlier_urls
        if not incomplete:
            return
        if request.render_retry_count >= self._manager.options.max_render_retries:
            self._page.extras.setdefault("hints", []).append(INCOMPLETE_HINT)
            timed_out = self._responder.timed_out_resources
            add_timeout_hints(
                self._page, sorted(each.url for each in timed_out if each.type in HINTED_TYPES)
            )
            return
        for response in self._document_responses:
            self._manager.cache.put(self._build_document_key(response.url), response)
        self._policy.change_waiting_count(+1)
        asyncio.get_running_loop().call_later(
            compute_render_backoff_seconds(request), self._policy.change_waiting_count, -1
        )
        raise IncompleteRenderingError([(resource.url, resource.type) for resource in incomplete])

    async def _wait_for_requests(
        self, script: InjectedScript, responder: ResourceResponder
    ) -> None:
        deadline = time.monotonic() + self._manager.timeout_seconds
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            async with asyncio.timeout(remaining_seconds + SCRIPT_GRACE_SECONDS):
                loaded_urls = await script.call_entry_point(
                    "waitForRequests", remaining_seconds * 1000
                )
            # The tab takes these from its cache without an intercepted request.
            for cached in self._tab_cache.find_resources(f"{loaded_urls}".split()):
                resource = self.resource_list.add_resource(cached.url, cached.type, "Rendering")
                resource.status, resource.bytes = cached.status, cached.bytes
            if responder.idle.is_set():
                return
            await asyncio.wait_for(responder.idle.wait(), deadline - time.monotonic())

    async def _handle_event_stream(self, intercepted: InterceptedRequest) -> None:
        """It has no end, so the browser must download it."""
        method = intercepted.request.method
        if url := await self._authorize_stream(intercepted.url, "EventSource", method):
            self._continue_request(intercepted, url)
        else:
            intercepted.abort_request()

    async def _authorize_stream(self, url: str, resource_type: str, method: str) -> str | None:
        """If the rules allow the stream, allow one connection for it, and return its URL."""
        resource = await self._fetcher.authorize_resource(url, resource_type, "Rendering", method)
        if resource is None:
            return None
        try:
            await self._policy.wait_for_rate_limit(to_http_url(resource.url), self._identity)
        except LoadError:  # The rate limit depends on robots.txt, which has become unavailable.
            return None
        self._authorized_streams[get_endpoint(resource.url)] += 1
        return resource.url

    def _build_document_key(self, url: str) -> str:
        return f"page {self._page.request.id} {url}"
