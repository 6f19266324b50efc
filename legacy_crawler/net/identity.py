"""Identities: each is one cookie jar, proxy and User-Agent, and opens one page at a time."""

import random
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import ada_url

from legacy_crawler.model.cookies import Cookie, dump_cookies, parse_cookie_header, parse_cookies
from legacy_crawler.model.task import Task
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.proxies import Proxy, ProxyPool
from legacy_crawler.net.relay import Relay, RelayListener, get_endpoint
from legacy_crawler.net.route import Route

# Only Chromium-based browsers: any other name would contradict what the browser can do.
PLATFORMS = (
    "Windows NT 10.0; Win64; x64",
    "Macintosh; Intel Mac OS X 10_15_7",
    "X11; Linux x86_64",
)


@dataclass(eq=False)
class Identity:
    task: Task
    default_user_agent: str
    default_route: Route
    browser_relay: Relay
    client_relay: Relay
    """For the crawler's HTTP client, to which the browser's restrictions do not apply."""
    jar: CookieJar
    """The cookies, except while the identity's browser context holds newer ones."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    user_agent_override: str | None = None
    """For the current page."""
    page_count: int = 0
    authorization_by_origin: dict[str, str] = field(default_factory=dict)
    """For managed resources: the Authorization headers that a browser would remember."""
    shares_cookies: bool = False
    """Later identities start with this one's cookies."""
    is_retired: bool = False
    """Its proxy has failed, so it gets no more pages."""

    @property
    def user_agent(self) -> str:
        return self.user_agent_override or self.default_user_agent

    @property
    def route(self) -> Route:
        """For the current page."""
        return self.client_relay.route

    @property
    def downloaded_bytes(self) -> int:
        return self.browser_relay.received_bytes + self.client_relay.received_bytes

    def get_proxy(self, url: str) -> Proxy | None:
        return self.route.get_proxy(url.partition(":")[0].lower(), *get_endpoint(url))

    async def change_route(self, route: Route) -> None:
        await self.browser_relay.change_route(route)
        await self.client_relay.change_route(route)

    def reset_page_counters(self) -> None:
        self.browser_relay.reset_page_counters()
        self.client_relay.reset_page_counters()

    def close(self) -> None:
        self.browser_relay.close()
        self.client_relay.close()

    def get_custom_headers(self, url: str) -> dict[str, str]:
        """Return the task's headers for `url`, apart from Cookie and User-Agent."""
        headers = dict(self.task.headers)
        headers.pop("cookie", None)
        headers.pop("user-agent", None)
        if "authorization" in headers and ada_url.URL(url).hostname not in self.task.own_hosts:
            del headers["authorization"]
        return headers

    def copy_without_cookies(self) -> Self:
        """For requests that must neither send nor change this identity's cookies."""
        return replace(self, jar=CookieJar(), id=secrets.token_hex(8))

    def build_affinity(self, cookies: list[Cookie]) -> dict[str, Any]:
        """Return the state from which this identity is restored, later or on another node."""
        proxy = self.default_route.proxy
        return {
            "id": self.id,
            "userAgent": self.default_user_agent,
            "proxy": proxy.pool_key if proxy else None,
            "cookies": dump_cookies(cookies),
        }


class IdentityFactory:
    def __init__(
        self,
        task: Task,
        route: Route,
        listener: RelayListener,
        browser_user_agent: str,
        default_headers: Mapping[str, str] = frozendict(),
    ) -> None:
        """`route` and `default_headers` apply where the task gives no proxy or header."""
        self.proxies = ProxyPool(task.proxies)
        self.initial_cookies: list[Cookie] = [*task.cookies]
        self._task = task
        self._route = route
        self._listener = listener
        self._browser_user_agent = browser_user_agent.replace("Headless", "")
        self._headers = {**default_headers, **task.headers}

    def create_identity(self, avoided_proxy_key: int | None = None) -> Identity:
        proxy = self.proxies.select_proxy(avoided_key=avoided_proxy_key)
        return self._build_identity(self._select_user_agent(), proxy, self.initial_cookies)

    def restore_identity(self, affinity: dict[str, Any]) -> Identity:
        proxy = self.proxies.select_proxy(affinity["proxy"])
        cookies = parse_cookies(affinity["cookies"])
        identity = self._build_identity(affinity["userAgent"], proxy, cookies)
        identity.id = affinity["id"]
        return identity

    def _build_identity(
        self, user_agent: str, proxy: Proxy | None, cookies: list[Cookie]
    ) -> Identity:
        task, route = self._task, replace(self._route, proxy=proxy)
        # In the jar, a custom Cookie header joins the site's own cookies.
        header_cookies = parse_cookie_header(self._headers.get("cookie", ""), task.own_hosts)
        jar = CookieJar([*header_cookies, *cookies])
        return Identity(task, user_agent, route, Relay(route, self._listener), Relay(route), jar)

    def _select_user_agent(self) -> str:
        if not self._task.rotate_user_agents:
            return self._headers.get("user-agent") or self._browser_user_agent
        major_version = int(re.findall(r"Chrome/(\d+)", self._browser_user_agent)[0])
        version = f"{major_version - random.randrange(3)}.0.0.0"
        edge = random.choice(("", "", f" Edg/{version}"))
        return (
            f"Mozilla/5.0 ({random.choice(PLATFORMS)}) AppleWebKit/537.36 (KHTML, like Gecko) "
            f"Chrome/{version} Safari/537.36{edge}"
        )
