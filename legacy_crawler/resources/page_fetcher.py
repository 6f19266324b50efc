"""Fetches one page's resources: lists each, applies the blocking rules, and downloads it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable

import ada_url

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import MAX_WAIT_SECONDS, LoadError, build_size_error
from legacy_crawler.net.headers import build_basic_authorization
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.net.relay import get_endpoint
from legacy_crawler.resources.cacheability import DownloadResult, is_incomplete
from legacy_crawler.resources.manager import ResourceManager
from legacy_crawler.resources.resource_list import Resource, ResourceList, to_http_url

# Per page, as in a browser, so that a stalled page cannot exhaust the others' connections.
MAX_CONNECTIONS_PER_HOST = 16


class PageResourceFetcher:
    def __init__(
        self, manager: ResourceManager, resource_list: ResourceList, identity: Identity
    ) -> None:
        self.manager = manager
        self.resource_list = resource_list
        self.identity = identity
        self.rate_limited_seconds = 0.0
        """The total time for which the hosts' rate limits have delayed the page."""
        self._delay_end_time = 0.0
        self._connections: defaultdict[tuple[str, int], asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(MAX_CONNECTIONS_PER_HOST)
        )

    async def authorize_resource(
        self,
        url: str,
        resource_type: str,
        context: str,
        method: str = "GET",
        on_incomplete: Callable[[Resource], None] | None = None,
    ) -> Resource | None:
        """List a resource, and return it if the rewrites, its method and robots.txt allow it.

        `on_incomplete` is called if robots.txt is unavailable, and may allow it later.
        """
        rewritten = self.resource_list.rewrite_url(url, resource_type, context)
        if rewritten is None:
            return None
        resource = self.resource_list.add_resource(rewritten, resource_type, context, method)
        try:
            rule = await self.manager.find_blocking_rule(
                to_http_url(rewritten), method, self.identity
            )
        except LoadError as error:
            if on_incomplete and is_incomplete(error):
                on_incomplete(resource)
            return None
        resource.blocked_by = rule
        return None if rule else resource

    def store_credentials(self, page_url: str) -> None:
        """Credentials in a page's URL apply to its whole origin."""
        url = ada_url.URL(page_url)
        if authorization := build_basic_authorization(url):
            self.identity.authorization_by_origin[url.origin] = authorization

    def get_authorization_header(self, url: str) -> dict[str, str]:
        parsed = ada_url.URL(url)
        authorization = self.identity.authorization_by_origin.get(parsed.origin)
        return (
            {"authorization": authorization}
            if authorization and not parsed.username + parsed.password
            else {}
        )

    async def download_resource(self, request: HttpRequest, resource_type: str) -> DownloadResult:
        async with self._connections[get_endpoint(request.url)]:
            if self.identity.client_relay.received_bytes > limits.MAX_PAGE_BYTES:
                return build_size_error(limits.MAX_PAGE_BYTES)
            return await self.manager.download_resource(request, resource_type, self.identity)

    def record_rate_limit_delay(self, url: str) -> None:
        """Call before a download that the browser waits for."""
        now = time.monotonic()
        end_time = max(
            now + self.manager.rate_limiter.estimate_wait_seconds(url), self._delay_end_time
        )
        added_seconds = end_time - max(now, self._delay_end_time)
        self.rate_limited_seconds = min(self.rate_limited_seconds + added_seconds, MAX_WAIT_SECONDS)
        self._delay_end_time = end_time
