"""One reused tab for each identity."""

from functools import partial

from legacy_crawler.browser.chromium import Chromium
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.loaders.browser.page_tab import PageTab
from legacy_crawler.resources.policy import ResourcePolicy


class TabPool:
    def __init__(
        self, chromium: Chromium, scripts: Scripts, resource_policy: ResourcePolicy
    ) -> None:
        self._chromium = chromium
        self._scripts = scripts
        self._resource_policy = resource_policy
        self._tabs: dict[IdentityContext, PageTab] = {}

    async def get_tab(self, identity_context: IdentityContext) -> PageTab:
        """Return the identity's tab, replacing one that is lost or disconnected."""
        page_tab = self._tabs.get(identity_context)
        if page_tab and (page_tab.tab.is_lost or identity_context.is_disconnected):
            self.discard_tab(identity_context)
        browser_context = await identity_context.get_browser_context(self._chromium)
        if identity_context not in self._tabs:
            self._tabs[identity_context] = await PageTab.open(
                browser_context, identity_context, self._scripts, self._resource_policy
            )
            identity_context.on_close = partial(self.discard_tab, identity_context)
        return self._tabs[identity_context]

    def discard_tab(self, identity_context: IdentityContext) -> None:
        if page_tab := self._tabs.pop(identity_context, None):
            page_tab.close()
