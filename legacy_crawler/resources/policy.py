"""The default resource policy: the browser downloads resources, subject to the URL rewrites.

Loaders call these hooks in every rendering mode. `managed.py` overrides them.
"""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.injected.channel import InjectedScript
from legacy_crawler.model.request import Page
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.resources.resource_list import ResourceList
from legacy_crawler.resources.tab_cache import TabCache

type Download = Callable[[HttpRequest], Awaitable[HttpResponse]]


class PageResources:
    """The policy for one attempt to render a page."""

    def __init__(self, rewriter: Rewriter, identity: Identity) -> None:
        self.resource_list = ResourceList(rewriter)
        self._rewriter = rewriter
        self._identity = identity

    @property
    def timeout_extension_seconds(self) -> float:
        """The time that does not count against `pageLoadTimeout`."""
        return 0

    async def download_document(self, request: HttpRequest, download: Download) -> HttpResponse:
        """Called for each request of the redirect chain, unless the browser downloads the page."""
        return await download(request)

    async def prepare_document(self, response: HttpResponse) -> None:
        """Called before the browser gets the final response from `download_document`."""

    def handle_request(
        self, intercepted: InterceptedRequest, *, is_previous_page_beacon: bool
    ) -> Coroutine[Any, Any, None] | None:
        """Resolve a request for a resource, or return a coroutine that will."""
        if url := self.resource_list.rewrite_url(intercepted.url, intercepted.type, "Rendering"):
            self._continue_request(intercepted, url)
        else:
            intercepted.abort_request()
        return None

    async def authorize_socket(self, url: str) -> str | None:
        """Return the URL that a WebSocket may open in place of `url`, if any."""
        return self.resource_list.rewrite_url(url, "WebSocket", "Rendering")

    def allow_connection(self, host: str, port: int, *, is_page_endpoint: bool) -> bool:
        """Decide about a connection of the browser. Preconnects are not intercepted."""
        return is_page_endpoint or not self._rewriter.blocks_host(host)

    async def finish_loading(self, script: InjectedScript) -> None:
        """Called after the load event."""

    def _continue_request(self, intercepted: InterceptedRequest, url: str) -> None:
        headers = self._identity.get_custom_headers(url)
        intercepted.continue_request(intercepted.build_modified_request(headers, url=url))


class ResourcePolicy:
    """The policy for a run."""

    browser_downloads = True
    """If False, the crawler downloads all pages and resources, and enforces `resourceTimeout`."""
    crash_message: str | None = None
    """The `errorInfo` of a page whose tab crashed, in place of the cause."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.lists_resources = any(step.block == "DO_NOT_CRAWL" for step in rewriter.steps)
        """Whether records have the field `resources`."""
        self.waiting_to_render = 0
        """The number of pages that are prefetching, or in the backoff before a new rendering."""

    def create_page_resources(
        self, page: Page, identity_context: IdentityContext, tab_cache: TabCache
    ) -> PageResources:
        return PageResources(self.rewriter, identity_context.identity)

    async def wait_for_rate_limit(self, url: str, identity: Identity) -> None:
        """Called before the crawler downloads a page."""

    async def authorize_script_request(self, url: str, method: str, identity: Identity) -> None:
        """Called before a request from a page loaded as HTML. Raises `LoadError` to block it."""
