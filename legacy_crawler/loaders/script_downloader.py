"""Downloads for code that has no network access of its own, such as scripts in the shared tab."""

from dataclasses import replace

from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.load_errors import LoadError, ProxyError
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.identity import Identity, IdentityFactory
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.resources.policy import ResourcePolicy


class ScriptDownloader:
    def __init__(
        self,
        http_client: HttpClient,
        identities: IdentityFactory,
        resource_policy: ResourcePolicy,
        timeout_seconds: float,
    ) -> None:
        self._http_client = http_client
        self._identities = identities
        self._resource_policy = resource_policy
        self._timeout_seconds = timeout_seconds
        self._worker_identity: Identity | None = None

    async def fetch_for_page(self, request: HttpRequest, identity: Identity) -> HttpResponse:
        """For an XHR or `fetch` of a page function in HTML mode."""

        async def check_url(url: str) -> str:
            url = await self._rewrite_url(url)
            await self._resource_policy.authorize_script_request(url, request.method, identity)
            return url

        request = replace(request, url=await check_url(request.url))
        return await self._http_client.fetch_with_identity(
            request, identity, self._timeout_seconds, check_url
        )

    async def fetch_for_worker(self, request: HttpRequest) -> HttpResponse:
        """For a worker's `fetch` outside any page. If a proxy fails, the next one is tried."""
        headers = {"accept": "*/*", **request.headers}
        request = replace(request, url=await self._rewrite_url(request.url), headers=headers)
        proxies, attempt_count = self._identities.proxies, 0
        while True:
            identity = self._worker_identity or self._identities.create_identity()
            self._worker_identity = identity
            identity.reset_page_counters()
            try:
                return await self._http_client.fetch_with_identity(
                    request,
                    identity.copy_without_cookies(),
                    self._timeout_seconds,
                    self._rewrite_url,
                )
            except ProxyError:
                if self._worker_identity is identity:
                    self.close()
                attempt_count += 1
                proxy = identity.route.proxy
                if not (proxy and proxies.start_cooldown(proxy)) or attempt_count > proxies.count:
                    raise

    def close(self) -> None:
        if self._worker_identity:
            self._worker_identity.close()
            self._worker_identity = None

    async def _rewrite_url(self, url: str) -> str:
        url, block = self._resource_policy.rewriter.rewrite_url(url)
        if block or not is_web_url(url):
            raise LoadError("a URL rewrite blocks it" if block else "it is not an HTTP URL")
        return url
