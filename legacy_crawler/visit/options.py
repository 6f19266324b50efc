"""How the caller changes one visit."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

import ada_url

from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.tab import Tab
from legacy_crawler.model.cookies import parse_cookie_header
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.route import Route

# The identity sends these with every request of the page, not only with the document request.
IDENTITY_HEADERS = ("user-agent", "cookie")


@dataclass(frozen=True)
class VisitOptions:
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case. They override the task's headers."""
    proxy: Proxy | None = None
    """For the page and its resources. It overrides the identity's proxy."""
    ignores_environment_proxies: bool = False
    supplied_response: HttpResponse | None = None
    """Used in place of downloading the page."""
    includes_html: bool = False
    """Whether `Visit.response` needs the rendered DOM as its body."""
    inspect_tab: Callable[[Tab], Awaitable[None]] | None = None
    """Called for a rendered page, after the page function and before link discovery."""

    @property
    def document_headers(self) -> dict[str, str]:
        return {name: value for name, value in self.headers.items() if name not in IDENTITY_HEADERS}

    def select_route(self, default: Route) -> Route:
        if self.proxy:
            return replace(default, proxy=self.proxy)
        if self.ignores_environment_proxies:
            return replace(default, environment_proxies=None)
        return default

    async def configure_identity(self, identity_context: IdentityContext, url: str) -> None:
        """Apply the options for the page at `url`, in place of those of the previous page."""
        identity = identity_context.identity
        identity.user_agent_override = self.headers.get("user-agent")
        await identity_context.set_route(self.select_route(identity.default_route))
        header = self.headers.get("cookie")
        if header and (cookies := parse_cookie_header(header, [ada_url.URL(url).hostname])):
            await identity_context.set_cookies(cookies)
