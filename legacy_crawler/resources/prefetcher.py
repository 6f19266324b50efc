"""Downloads the resources that a page references, before the browser gets the page."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace

import ada_url

from legacy_crawler.model.cookies import Cookie
from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.load_errors import DownloadTimeoutError
from legacy_crawler.net.cookie_jar import CookieJar, get_registrable_domain
from legacy_crawler.net.headers import build_referer
from legacy_crawler.net.http_client import BROWSER_HEADERS
from legacy_crawler.net.messages import MAX_REDIRECTS, HttpRequest, HttpResponse
from legacy_crawler.resources.cacheability import (
    DownloadResult,
    build_cache_key,
    depends_on_cookies,
    is_incomplete,
)
from legacy_crawler.resources.page_fetcher import PageResourceFetcher
from legacy_crawler.resources.references import Reference, find_stylesheet_references

type CookieGetter = Callable[[], Awaitable[list[Cookie]]]

MAX_PREFETCHED_RESOURCES = 1000
ACCEPT_BY_RESOURCE_TYPE = {
    "Document": BROWSER_HEADERS["accept"],
    "Image": "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8",
    "Stylesheet": "text/css,*/*;q=0.1",
}


class Prefetcher:
    def __init__(
        self, fetcher: PageResourceFetcher, page: HttpResponse, get_cookies: CookieGetter
    ) -> None:
        self._fetcher = fetcher
        self._page = page
        self._page_url = ada_url.URL(page.url)
        self._get_cookies = get_cookies
        self._cookies: list[Cookie] | None = None
        self._cookie_lock = asyncio.Lock()
        self._seen_keys: set[str] = set()
        self._uncached_results: dict[str, tuple[HttpRequest, DownloadResult]] = {}
        """By cache key: the results that are valid only for this page."""

    async def fetch_all(self, references: Iterable[Reference], depth: int = 0) -> None:
        task = self._fetcher.identity.task
        is_disabled_by_type = {
            "Image": not task.load_images,
            "Stylesheet": not task.load_css,
            "Document": task.skip_loading_frames,
        }
        enabled = [
            reference for reference in references if not is_disabled_by_type.get(reference.type)
        ]
        if depth <= MAX_REDIRECTS:
            await asyncio.gather(
                *(
                    self._fetch_reference(reference, depth)
                    for reference in enabled[:MAX_PREFETCHED_RESOURCES]
                )
            )

    def pop_result(self, request: HttpRequest, resource_type: str) -> DownloadResult | None:
        """Return an uncached result, if `request` would have produced the same one."""
        sent_request, result = self._uncached_results.pop(build_cache_key(request), (request, None))
        if result is None or _build_comparison_key(sent_request) != _build_comparison_key(request):
            return None
        is_outdated = _parse_cookie_pairs(sent_request) != _parse_cookie_pairs(
            request
        ) and depends_on_cookies(result, resource_type)
        return None if is_outdated else result

    async def _fetch_reference(self, reference: Reference, depth: int) -> None:
        fetcher, resource_type = self._fetcher, reference.type
        resource = await fetcher.authorize_resource(reference.url, resource_type, "Prefetching")
        if resource is None:
            return
        request = self._build_browser_request(reference._replace(url=resource.url))
        if (
            build_cache_key(request) in self._seen_keys
            or len(self._seen_keys) >= MAX_PREFETCHED_RESOURCES
        ):
            return
        self._seen_keys.add(build_cache_key(request))
        # Whether a frame may come from the cache depends on its cookies.
        cached = (
            None
            if resource_type == "Document"
            else fetcher.manager.get_cached_response(request, resource_type)
        )
        result = cached or await self._download_resource(
            await self._add_cookie_header(request), resource_type
        )
        if isinstance(result, HttpResponse):
            resource.record_response(result)
            if result.location and is_web_url(result.location):
                target = result.location.partition("#")[0]
                await self.fetch_all([reference._replace(url=target)], depth + 1)
            elif resource_type == "Stylesheet" and result.status == 200:
                # The browser resolves a stylesheet's URLs against its URL before the rewrites.
                imports = find_stylesheet_references(replace(result, url=reference.url))
                await self.fetch_all(imports, depth + 1)

    async def _download_resource(self, request: HttpRequest, resource_type: str) -> DownloadResult:
        result = await self._fetcher.download_resource(request, resource_type)
        # A failure is retried when the browser requests the resource, unless it is a timeout.
        is_final = isinstance(result, DownloadTimeoutError) or not is_incomplete(result)
        if is_final and not self._fetcher.manager.get_cached_response(request, resource_type):
            self._uncached_results[build_cache_key(request)] = request, result
        return result

    def _build_browser_request(self, reference: Reference) -> HttpRequest:
        page, identity = self._page_url, self._fetcher.identity
        is_same_origin = reference.url.startswith(f"{page.origin}/")
        headers = BROWSER_HEADERS | {
            "accept": ACCEPT_BY_RESOURCE_TYPE.get(reference.type, "*/*"),
            "user-agent": identity.user_agent,
            "referer": build_referer(page, reference.url),
        }
        if reference.uses_cors and not is_same_origin:
            headers["origin"] = page.origin
        headers |= self._fetcher.get_authorization_header(reference.url)
        return HttpRequest(reference.url, headers | identity.get_custom_headers(reference.url))

    async def _add_cookie_header(self, request: HttpRequest) -> HttpRequest:
        """Cross-origin requests under CORS get none, and other sites only SameSite=None."""
        cookies = [] if "origin" in request.headers else await self._load_identity_cookies()
        if cookies and not _is_same_site(ada_url.URL(request.url), self._page_url):
            cookies = [cookie for cookie in cookies if cookie.same_site == "None"]
        header = CookieJar(cookies).build_cookie_header(request.url)
        return (
            replace(request, headers={**request.headers, "cookie": header}) if header else request
        )

    async def _load_identity_cookies(self) -> list[Cookie]:
        """Return the browser's cookies, and those that the page's response will set."""
        async with self._cookie_lock:
            if self._cookies is None:
                jar = CookieJar(await self._get_cookies())
                jar.store_cookies(self._page.url, self._page.get_header_values("set-cookie"))
                self._cookies = jar.get_cookies()
            return self._cookies


def _build_comparison_key(request: HttpRequest) -> object:
    return request.method, request.headers.get("authorization"), request.headers.get("range")


def _parse_cookie_pairs(request: HttpRequest) -> set[str]:
    return set(request.headers.get("cookie", "").split("; "))


def _is_same_site(url: ada_url.URL, other_url: ada_url.URL) -> bool:
    is_same_domain = url.hostname == other_url.hostname or get_registrable_domain(
        url.hostname
    ) == get_registrable_domain(other_url.hostname)
    return is_same_domain and url.protocol == other_url.protocol
