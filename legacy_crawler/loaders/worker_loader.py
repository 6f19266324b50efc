"""The loader for workers on rendered pages: they get a copy of the DOM in the shared tab."""

from legacy_crawler.injected.events import Links, Result
from legacy_crawler.injected.parameters import VisitParameters
from legacy_crawler.loaders.base import Loader
from legacy_crawler.loaders.html.loader import HtmlLoader
from legacy_crawler.model.request import Page
from legacy_crawler.net.messages import HttpResponse


class WorkerLoader:
    def __init__(self, browser_loader: Loader, copy_loader: HtmlLoader, page: Page) -> None:
        self._browser_loader = browser_loader
        self._copy_loader = copy_loader
        self._page = page

    async def load(self) -> None:
        await self._browser_loader.load()

    async def run_page_function(self, parameters: VisitParameters) -> Result:
        page = self._page
        rendered = await self._browser_loader.run_page_function(parameters | {"includesHtml": True})
        if rendered.html is None or page.request.next_click_index:
            return rendered
        url = page.loaded_url or page.request.url
        headers = [*(page.response_headers or {}).items()]
        response = HttpResponse(url, page.response_status or 200, headers)
        self._copy_loader.response = response.replace_text(rendered.html)
        # Clicks and rules apply to the rendered page. The copy only adds the workers' links.
        result = await self._copy_loader.run_page_function(
            parameters | {"isCopy": True, "mayFollowRules": False, "includesHtml": False}
        )
        result.html = rendered.html
        result.has_password_field = rendered.has_password_field
        result.failed_resources = rendered.failed_resources
        return result

    async def find_links(self) -> Links:
        links = await self._browser_loader.find_links()
        worker_links = await self._copy_loader.find_links()
        links.links += worker_links.links
        links.skips += worker_links.skips
        links.unmatched += worker_links.unmatched
        links.link_decisions += worker_links.link_decisions
        links.errors += worker_links.errors
        return links

    def close(self) -> None:
        self._browser_loader.close()
        self._copy_loader.close()
