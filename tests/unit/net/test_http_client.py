"""The HTTP client against servers and proxies that send exact bytes."""

import asyncio
import gzip
import socket
from compression import zstd

import pytest

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import (
    DownloadTimeoutError,
    LoadError,
    LoadErrorCode,
    ProxyError,
)
from legacy_crawler.net import curl_transport
from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.cookie_jar import CookieJar
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.route import Route
from tests.support.loopback import find_free_port
from tests.unit.net.servers import (
    TIMEOUT_SECONDS,
    RawServer,
    build_response,
    build_route,
    open_client,
    send_request,
)

ACCEPTED_RESPONSES = {
    "repeated length": build_response(b"Content-Length: 4"),
    "length list": b"HTTP/1.1 200 OK\r\nContent-Length: 4, 4\r\n\r\npage",
    "short length": build_response() + b" and more",
    "no length": b"HTTP/1.0 200 OK\r\n\r\npage",
    "length and chunks": b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npage\r\n0\r\n\r\n",
    "bare line feeds": b"HTTP/1.1 200\nContent-Length: 4\n\npage",
    "Cookie2": build_response(b"Cookie2: $Version=1", b"Set-Cookie2: a=b"),
    "space in name": build_response(b"X Powered By : PHP"),
    "control character": build_response(b"X-Id: a\x01b"),
    "long header": build_response(b"Link: " + b"x" * 90_000),
    "blank line": b"\r\n" + build_response(),
    "blank line and chunks": b"\n\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npage\r\n0\r\n\r\n",
    "blank line and no length": b"\r\nHTTP/1.0 200 OK\r\n\r\npage",
    "unknown coding": build_response(b"Content-Encoding: UTF-8"),
    "gzip": build_response(b"Content-Encoding: gzip", body=gzip.compress(b"page")),
}
REJECTED_RESPONSES = {
    "empty": b"",
    "not HTTP": b"SSH-2.0\r\n",
    "truncated head": b"HTTP/1.1 200 OK\r\nContent-Ty",
    "only a blank line": b"\r\n",
    "blank line and truncated body": b"\r\n" + build_response()[:-1],
    "truncated redirect head": b"HTTP/1.1 302 Found\r\nLocation: /a\r\n",
    "truncated body": build_response()[:-1],
    "truncated chunks": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npage\r\n",
    "conflicting lengths": build_response(b"Content-Length: 3"),
    "truncated zstd": build_response(b"Content-Encoding: zstd", body=zstd.compress(b"page")[:-2]),
}


@pytest.mark.parametrize("name", ACCEPTED_RESPONSES)
def test_response_that_browsers_accept_returns_its_body(name):
    with RawServer(ACCEPTED_RESPONSES[name]) as server:
        response = send_request(server.url)

    assert (response.status, response.body) == (200, b"page")


@pytest.mark.parametrize("name", REJECTED_RESPONSES)
def test_incomplete_or_ambiguous_response_raises_retryable_error(name):
    with RawServer(REJECTED_RESPONSES[name]) as server, pytest.raises(LoadError) as raised:
        send_request(server.url)

    assert (raised.value.code, raised.value.is_permanent) == (LoadErrorCode.CLOSED, False)


@pytest.mark.parametrize(
    ("raw_response", "expected_cause"),
    [
        (build_response(b"Link: " + b"x" * 120_000), "A header is over the limit of 100 KB"),
        (build_response(*[b"Link: " + b"x" * 90_000] * 4), "Too large response headers"),
        (build_response(b"Transfer-Encoding: binary"), r"Transfer-Encoding \(binary\)"),
        (build_response(b"X-Id: a\rb"), "Carriage return"),
        (b"HTTP/1.2 200 OK\r\n\r\n", "HTTP/1 subversion"),
        (b"SSH-2.0\r\n", "not valid HTTP"),
    ],
    ids=["long header", "long head", "transfer coding", "carriage return", "version", "not HTTP"],
)
def test_unsupported_response_raises_error_that_names_the_cause(raw_response, expected_cause):
    with RawServer(raw_response) as server, pytest.raises(LoadError, match=expected_cause):
        send_request(server.url)


@pytest.mark.parametrize("prefix", [b"", b"\r\n"])
@pytest.mark.parametrize("keeps_open", [False, True])
def test_redirect_with_truncated_body_returns_its_location(monkeypatch, prefix, keeps_open):
    monkeypatch.setattr(curl_transport, "REDIRECT_BODY_TIMEOUT_SECONDS", 0.05)
    raw_response = prefix + build_response(b"Location: /next", status=302)[:-1]
    with RawServer(raw_response, keeps_open=keeps_open) as server:
        assert send_request(server.url).location == f"{server.url}next"


def test_response_after_a_blank_line_ends_before_its_connection():
    with RawServer(b"\r\n" + build_response(b"X-Id: 1"), keeps_open=True) as server:
        response = send_request(server.url)

    assert (response.get_header("x-id"), response.body) == ("1", b"page")


def test_headers_are_unfolded_and_exclude_interim_responses_and_trailers():
    raw_response = (
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
        b"HTTP/1.1 200 OK\r\nX-City: Malm\xf6\r\nx-folded: a\r\n b\r\nTransfer-Encoding: chunked\r\n"
        b"\r\n0\r\nX-Trailer: 1\r\n\r\n"
    )
    with RawServer(raw_response) as server:
        headers = send_request(server.url).headers

    assert headers == [("X-City", "Malmö"), ("x-folded", "a b"), ("Transfer-Encoding", "chunked")]


def test_cookie_with_raw_bytes_is_sent_back_unchanged():
    pair = b"city=Malm\xf6 \xc3\xa9\xef\x9e\x80\xa0"
    jar = CookieJar()
    with RawServer(build_response(b"Set-Cookie: " + pair)) as server:
        jar.store_cookies(server.url, send_request(server.url).get_header_values("set-cookie"))
        send_request(HttpRequest(server.url, {"cookie": jar.build_cookie_header(server.url)}))

    assert b"\r\nCookie: %s\r\n" % pair in server.requests[1]


def test_redirect_with_raw_location_and_invalid_body_returns_encoded_location():
    headers = b"Location: /caf\xe9?q=\xc3\xa9", b"Content-Encoding: gzip"
    with RawServer(build_response(*headers, status=302)) as server:
        assert send_request(server.url).location == f"{server.url}caf%E9?q=%C3%A9"


@pytest.mark.parametrize(
    ("method", "body", "expected_framing"),
    [
        ("GET", b"", []),
        ("HEAD", b"", []),
        ("DELETE", b"", []),
        ("POST", b"", [b"Content-Length: 0"]),
        ("PUT", b"\0\xff" * 2**20, [b"Content-Length: 2097152"]),
    ],
    ids=["GET", "HEAD", "DELETE", "POST", "PUT"],
)
def test_request_has_only_the_given_and_required_headers(method, body, expected_framing):
    headers = {"accept": "a/b", "x-empty": "", "content-length": "7"}
    with RawServer(build_response()) as server:
        url = server.url.replace("//", "//user:p%40ss@") + "a|b/[c]%zz?#fragment"
        send_request(HttpRequest(url, headers, method, body))

    head, _, received_body = server.requests[0].partition(b"\r\n\r\n")
    request_line, *header_lines = head.split(b"\r\n")
    assert request_line == b"%s /a|b/[c]%%zz? HTTP/1.1" % method.encode()
    assert received_body == body
    assert set(header_lines) == {
        b"Host: 127.0.0.1:%d" % server.port,
        b"Connection: Keep-Alive",
        b"Accept: a/b",
        b"Accept-Encoding: gzip, deflate, br, zstd",
        b"Authorization: Basic dXNlcjpwQHNz",
        b"X-Empty: ",
        *expected_framing,
    }


@pytest.mark.parametrize(
    ("headers", "method"), [({"x": "a\r\nY: b"}, "GET"), ({"x y": "a"}, "GET"), ({}, "GET /x")]
)
def test_invalid_request_head_raises_permanent_error(headers, method):
    with RawServer(build_response()) as server, pytest.raises(LoadError) as raised:
        send_request(HttpRequest(server.url, headers, method))

    assert raised.value.is_permanent
    assert server.requests == []


@pytest.mark.parametrize(
    "raw_response",
    [
        build_response(body=bytes(2000)),
        b"HTTP/1.0 200 OK\r\n\r\n" + bytes(2000),
        build_response(b"Content-Encoding: gzip", body=gzip.compress(bytes(2000))),
    ],
    ids=["declared", "undeclared", "compressed"],
)
def test_body_over_the_size_limit_raises_permanent_error(monkeypatch, raw_response):
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 1000)
    with RawServer(raw_response) as server, pytest.raises(LoadError, match="over the limit"):
        send_request(server.url)


def test_address_rules_apply_although_no_proxy_matches_the_host(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with RawServer(build_response()) as server, pytest.raises(LoadError, match="loopback address"):
        send_request(server.url, Route(AddressRules(), None))

    assert server.requests == []


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_refused_connection_raises_error_with_code_refused(scheme):
    with pytest.raises(LoadError) as raised:
        send_request(f"{scheme}://localhost:{find_free_port()}/")

    assert raised.value.code == LoadErrorCode.REFUSED


@pytest.mark.parametrize(
    ("status", "expected_class"),
    [(403, LoadError), (407, ProxyError), (503, LoadError), (590, ProxyError), (599, ProxyError)],
)
def test_proxy_status_for_connect_is_carried_by_the_error(status, expected_class):
    with RawServer(build_response(status=status)) as proxy, pytest.raises(LoadError) as raised:
        send_request("https://site.test/", build_route(Proxy(proxy.url)))

    assert (type(raised.value), raised.value.status) == (expected_class, status)


def test_unresponsive_server_raises_timeout_error_and_client_stays_usable():
    async def send_requests(unresponsive_url, url):
        async with open_client() as (client, relay):
            with pytest.raises(DownloadTimeoutError):
                await client.send(HttpRequest(unresponsive_url, {}), relay, 0.05)
            return await client.send(HttpRequest(url, {}), relay, TIMEOUT_SECONDS), relay

    with socket.create_server(("127.0.0.1", 0)) as listener, RawServer(build_response()) as server:
        unresponsive_url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        response, relay = asyncio.run(send_requests(unresponsive_url, server.url))

    assert response.body == b"page"
    assert relay.received_bytes == len(server.response)


def test_unresponsive_ipv6_address_does_not_block_the_ipv4_address():
    async def resolve_host(_):
        return ["::1", "127.0.0.1"]

    route = Route(AddressRules(allow_private=True, resolver=resolve_host), None)
    with RawServer(build_response()) as server, socket.socket(socket.AF_INET6) as listener:
        try:
            listener.bind(("::1", server.port))
        except OSError:
            pytest.skip("The loopback interface has no IPv6 address")
        listener.listen(0)
        # This fills the backlog, so the next connection gets no reply.
        with socket.create_connection(("::1", server.port)):
            assert send_request(f"http://site.test:{server.port}/", route).body == b"page"
