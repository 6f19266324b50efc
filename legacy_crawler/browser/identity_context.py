"""An identity with its browser context. Its cookies are in one of the two at any time."""

from collections.abc import Callable

from legacy_crawler.browser.chromium import Chromium
from legacy_crawler.browser.tab import BrowserContext
from legacy_crawler.model.cookies import Cookie
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.route import Route


class IdentityContext:
    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.on_close: Callable[[], None] | None = None
        """For the owner of the context's tab."""
        self.is_disconnected = False
        self._browser_context: BrowserContext | None = None
        self._browser_has_cookies = False

    async def get_browser_context(self, chromium: Chromium) -> BrowserContext:
        """Return the context with the identity's cookies, replacing one that is unusable."""
        if self._browser_context and self.is_disconnected:
            await self.move_cookies_to_jar()
            self._browser_context.close()
            self._browser_context = None
        context = self._browser_context
        if context is None or not context.connection.is_alive:
            proxy_rules = await self.identity.browser_relay.start_for_browser()
            context = await BrowserContext.open(await chromium.get_connection(), proxy_rules)
            self._browser_context = context
            self.is_disconnected = self._browser_has_cookies = False
        elif not self._browser_has_cookies:
            await context.clear_cookies()
        if not self._browser_has_cookies:
            await context.add_cookies(self.identity.jar.get_cookies())
            self._browser_has_cookies = True
        return context

    def disconnect(self) -> None:
        """Cut the browser context off from the network. The next page gets a new one."""
        self.identity.browser_relay.close()
        self.is_disconnected = True

    async def set_route(self, route: Route) -> None:
        """Send the next page and its resources over `route`."""
        if route == self.identity.route:
            return
        if route.proxy is None:
            # The previous page can still send requests, which must not bypass its proxy.
            self.disconnect()
        await self.identity.change_route(route)

    async def get_cookies(self) -> list[Cookie]:
        if context := self._get_cookie_context():
            # If the browser crashes, the identity continues with these.
            self.identity.jar = CookieJar(cookies := await context.get_cookies())
            return cookies
        return self.identity.jar.get_cookies()

    async def set_cookies(self, cookies: list[Cookie]) -> None:
        """Add `cookies`, or clear all cookies if the list is empty."""
        if context := self._get_cookie_context():
            await (context.add_cookies(cookies) if cookies else context.clear_cookies())
        elif cookies:
            self.identity.jar.add(cookies)
        else:
            self.identity.jar = CookieJar()

    async def move_cookies_to_jar(self) -> None:
        """Call before the HTTP client downloads a page."""
        await self.get_cookies()
        self._browser_has_cookies = False

    async def is_browser_responsive(self) -> bool:
        context = self._browser_context
        return context is None or await context.connection.is_responsive()

    def close(self) -> None:
        if self.on_close:
            self.on_close()
        if self._browser_context:
            self._browser_context.close()
        self.identity.close()

    def _get_cookie_context(self) -> BrowserContext | None:
        context = self._browser_context
        is_current = context and context.connection.is_alive and self._browser_has_cookies
        return context if is_current else None
