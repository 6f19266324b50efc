"""robots.txt: fetched once for each origin, through the identity that first needs it."""

import asyncio
import math
import re
import time
from dataclasses import dataclass, field, replace
from typing import Any

import ada_url
from protego import Protego

from legacy_crawler.model.load_errors import (
    MAX_WAIT_SECONDS,
    LoadError,
    LoadErrorCode,
    ProxyError,
    RobotsUnavailableError,
    TooManyRedirectsError,
    build_status_error,
)
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.net.proxies import Proxy

ROBOTS_USER_AGENT = "legacy-crawler"
MAX_FETCH_TIMEOUT_SECONDS = 15
# Pages that start together share one failure, and it has expired before their first retry.
FAILURE_TTL_SECONDS = 0.9
CACHE_TTL_SECONDS = 24 * 3600
MAX_CACHED_ORIGINS = 10_000
# The page would fail in the same way, so its error does not name robots.txt.
UNREACHABLE_CODES = (LoadErrorCode.REFUSED, LoadErrorCode.UNKNOWN_HOST, LoadErrorCode.TLS)
# RFC 9309 allows this parsing limit.
MAX_PARSED_BYTES = 500 * 1024


class DisallowedError(LoadError):
    def __init__(self) -> None:
        message = "robots.txt disallows this URL. To load it anyway, set ignoreRobotsTxt"
        super().__init__(message, is_permanent=True)


@dataclass(frozen=True)
class RobotsTxt:
    parsed: Any = None
    expires_at: float = math.inf

    def allows_url(self, url: str) -> bool:
        return self.parsed is None or bool(self.parsed.can_fetch(url, ROBOTS_USER_AGENT))

    @property
    def crawl_delay(self) -> float:
        delay = self.parsed.crawl_delay(ROBOTS_USER_AGENT) if self.parsed else None
        return min(float(delay), MAX_WAIT_SECONDS) if delay and delay > 0 else 0


@dataclass
class _Origin:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    rules: RobotsTxt | None = None
    error: LoadError | None = None
    error_expires_at: float = 0
    failed_proxy: Proxy | None = None

    def get_recent_error(self, proxy: Proxy | None) -> LoadError | None:
        """The error may have been the proxy's, so another proxy tries again."""
        is_recent = time.monotonic() < self.error_expires_at
        return self.error if is_recent and proxy == self.failed_proxy else None


class RobotsCache:
    def __init__(self, http_client: HttpClient, *, ignore: bool, timeout_seconds: float) -> None:
        self._http_client = http_client
        self._ignore = ignore
        self._timeout_seconds = min(timeout_seconds, MAX_FETCH_TIMEOUT_SECONDS)
        self._origins: dict[str, _Origin] = {}

    async def get_rules(self, url: str, identity: Identity) -> RobotsTxt:
        """Raises `LoadError` while robots.txt cannot be read."""
        if self._ignore:
            return RobotsTxt()
        if len(self._origins) > MAX_CACHED_ORIGINS:
            del self._origins[next(iter(self._origins))]
        name = ada_url.URL(url).origin
        origin = self._origins.get(name) or self._origins.setdefault(name, _Origin())
        async with origin.lock:
            if origin.rules is None or origin.rules.expires_at < time.monotonic():
                origin.rules = await self._refresh_rules(name, origin, identity)
            return origin.rules

    async def is_known_to_disallow(self, url: str, identity: Identity) -> bool:
        try:
            return not (await self.get_rules(url, identity)).allows_url(url)
        except LoadError:
            return False

    async def _refresh_rules(self, name: str, origin: _Origin, identity: Identity) -> RobotsTxt:
        if error := origin.get_recent_error(identity.route.proxy):
            raise error.with_traceback(None)
        try:
            return await self._fetch_rules(name, identity)
        except LoadError as error:
            if origin.rules:  # RFC 9309 lets the old copy stand.
                return replace(origin.rules, expires_at=time.monotonic() + MAX_WAIT_SECONDS)
            origin.error, origin.failed_proxy = error, identity.route.proxy
            ttl_seconds = max(FAILURE_TTL_SECONDS, (error.retry_after_seconds or 0) - 1)
            origin.error_expires_at = time.monotonic() + ttl_seconds
            raise

    async def _fetch_rules(self, origin: str, identity: Identity) -> RobotsTxt:
        request = HttpRequest(f"{origin}/robots.txt", {"accept": "text/plain,*/*"})
        try:
            response = await self._http_client.fetch_with_identity(
                request, identity.copy_without_cookies(), self._timeout_seconds
            )
        except LoadError as error:
            if error.is_permanent or isinstance(error, TooManyRedirectsError):
                return RobotsTxt(None, time.monotonic() + CACHE_TTL_SECONDS)
            if isinstance(error, ProxyError) or error.code in UNREACHABLE_CODES:
                raise
            raise _build_unavailable_error(error) from None
        if response.status >= 500 or response.status == 429:
            retry_after = response.get_header("retry-after")
            raise _build_unavailable_error(build_status_error(response.status, retry_after))
        text = response.body[:MAX_PARSED_BYTES].decode("utf-8-sig", errors="replace")
        parsed = Protego.parse(text) if response.status < 300 else None
        return RobotsTxt(parsed, time.monotonic() + CACHE_TTL_SECONDS)


def _build_unavailable_error(cause: LoadError) -> RobotsUnavailableError:
    return RobotsUnavailableError(
        f"robots.txt could not be read, so it allows nothing. {cause}. "
        "To crawl without it, set ignoreRobotsTxt",
        cause.code,
        status=cause.status,
        retry_after_seconds=cause.retry_after_seconds,
    )


def has_nofollow_directive(header: str) -> bool:
    """Return whether X-Robots-Tag has `nofollow`. `agent:` scopes the directives after it."""
    applies = True
    for directive in header.lower().split(","):
        if agent_match := re.match(
            r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)", directive
        ):
            applies = agent_match[1] == ROBOTS_USER_AGENT
        if applies and (agent_match[2] if agent_match else directive).strip() in (
            "nofollow",
            "none",
        ):
            return True
    return False
