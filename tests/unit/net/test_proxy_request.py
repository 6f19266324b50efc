import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.proxy_request import parse_proxy_request


def parse_request_line(line, headers=""):
    return parse_proxy_request(f"{line} HTTP/1.1\r\nHost: a\r\n{headers}\r\n".encode())


@pytest.mark.parametrize(
    ("line", "expected_endpoint"),
    [
        ("GET http://a/b?c", ("a", 80)),
        ("GET http://[::1]:81/", ("[::1]", 81)),
        ("CONNECT a:443", ("a", 443)),
        ("GET /http://a/", None),
        ("GET https://a/", None),
        ("GET http://a:99999/", None),
    ],
)
def test_only_proxy_requests_have_an_endpoint(line, expected_endpoint):
    request = parse_request_line(line)
    assert (request and request.endpoint) == expected_endpoint


def test_head_is_serialized_for_the_site_or_for_an_http_proxy():
    request = parse_request_line(
        "PUT http://a/b?", "Proxy-Connection: close\r\nContent-Length: 2\r\n"
    )
    assert request.body_length == 2
    assert request.serialize_head(None) == (
        b"PUT /b? HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 2\r\n\r\n"
    )
    head = request.serialize_head(Proxy("http://u:p@proxy:1"))
    assert head.startswith(b"PUT http://a/b? HTTP/1.1\r\n")
    assert head.endswith(b"Proxy-Authorization: Basic dTpw\r\n\r\n")


@seed(1)
@given(st.sampled_from([b"GET http://", b"CONNECT ", b""]), st.binary(max_size=30))
def test_arbitrary_target_is_rejected_or_serialized_as_one_request(prefix, target):
    request = parse_proxy_request(prefix + target + b" HTTP/1.1\r\nHost: a\r\n\r\n")
    assert request is None or request.serialize_head(None).count(b"\r\n\r\n") == 1
