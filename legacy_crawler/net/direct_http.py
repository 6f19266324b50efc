"""Requests to the user's own endpoints, which never go through the crawl's proxy."""

import ssl
import urllib.request
from collections.abc import Mapping
from http import HTTPStatus
from http.client import HTTPResponse
from typing import Any

import ada_url

from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.net.headers import build_basic_authorization


class _RedirectHandler(urllib.request.HTTPRedirectHandler):
    """Repeats the request with its body, which the base class drops on a redirect."""

    def redirect_request(
        self, req: urllib.request.Request, fp: Any, code: int, msg: str, headers: Any, newurl: str
    ) -> urllib.request.Request | None:
        if req.data is None:
            return super().redirect_request(req, fp, code, msg, headers, newurl)
        # A 303 forbids repeating the POST. Returning None raises `HTTPError` with that status.
        if code == HTTPStatus.SEE_OTHER or not newurl.startswith(("http://", "https://")):
            return None
        return urllib.request.Request(newurl, req.data, dict(req.headers))


def open_url(
    url: str,
    timeout_seconds: float,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    *,
    tls_context: ssl.SSLContext | None = None,
) -> HTTPResponse:
    """A blocking call. Credentials in `url` are sent as Basic authentication, to `url` only."""
    parsed = ada_url.URL(url)
    request = urllib.request.Request(
        strip_credentials(parsed.href), body, {"User-Agent": "legacy-crawler", **(headers or {})}
    )
    if authorization := build_basic_authorization(parsed):
        request.add_unredirected_header("Authorization", authorization)
    https_handler = urllib.request.HTTPSHandler(context=tls_context)
    opener = urllib.request.build_opener(_RedirectHandler, https_handler)
    response: HTTPResponse = opener.open(request, timeout=timeout_seconds)
    return response
