"""Upstream proxies, and which one each new identity gets."""

import base64
import os
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import SplitResult, quote, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError
from legacy_crawler.model.proxies import ProxyConfiguration, normalize_proxy_url
from legacy_crawler.model.urls import redact_credentials

APIFY_PASSWORD_VARIABLE = "APIFY_PROXY_PASSWORD"
COOLDOWN_SECONDS = 60


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)
    pool_key: int | None = None
    """Selects this proxy again in `ProxyPool.select_proxy`, without storing its credentials."""

    @cached_property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def is_socks(self) -> bool:
        return self.parts.scheme == "socks5"

    @property
    def credentials(self) -> tuple[str, str] | None:
        user, password = self.parts.username, self.parts.password
        return None if user is None else (unquote(user), unquote(password or ""))

    @property
    def authorization_header(self) -> bytes:
        if self.credentials is None:
            return b""
        return b"Proxy-Authorization: Basic %s\r\n" % base64.b64encode(
            ":".join(self.credentials).encode()
        )

    def __str__(self) -> str:
        return redact_credentials(self.url)


def check_apify_password(configuration: ProxyConfiguration) -> None:
    needs_password = configuration.use_apify_proxy and not configuration.proxy_urls
    if needs_password and not os.environ.get(APIFY_PASSWORD_VARIABLE):
        message = (
            f"Apify Proxy needs its password in the environment variable {APIFY_PASSWORD_VARIABLE}"
        )
        raise InvalidTaskError([FieldError("proxyConfiguration", message)])


@dataclass(frozen=True)
class EnvironmentProxies:
    """`http_proxy`, `https_proxy` and `no_proxy`."""

    by_scheme: Mapping[str, Proxy]
    bypassed_hosts: str

    @classmethod
    def read(cls) -> Self | None:
        """Return None if the environment names no proxy."""
        variables = getproxies_environment()
        by_scheme = {}
        for scheme in variables.keys() & {"http", "https"}:
            try:
                by_scheme[scheme] = Proxy(normalize_proxy_url(variables[scheme]))
            except ValueError as error:
                raise UserError(f"The environment variable {scheme}_proxy {error}") from None
        return cls(by_scheme, variables.get("no", "")) if by_scheme else None

    def get_proxy(self, scheme: str, host: str, port: int) -> Proxy | None:
        if proxy_bypass_environment(f"{host}:{port}", {"no": self.bypassed_hosts}):
            return None
        if scheme == "ws":
            return self.by_scheme.get("https") or self.by_scheme.get("http")
        return self.by_scheme.get(scheme)


class ProxyPool:
    def __init__(self, configuration: ProxyConfiguration) -> None:
        self._configuration = configuration
        self.count = len(configuration.proxy_urls)
        self._next_position = 0
        self._cooldown_deadlines: dict[int, float] = {}

    @property
    def has_several_proxies(self) -> bool:
        """Apify Proxy has any number of proxy sessions."""
        return self.count > 1 if self.count else self._configuration.use_apify_proxy

    def select_proxy(
        self, pool_key: int | None = None, *, avoided_key: int | None = None
    ) -> Proxy | None:
        """Return the proxy with `pool_key`, or by default the next one in round-robin order."""
        if urls := self._configuration.proxy_urls:
            if pool_key is None:
                pool_key = self._select_next_position(avoided_key)
            return Proxy(urls[pool_key % self.count], pool_key % self.count)
        if self._configuration.use_apify_proxy:
            return self._build_apify_proxy(
                secrets.randbelow(10**12) if pool_key is None else pool_key
            )
        return None

    def start_cooldown(self, proxy: Proxy) -> bool:
        """Skip `proxy` for `COOLDOWN_SECONDS`. Return whether another proxy is available."""
        count, now = self.count, time.monotonic()
        if count and proxy.pool_key is not None:
            self._cooldown_deadlines[proxy.pool_key] = now + COOLDOWN_SECONDS
        return sum(deadline > now for deadline in self._cooldown_deadlines.values()) < count

    def _select_next_position(self, avoided_key: int | None) -> int:
        now, count = time.monotonic(), self.count
        position = min(
            range(self._next_position, self._next_position + count),
            key=lambda position: (
                self._cooldown_deadlines.get(position % count, 0) > now,
                position % count == avoided_key,
            ),
        )
        self._next_position = position + 1
        return position

    def _build_apify_proxy(self, session: int) -> Proxy:
        parameters = {
            "groups": "+".join(self._configuration.apify_proxy_groups),
            "session": str(session),
            "country": self._configuration.apify_proxy_country,
        }
        user = ",".join(f"{name}-{value}" for name, value in parameters.items() if value)
        credentials = (
            f"{quote(user, safe='+,')}:{quote(os.environ[APIFY_PASSWORD_VARIABLE], safe='')}"
        )
        host = os.environ.get("APIFY_PROXY_HOSTNAME", "proxy.apify.com")
        port = os.environ.get("APIFY_PROXY_PORT", "8000")
        return Proxy(f"http://{credentials}@{host}:{port}", session)
