"""The private-address rule. Every socket here is on loopback; other ranges are only classified."""

import asyncio
from ipaddress import ip_address

import pytest

from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.net.addresses import AddressRules, classify_address
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.relay import Relay
from legacy_crawler.net.robots import has_nofollow_directive
from legacy_crawler.net.route import Route

ADDRESSES_BY_HOST = {
    "public.test": ["93.184.216.34"],
    "intranet.test": ["10.0.0.1"],
    "evil.test": ["127.0.0.1"],
}


async def resolve_host(host):
    if host not in ADDRESSES_BY_HOST:
        raise OSError
    return ADDRESSES_BY_HOST[host]


@pytest.mark.parametrize(
    ("expected", "addresses"),
    [
        ("loopback", "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1"),
        ("private-network", "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 64:ff9b::a00:1"),
        ("link-local", "169.254.1.1 fe80::1"),
        (None, "93.184.216.34 2606:2800:220:1::1"),
    ],
)
def test_address_is_classified_by_range(expected, addresses):
    assert {classify_address(ip_address(address)) for address in addresses.split()} == {expected}


@pytest.mark.parametrize(
    ("start", "allow_private", "expected_hosts"),
    [
        ("public.test", False, {"public.test"}),
        ("intranet.test", False, {"public.test", "intranet.test"}),
        ("localhost", False, {"public.test", "evil.test"}),
        ("public.test", True, set(ADDRESSES_BY_HOST)),
    ],
)
def test_start_url_allows_only_its_own_range(start, allow_private, expected_hosts):
    async def find_allowed_hosts():
        rules = AddressRules(allow_private=allow_private, resolver=resolve_host)
        await rules.allow_ranges_of_hosts([start])
        results = await asyncio.gather(
            *map(rules.resolve_allowed_addresses, ADDRESSES_BY_HOST), return_exceptions=True
        )
        return {
            name
            for name, result in zip(ADDRESSES_BY_HOST, results, strict=True)
            if not isinstance(result, LoadError)
        }

    assert asyncio.run(find_allowed_hosts()) == expected_hosts


def send_to_relay(request, *, allow_private):
    async def send_request():
        relay = Relay(Route(AddressRules(allow_private=allow_private, resolver=resolve_host), None))
        await relay.start()
        reader, writer = await asyncio.open_connection(
            "127.0.0.1", int(relay.url.rpartition(":")[2])
        )
        writer.write(f"{request} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n".encode())
        writer.write(Proxy(relay.url).authorization_header + b"\r\n")
        response = await reader.read(12)
        writer.close()
        relay.close()
        return response, relay

    return asyncio.run(send_request())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "evil.test", "[::ffff:127.0.0.1]"])
def test_relay_rejects_loopback_under_any_host_name(host, site):
    server = site({"/": "Secret"})
    for request in (f"GET http://{host}:{server.port}/", f"CONNECT {host}:{server.port}"):
        response, relay = send_to_relay(request, allow_private=False)
        assert response == b""
    assert server.requests == []
    if not host.startswith("["):
        assert "LEGACY_ALLOW_PRIVATE_HOSTS" in str(relay.get_error(f"http://{host}:{server.port}/"))


def test_relay_rejects_non_proxy_requests(site):
    server = site({"/": "Secret"})
    assert send_to_relay(f"GET {server.build_url()}", allow_private=True)[0] == b"HTTP/1.1 200"
    assert send_to_relay(f"GET /{server.build_url()}", allow_private=True)[0] == b""
    assert len(server.requests) == 1


def test_unknown_host_raises_qt_error_code():
    assert (
        send_to_relay("GET http://nowhere.test/", allow_private=True)[1]
        .get_error("http://nowhere.test/")
        .code
        == 3
    )


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("noindex, NoFollow", True),
        ("max-image-preview: none", False),
        ("otherbot: noindex, nofollow", False),
        ("otherbot: noindex, legacy-crawler: none", True),
        ("unavailable_after: 25 Jun 2030 15:00:00 PST, nofollow", True),
    ],
)
def test_x_robots_tag_nofollow_applies_by_user_agent(header, expected):
    assert has_nofollow_directive(header) is expected
