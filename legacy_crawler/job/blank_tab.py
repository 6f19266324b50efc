"""A tab on about:blank with no network access, for work that needs a browser but no page."""

from legacy_crawler.browser.chromium import Chromium
from legacy_crawler.browser.tab import BrowserContext, Tab


class BlankTab:
    def __init__(self, chromium: Chromium) -> None:
        self._chromium = chromium
        self._tab: Tab | None = None
        self._evaluated_scripts: set[str] = set()

    async def get_tab(self, script: str | None = None) -> Tab:
        """Return the tab, opened if necessary, with `script` evaluated in it once."""
        if self._tab is None or self._tab.is_lost:
            self.close()
            connection = await self._chromium.get_connection()
            self._tab = await Tab.open(await BrowserContext.open(connection))
        if script and script not in self._evaluated_scripts:
            await self._tab.evaluate_expression(script)
            self._evaluated_scripts.add(script)
        return self._tab

    def close(self) -> None:
        if self._tab:
            self._tab.context.close()
        self._tab = None
        self._evaluated_scripts.clear()
