"""The loaders for the strategies `HTML` and `COMPARE` of automatic rendering."""

from contextlib import suppress

from legacy_crawler.browser.connection import TabLostError
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.injected.events import Links, Result
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.loaders.auto.fingerprints import build_fingerprint
from legacy_crawler.loaders.auto.groups import PageGroup
from legacy_crawler.loaders.base import Loader
from legacy_crawler.loaders.html.loader import HtmlLoader
from legacy_crawler.model.load_errors import LoadError, StatusError
from legacy_crawler.net.cookie_jar import CookieJar


class NeedsBrowserError(Exception):
    """The result of a page loaded as HTML is unreliable, so the page is to be compared."""


class ProvisionalLoader:
    """Loads a page without rendering. Its record is withheld until the next comparison."""

    def __init__(self, html_loader: HtmlLoader, group: PageGroup) -> None:
        self._html_loader = html_loader
        self._group = group

    async def load(self) -> None:
        await self._html_loader.load()

    async def run_page_function(self, parameters: VisitParameters) -> Result:
        result = await self._html_loader.run_page_function(_limit_timeout(parameters, self._group))
        links = await self.find_links()
        fingerprint = build_fingerprint(self._html_loader.response, result)
        if result.error or links.errors or self._group.has_unseen_fingerprint(fingerprint):
            raise NeedsBrowserError
        return result

    async def find_links(self) -> Links:
        return await self._html_loader.find_links()

    def close(self) -> None:
        self._html_loader.close()


class ComparingLoader:
    """Loads a page with and without rendering, and returns the rendered result."""

    def __init__(
        self,
        browser_loader: Loader,
        html_loader: HtmlLoader,
        identity_context: IdentityContext,
        group: PageGroup,
    ) -> None:
        self._browser_loader = browser_loader
        self._html_loader = html_loader
        self._identity_context = identity_context
        self._group = group
        self._has_html = False
        self._parameters: VisitParameters
        self._result = Result()

    async def load(self) -> None:
        # The browser loads last, since a server may accept only its latest form token.
        self._html_loader.identity.jar = CookieJar(await self._identity_context.get_cookies())
        try:
            await self._html_loader.load()
            self._has_html = True
        except LoadError as error:
            if isinstance(error, StatusError):
                raise
        self._identity_context.identity.reset_page_counters()
        await self._browser_loader.load()

    async def run_page_function(self, parameters: VisitParameters) -> Result:
        self._parameters = parameters.copy()
        result = self._result = await self._browser_loader.run_page_function(parameters)
        milliseconds = (result.finished_at or 0) - (result.started_at or 0)
        group = self._group
        group.html_timeout_milliseconds = max(group.html_timeout_milliseconds, 3 * milliseconds)
        return result

    async def find_links(self) -> Links:
        links = await self._browser_loader.find_links()
        if self._has_html:
            with suppress(ScriptError, TabLostError):
                parameters = _limit_timeout(self._parameters, self._group)
                result = await self._html_loader.run_page_function(parameters)
                html_key = _build_comparison_key(result, await self._html_loader.find_links())
                if html_key == _build_comparison_key(self._result, links):
                    self._group.record_match(build_fingerprint(self._html_loader.response, result))
                    return links
        self._group.has_mismatch = True
        return links

    def close(self) -> None:
        self._html_loader.close()
        self._browser_loader.close()


def _limit_timeout(parameters: VisitParameters, group: PageGroup) -> VisitParameters:
    limit = group.html_timeout_milliseconds
    return parameters | {"timeout": min(parameters["timeout"] or limit, limit)}


def _build_comparison_key(result: Result, links: Links) -> object:
    """Return the parts that must be equal with and without rendering."""
    requests = {
        (
            link.unique_key or link.url,
            link.label,
            link.method,
            link.post_data,
            link.intercept_request_data,
        )
        for link in links.links
    }
    return result.text, result.error is None, result.skips_output, requests
