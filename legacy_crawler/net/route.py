"""Opens a connection to a site: directly, or through an HTTP, HTTPS or SOCKS5 proxy."""

import asyncio
import os
import re
import socket
import ssl
from dataclasses import dataclass, field
from typing import NamedTuple

lazy import python_socks
lazy from python_socks.async_.asyncio import Proxy as SocksProxy

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode, ProxyError
from legacy_crawler.net.addresses import AddressRules, resolve_with_system
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.happy_eyeballs import connect_to_any_address
from legacy_crawler.net.proxies import EnvironmentProxies, Proxy

CHUNK_BYTES = 256 * 1024
PROXY_TIMEOUT_SECONDS = 20
PROXY_FAULT_STATUSES = range(590, 600)


class Streams(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


@dataclass(frozen=True)
class Route:
    rules: AddressRules
    proxy: Proxy | None
    environment_proxies: EnvironmentProxies | None = None
    """Used if `proxy` is None."""
    trust_store: TrustStore = field(default_factory=TrustStore)
    """Verifies HTTPS proxies."""

    def get_proxy(self, scheme: str, host: str, port: int) -> Proxy | None:
        """`scheme` is `http`, `https`, or `ws` for any WebSocket."""
        if self.proxy or self.environment_proxies is None:
            return self.proxy
        return self.environment_proxies.get_proxy(scheme, host, port)

    async def connect(self, scheme: str, host: str, port: int) -> Streams:
        """For `http` through an HTTP proxy, this is the connection to the proxy itself."""
        proxy = self.get_proxy(scheme, host, port)
        if proxy is None:
            return await self._connect_directly(host, port)
        self.rules.check_proxied_host(host)
        if proxy.is_socks:
            return await _connect_through_socks(proxy, host, port)
        streams = await _connect_to_proxy(proxy, self.trust_store)
        try:
            if scheme != "http":
                await _open_tunnel(streams, proxy, f"{host}:{port}")
        except BaseException:
            streams.writer.close()
            raise
        return streams

    async def _connect_directly(self, host: str, port: int) -> Streams:
        addresses = await self.rules.resolve_allowed_addresses(host)
        try:
            return Streams(*await connect_to_any_address([*map(str, addresses)], port))
        except OSError as error:
            code = (
                LoadErrorCode.REFUSED
                if isinstance(error, ConnectionRefusedError)
                else LoadErrorCode.OTHER
            )
            raise LoadError(
                f"{host}:{port} cannot be reached: {_describe_os_error(error)}", code
            ) from None


def build_proxy_auth_error(proxy: Proxy) -> ProxyError:
    return ProxyError(
        f"The proxy {proxy} refused the credentials", LoadErrorCode.PROXY_AUTHENTICATION, status=407
    )


def _build_unreachable_error(proxy: Proxy, error: Exception) -> ProxyError:
    return ProxyError(
        f"The proxy {proxy} cannot be reached: {_describe_os_error(error)}",
        LoadErrorCode.PROXY_REFUSED,
    )


def _describe_os_error(error: Exception) -> str:
    if isinstance(error, ssl.SSLError | socket.gaierror):
        return str(error)
    error_number = getattr(error, "errno", None)
    return os.strerror(error_number).lower() if error_number else "no response"


async def _connect_to_proxy(proxy: Proxy, trust_store: TrustStore) -> Streams:
    host, port = proxy.parts.hostname or "", proxy.parts.port or 0
    try:
        async with asyncio.timeout(PROXY_TIMEOUT_SECONDS):
            reader, writer = await connect_to_any_address(await resolve_with_system(host), port)
            if proxy.parts.scheme == "https":
                await writer.start_tls(trust_store.tls_context, server_hostname=host)
            return Streams(reader, writer)
    except OSError as error:
        raise _build_unreachable_error(proxy, error) from None


async def _open_tunnel(streams: Streams, proxy: Proxy, target: str) -> None:
    request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n".encode()
    streams.writer.write(request + proxy.authorization_header + b"\r\n")
    try:
        async with asyncio.timeout(PROXY_TIMEOUT_SECONDS):
            head = await streams.reader.readuntil(b"\r\n\r\n")
    except (OSError, EOFError, asyncio.LimitOverrunError) as error:
        raise _build_unreachable_error(proxy, error) from None
    if not (status_match := re.match(rb"HTTP/\S+ +(\d{3})", head)):
        raise ProxyError(f"The proxy {proxy} sent an invalid response to CONNECT {target}")
    status = int(status_match[1])
    if status == 407:
        raise build_proxy_auth_error(proxy)
    if status != 200:
        error_class = ProxyError if status in PROXY_FAULT_STATUSES else LoadError
        message = f"The proxy {proxy} responded with {status} to CONNECT {target}"
        raise error_class(message, status=status)


async def _connect_through_socks(proxy: Proxy, host: str, port: int) -> Streams:
    user, password = proxy.credentials or (None, None)
    address = f"{proxy.parts.hostname}", proxy.parts.port or 0
    socks = SocksProxy(python_socks.ProxyType.SOCKS5, *address, user, password, rdns=True)
    try:
        connected = await socks.connect(host.strip("[]"), port, timeout=PROXY_TIMEOUT_SECONDS)
    except python_socks.ProxyError as error:
        if error.error_code is None:
            raise ProxyError(
                f"The proxy {proxy} failed: {error}", LoadErrorCode.PROXY_AUTHENTICATION
            ) from None
        raise LoadError(f"The proxy {proxy} cannot reach {host}:{port}: {error}") from None
    except (OSError, EOFError, python_socks.ProxyTimeoutError) as error:
        raise _build_unreachable_error(proxy, error) from None
    return Streams(*await asyncio.open_connection(sock=connected))
