"""Who may use a relay, and what it forwards."""

import asyncio
import os
import socket
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from legacy_crawler.net import response_timer, socket_owner
from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.relay import Relay, RelayListener
from legacy_crawler.net.route import Route
from tests.support.proxies import HttpProxy

requires_sock_diag = pytest.mark.skipif(
    not socket_owner.is_lookup_supported(), reason="the system has no sock_diag"
)


def create_relay(proxy=None, listener=None):
    return closing(Relay(Route(AddressRules(allow_private=True), proxy), listener))


async def send_request(proxy_url, request_line, authorization):
    """Return the response's status code, or "" if there is no response."""
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(proxy_url).port)
    with closing(writer):
        writer.write(f"{request_line} HTTP/1.1\r\nHost: x\r\n".encode() + authorization + b"\r\n")
        return (await reader.readline())[9:12].decode()


@pytest.mark.parametrize("credentials", ["", "relay:wrong@", "relay:@"])
def test_client_without_credentials_does_not_reach_upstream_proxy(credentials, site):
    server = site({"/": "Page"})
    authorization = Proxy(f"http://{credentials}relay:1").authorization_header

    async def request_each_port():
        with create_relay(Proxy(proxy.build_url("user:secret"))) as relay:
            rules = await relay.start_for_browser()
            await relay.start()
            return {
                await send_request(url, line, authorization)
                for url in (relay.url, *(rule.partition("=")[2] for rule in rules.split(";")))
                for line in (f"GET {server.build_url()}", f"CONNECT 127.0.0.1:{server.port}")
            }

    with HttpProxy(password="secret") as proxy:
        assert asyncio.run(request_each_port()) == {"407"}
    assert (proxy.targets, server.requests) == ([], [])


def test_relay_credentials_are_accepted_only_by_their_relay_and_are_not_forwarded(site):
    server = site({"/": "Page"})

    async def request_both_relays():
        with create_relay() as relay, create_relay() as other_relay:
            await relay.start()
            await other_relay.start()
            authorization = Proxy(relay.url).authorization_header
            return [
                await send_request(url, f"GET {server.build_url()}", authorization)
                for url in (relay.url, other_relay.url)
            ]

    assert asyncio.run(request_both_relays()) == ["200", "407"]
    assert [request.headers["Proxy-Authorization"] for request in server.requests] == [None]


@requires_sock_diag
@pytest.mark.parametrize(("uid_offset", "expected_status"), [(0, "200"), (1, "407")])
def test_client_without_credentials_is_served_only_if_it_has_relay_uid(
    uid_offset, expected_status, site, monkeypatch
):
    server, relay_uid = site({"/": "Page"}), os.geteuid() + uid_offset
    monkeypatch.setattr(socket_owner, "os", SimpleNamespace(geteuid=lambda: relay_uid))

    async def request_page():
        with create_relay(listener=RelayListener(trusts_own_user=True)) as relay:
            await relay.start()
            status = await send_request(relay.url, f"GET {server.build_url()}", b"")
            assert not relay.credentials.has_refused_browser
            return status

    assert asyncio.run(request_page()) == expected_status


@requires_sock_diag
def test_closed_or_unknown_peer_is_not_attributed_to_root(monkeypatch):
    monkeypatch.setattr(socket_owner, "os", SimpleNamespace(geteuid=lambda: 0))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
        connection, peer_address = server.accept()
        with connection:
            assert not socket_owner.is_peer_own_user(address, peer_address)
            assert not socket_owner.is_peer_own_user(("127.0.0.1", 0), address)


def test_response_time_is_longest_wait_for_its_endpoint(monkeypatch):
    endpoint, clock = ("example.com", 443), SimpleNamespace()
    monkeypatch.setattr(response_timer, "time", SimpleNamespace(monotonic=lambda: clock.now))
    timer = response_timer.ResponseTimer(endpoint)
    for clock.now, record, used_endpoint in (
        (0, timer.record_receive, endpoint),
        (10, timer.record_send, endpoint),
        (11, timer.record_receive, endpoint),
        (20, timer.record_send, endpoint),
        (21, timer.record_receive, ("other.example", 443)),
        (23, timer.record_receive, endpoint),
        (24, timer.record_receive, endpoint),
    ):
        record(used_endpoint)
    assert timer.response_seconds == 3
