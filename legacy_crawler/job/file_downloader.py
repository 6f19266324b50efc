"""Downloads for other Scrapy components, such as a files pipeline, under the crawl's rules."""

from contextlib import closing
from dataclasses import replace

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.identity import Identity, IdentityFactory
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.relay import Relay
from legacy_crawler.net.robots import DisallowedError, RobotsCache
from legacy_crawler.resources.policy import ResourcePolicy
from legacy_crawler.visit.options import VisitOptions


class FileDownloader:
    def __init__(
        self,
        http_client: HttpClient,
        identities: IdentityFactory,
        robots: RobotsCache,
        resource_policy: ResourcePolicy,
    ) -> None:
        self._http_client = http_client
        self._identities = identities
        self._robots = robots
        self._resource_policy = resource_policy
        self._default_identity: Identity | None = None

    async def download_file(
        self,
        request: HttpRequest,
        options: VisitOptions,
        page_identity: IdentityContext | None,
        timeout_seconds: float,
    ) -> HttpResponse:
        """`page_identity` loaded the page that the file is for. Raises `LoadError`."""
        if page_identity:
            identity, cookies = page_identity.identity, await page_identity.get_cookies()
        else:
            identity = self._default_identity or self._identities.create_identity()
            self._default_identity, cookies = identity, identity.jar.get_cookies()
        # With its own relay, the file neither counts as the page's bytes nor changes its route.
        with closing(Relay(options.select_route(identity.route))) as relay:
            identity = replace(identity, client_relay=relay, jar=CookieJar(cookies))

            async def check_url(url: str) -> str:
                url, block = self._resource_policy.rewriter.rewrite_url(url)
                if block:
                    raise LoadError("A URL rewrite blocks this URL", is_permanent=True)
                if not (await self._robots.get_rules(url, identity)).allows_url(url):
                    raise DisallowedError
                await self._resource_policy.wait_for_rate_limit(url, identity)
                return url

            request = replace(request, url=await check_url(request.url))
            return await self._http_client.fetch_with_identity(
                request, identity, timeout_seconds, check_url
            )

    def close(self) -> None:
        if self._default_identity:
            self._default_identity.close()
