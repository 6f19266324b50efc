"""Which network addresses a crawl may connect to."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode

type Address = IPv4Address | IPv6Address
type Resolver = Callable[[str], Awaitable[list[str]]]

LOOPBACK, PRIVATE, LINK_LOCAL = "loopback", "private-network", "link-local"
NAT64 = ip_network("64:ff9b::/96")
DNS_CACHE_TTL_SECONDS = 60
MAX_CACHED_HOSTS = 10_000


async def resolve_with_system(host: str) -> list[str]:
    address_infos = await asyncio.get_running_loop().getaddrinfo(
        host, None, type=socket.SOCK_STREAM
    )
    return [str(address[0]) for *_, address in address_infos]


def classify_address(address: Address) -> str | None:
    """Return the restricted range that contains `address`, or None if it is public."""
    if isinstance(address, IPv6Address):
        if address in NAT64:
            return classify_address(IPv4Address(address.packed[-4:]))
        if embedded := address.ipv4_mapped or address.sixtofour:
            return classify_address(embedded)
    if address.is_loopback or address.is_unspecified:
        return LOOPBACK
    if address.is_link_local:
        return LINK_LOCAL
    return None if address.is_global and not address.is_multicast else PRIVATE


def _resolve_literal_host(host: str) -> list[Address] | None:
    with suppress(ValueError):
        return [ip_address(host.strip("[]"))]
    if f".{host}".rstrip(".").endswith(".localhost"):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    return None


class AddressRules:
    def __init__(
        self, *, allow_private: bool = False, resolver: Resolver = resolve_with_system
    ) -> None:
        self._allowed_ranges = {LOOPBACK, PRIVATE, LINK_LOCAL} if allow_private else set()
        self._resolver = resolver
        self._dns_cache: dict[str, tuple[float, list[Address]]] = {}

    async def allow_ranges_of_hosts(
        self, hosts: Iterable[str], *, resolve_names: bool = True
    ) -> None:
        """Allow each restricted range that contains one of `hosts`, the start URLs' hosts."""
        pending = (host for host in hosts if resolve_names or _resolve_literal_host(host))

        async def classify_pending_hosts() -> None:
            for host in pending:
                with suppress(LoadError):
                    self._allowed_ranges.update(
                        filter(None, map(classify_address, await self.resolve(host)))
                    )

        await asyncio.gather(*(classify_pending_hosts() for _ in range(16)))

    async def resolve_allowed_addresses(self, host: str) -> list[Address]:
        """Connecting to these addresses, and not to the host name, prevents DNS rebinding."""
        return self._filter_allowed_addresses(host, await self.resolve(host))

    def check_proxied_host(self, host: str) -> None:
        """A proxy resolves names itself, so only IP literals and localhost can be checked."""
        if addresses := _resolve_literal_host(host):
            self._filter_allowed_addresses(host, addresses)

    async def resolve(self, host: str) -> list[Address]:
        if addresses := _resolve_literal_host(host):
            return addresses
        expires_at, addresses = self._dns_cache.get(host, (0, []))
        if expires_at < time.monotonic():
            try:
                addresses = [ip_address(text) for text in dict.fromkeys(await self._resolver(host))]
            except OSError, UnicodeError:
                raise LoadError(f"The host {host} is unknown", LoadErrorCode.UNKNOWN_HOST) from None
            if len(self._dns_cache) >= MAX_CACHED_HOSTS:
                self._dns_cache.clear()
            self._dns_cache[host] = time.monotonic() + DNS_CACHE_TTL_SECONDS, addresses
        return addresses

    def _filter_allowed_addresses(self, host: str, addresses: list[Address]) -> list[Address]:
        if allowed := [
            address
            for address in addresses
            if classify_address(address) in {None, *self._allowed_ranges}
        ]:
            return allowed
        raise LoadError(
            f"{host} is a {classify_address(addresses[0])} address, which is refused unless "
            "a start URL is in that range or LEGACY_ALLOW_PRIVATE_HOSTS is set",
            is_permanent=True,
        )
