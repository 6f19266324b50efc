"""Lets a tab cache shared files between pages, which saves sending and parsing them again."""

from collections.abc import Iterable
from dataclasses import replace

from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.browser.tab import Tab
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.resources.resource_list import Resource

# A page cannot read the headers of these, so it never sees that they were changed.
FILE_TYPES = ("Script", "Stylesheet", "Image", "Font")
CACHING_HEADERS = ("cache-control", "pragma", "expires", "age", "vary")
MAX_CACHED_RESOURCES = 10_000


class TabCache:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._resources_by_url: dict[str, Resource] = {}
        self._is_disabled = False

    def set_cache_headers(
        self, intercepted: InterceptedRequest, response: HttpResponse, shared: Resource | None
    ) -> HttpResponse:
        """Return `response` with headers that tell the browser whether to cache it."""
        if intercepted.type == "Document":
            self._disable_cache()
        if intercepted.type not in FILE_TYPES:
            return response
        cache_control = "no-store"
        if shared and response.status == 200 and len(self._resources_by_url) < MAX_CACHED_RESOURCES:
            self._resources_by_url[intercepted.url], cache_control = shared, "max-age=31536000"
        headers = [
            header for header in response.headers if header[0].lower() not in CACHING_HEADERS
        ]
        return replace(response, headers=[*headers, ("Cache-Control", cache_control)])

    def find_resources(self, urls: Iterable[str]) -> list[Resource]:
        return [
            resource
            for url in urls
            if (resource := self._resources_by_url.get(url.partition("#")[0]))
        ]

    def _disable_cache(self) -> None:
        """A page reports its memory cache hits, but its frames do not."""
        if not self._is_disabled:
            self._is_disabled = True
            self._tab.session.post_command(
                "Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0
            )
            self._tab.session.post_command("Network.setCacheDisabled", cacheDisabled=True)
