"""Managed downloads: the blocking rules, and one download of each resource per run."""

import asyncio

from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.task import ManagedResources, Task
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.robots import RobotsCache
from legacy_crawler.resources.cache import ResponseCache
from legacy_crawler.resources.cacheability import (
    DYNAMIC_TYPES,
    DownloadResult,
    allows_any_origin,
    build_cache_key,
    is_cacheable_request,
    is_cacheable_response,
    is_identity_specific,
    is_incomplete,
)
from legacy_crawler.resources.rate_limiter import HostRateLimiter

MAX_UNCACHEABLE_KEYS = 10_000


class ResourceManager:
    def __init__(
        self,
        task: Task,
        options: ManagedResources,
        http_client: HttpClient,
        robots: RobotsCache,
        cache: ResponseCache,
    ) -> None:
        self.options = options
        self.cache = cache
        self.rate_limiter = HostRateLimiter(task, options, robots)
        self._robots = robots
        self._http_client = http_client
        self.timeout_seconds = task.resource_timeout / 1000
        self._pending_downloads: dict[str, asyncio.Future[DownloadResult | None]] = {}
        self._uncacheable_keys: set[str] = set()
        """Keys whose responses were not cacheable, so that their downloads are not shared."""

    async def find_blocking_rule(self, url: str, method: str, identity: Identity) -> str | None:
        """Return the rule that blocks a request for the already rewritten `url`, if any.

        Raises `LoadError` if robots.txt is unavailable.
        """
        if method not in ("GET", "HEAD") and not self.options.allow_non_get:
            return "method"
        return (
            None if (await self._robots.get_rules(url, identity)).allows_url(url) else "robots.txt"
        )

    def get_cached_response(self, request: HttpRequest, resource_type: str) -> HttpResponse | None:
        if not is_cacheable_request(request, resource_type):
            return None
        response = self.cache.get(build_cache_key(request))
        if response is None and build_cache_key(request) != request.url:
            response = self.cache.get(request.url)
            response = response if response and allows_any_origin(response) else None
        return response if response and is_cacheable_response(response, resource_type) else None

    async def download_resource(
        self, request: HttpRequest, resource_type: str, identity: Identity
    ) -> DownloadResult:
        """Download and cache a resource, or wait for a pending download of it."""
        key = build_cache_key(request)
        while is_cacheable_request(request, resource_type) and key not in self._uncacheable_keys:
            if (pending_download := self._pending_downloads.get(key)) is None:
                cached = self.get_cached_response(request, resource_type)
                return cached or await self._download_shared_resource(
                    request, resource_type, identity
                )
            if (
                failure := await asyncio.shield(pending_download)
            ) and resource_type not in DYNAMIC_TYPES:
                return failure
            if failure:
                break
        return await self._send_request(request, resource_type, identity)

    async def _download_shared_resource(
        self, request: HttpRequest, resource_type: str, identity: Identity
    ) -> DownloadResult:
        """Concurrent callers then find the response in the cache, or get the same failure."""
        key, failure = build_cache_key(request), None
        future = self._pending_downloads[key] = asyncio.get_running_loop().create_future()
        try:
            result = await self._send_request(request, resource_type, identity)
            if is_incomplete(result) and not is_identity_specific(result):
                failure = result
            return result
        finally:
            del self._pending_downloads[key]
            future.set_result(failure)

    async def _send_request(
        self, request: HttpRequest, resource_type: str, identity: Identity
    ) -> DownloadResult:
        try:
            await self.rate_limiter.wait_for_host(request.url, identity)
            response = await self._http_client.send(
                request, identity.client_relay, self.timeout_seconds
            )
        except LoadError as failure:
            return failure
        if is_cacheable_request(request, resource_type):
            self._cache_response(request, response, resource_type)
        return response

    def _cache_response(
        self, request: HttpRequest, response: HttpResponse, resource_type: str
    ) -> None:
        key = build_cache_key(request)
        if is_cacheable_response(response, resource_type):
            self.cache.put(request.url if allows_any_origin(response) else key, response)
        elif not is_incomplete(response):
            if len(self._uncacheable_keys) >= MAX_UNCACHEABLE_KEYS:
                self._uncacheable_keys.clear()
            self._uncacheable_keys.add(key)
