"""Authentication, limits on request bodies, and security headers."""

import gzip
import json
import re
import zlib

import brotli
import pytest
from apify_client import ApifyClient
from apify_client.errors import ApifyApiError

from legacy_crawler.server.bodies import MAX_BODY_BYTES
from legacy_crawler.server.routes import ROUTES
from tests.support.stored_runs import build_page_record

COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda body: brotli.compress(body, quality=1),
}


def test_routes_require_token_and_cookie_authorizes_only_static_files(server):
    cookie = server.get("/").headers["Set-Cookie"].partition(";")[0]
    assert server.token not in cookie
    for route in ROUTES:
        method, path = min(route.methods), re.sub("{.*?}", "1", route.path)
        response = server.request(method, path, authenticated=False, Cookie=cookie)
        assert response.status_and_error_type == (401, "token-not-provided"), path
    for path in ("/", "/static/main.js"):
        assert server.request("GET", path, authenticated=False).status == 401
        assert server.request("GET", path, authenticated=False, Cookie=cookie).status == 200


def test_query_token_is_accepted_and_invalid_token_returns_401(server):
    assert (
        server.request("GET", f"/v2/actor-runs?token={server.token}", authenticated=False).status
        == 200
    )
    assert server.request("GET", "/v2/actor-runs?token=%C3%A9", authenticated=False).status == 401
    with pytest.raises(ApifyApiError) as raised:
        ApifyClient("wrong", api_url=server.origin).runs().list()
    assert (raised.value.status_code, raised.value.type) == (401, "user-or-token-not-found")


def test_responses_forbid_cross_origin_access_and_sandbox_data(server):
    run_id = server.create_stored_run([build_page_record({"title": "<script>alert(1)</script>"})])
    path = f"/v2/datasets/{run_id}/items?format=html"
    table = server.request("GET", path, Origin="http://other.test")
    assert b"<script>" not in table.body
    assert "sandbox" in table.headers["Content-Security-Policy"]
    assert table.headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in table.headers
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert "script-src 'self';" in policy


def test_unknown_route_or_method_returns_error_envelope(server):
    assert server.get("/v2/schedules").status_and_error_type == (404, "page-not-found")
    assert server.request("PUT", "/v2/actor-runs").status_and_error_type == (
        405,
        "method-not-allowed",
    )


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_compressed_body_is_limited_by_decompressed_size(server, encoding):
    def post_body(body):
        return server.request("POST", "/console/parse", body, Content_Encoding=encoding)

    compress = COMPRESSORS[encoding]
    fields = {"customData": "x" * 1_000_000}
    assert post_body(compress(json.dumps(fields).encode())).data == fields
    assert post_body(compress(b" " * (MAX_BODY_BYTES + 1))).status_and_error_type == (
        413,
        "request-too-large",
    )
    assert post_body(compress(b'{"a": 1}')[:-3]).status_and_error_type == (400, "invalid-request")


def test_invalid_body_returns_error_with_cause(server):
    assert server.post("/v2/actor-tasks", b" " * (MAX_BODY_BYTES + 1)).status == 413
    assert "line 2" in server.post("/v2/actor-tasks", b"{\n]").json["error"]["message"]
    assert server.post("/v2/actor-tasks", b"\xff").status_and_error_type == (400, "invalid-request")
    assert server.post("/v2/actor-tasks", {"input": 3}).status_and_error_type == (
        400,
        "invalid-request",
    )
    response = server.request("POST", "/v2/actor-tasks", b"{}", Content_Encoding="lzma")
    assert response.status_and_error_type == (415, "unsupported-content-encoding")


def test_port_in_use_exits_without_traceback(server, scrapy):
    result = scrapy("serve", "--port", server.origin.rpartition(":")[2])
    assert result.status == 1
    assert "cannot listen on 127.0.0.1" in result.log
    assert "Traceback" not in result.log
