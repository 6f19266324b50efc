"""Converts between Scrapy's requests and responses and the crawler's own."""

import base64
import hashlib
import secrets
from typing import Any
from urllib.parse import quote, urldefrag

import orjson
import scrapy
from scrapy.http import Headers, Response, TextResponse
from scrapy.responsetypes import responsetypes

from legacy_crawler.model.proxies import normalize_proxy_url
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Header
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.net.header_encoding import decode_header, encode_header_value
from legacy_crawler.net.messages import WIRE_HEADERS, HttpResponse
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.page_request import DOWNLOAD_SLOT, META_KEY, ScrapyPage
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.visit.options import VisitOptions

# The crawler or Scrapy's downloader sets these for each download.
TRANSIENT_META_KEYS = frozenset(
    {META_KEY, "verbatim_url", "depth", "download_slot", "download_latency", "_download_slot_stamp"}
)


def build_scrapy_request(page: ScrapyPage, spider: LegacySpider) -> scrapy.Request:
    request = page.visit.request
    options = request.scrapy_options or {}
    meta = {META_KEY: page, "verbatim_url": True, "download_slot": DOWNLOAD_SLOT}
    return scrapy.Request(
        strip_credentials(request.url),  # Scrapy logs this URL.
        callback=getattr(spider, options.get("callback", "parse")),
        errback=spider.handle_page_failure,
        method=request.method,
        body=request.post_data,
        headers=options.get("headers"),
        cookies=options.get("cookies"),
        meta={**options.get("meta", {}), **meta, "depth": request.depth},
        cb_kwargs=options.get("cb_kwargs"),
        flags=options.get("flags"),
        dont_filter=True,
    )


def build_enqueue_arguments(request: scrapy.Request) -> dict[str, Any]:
    """Return the argument for `enqueuePage`. Raises `ValueError` if it cannot express `request`."""
    if request.method not in ("GET", "POST"):
        raise ValueError(f"its method is {request.method}, and a page is a GET or a POST")
    return {
        "url": request.url,
        "method": request.method,
        "postData": request.body.decode(),
        "contentType": _decode_headers(request.headers).get("content-type"),
        "uniqueKey": request.meta.get("uniqueKey") or _build_unique_key(request),
        "label": request.meta.get("label"),
        "queuePosition": "FIRST" if request.priority > 0 else "LAST",
    }


def build_scrapy_options(request: scrapy.Request, spider: LegacySpider) -> dict[str, Any] | None:
    """Return the rest of `request` as JSON. Raises `ValueError` if it is not serializable."""
    fields = request.to_dict(spider=spider)
    options = {
        "callback": fields["callback"],
        "errback": None if request.errback == spider.handle_page_failure else fields["errback"],
        "headers": _decode_headers(request.headers),
        "meta": {key: v for key, v in request.meta.items() if key not in TRANSIENT_META_KEYS},
        **{name: fields[name] for name in ("cookies", "cb_kwargs", "flags")},
    }
    try:
        # Objects that JSON would silently turn into other types are refused too.
        strict = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME
        text = orjson.dumps({name: v for name, v in options.items() if v}, option=strict)
    except TypeError as error:
        raise ValueError(f"its meta, cb_kwargs and cookies must be JSON ({error})") from None
    return orjson.loads(text) or None


def apply_replacement(request: Request, replacement: scrapy.Request, spider: LegacySpider) -> None:
    """Make `request` match the one that a downloader middleware returned in its place."""
    arguments = build_enqueue_arguments(replacement)
    errback = {key: v for key, v in (request.scrapy_options or {}).items() if key == "errback"}
    request.scrapy_options = errback | (build_scrapy_options(replacement, spider) or {})
    if replacement.url != strip_credentials(request.url):
        request.url = replacement.url
    request.method = replacement.method
    request.post_data = arguments["postData"] if replacement.method == "POST" else None


def build_visit_options(request: scrapy.Request, *, includes_html: bool = False) -> VisitOptions:
    """Raises `ValueError` if `meta["proxy"]` is invalid."""
    headers = _decode_headers(request.headers)
    if request.cookies:
        cookies = request.cookies
        pairs = (
            cookies.items()
            if isinstance(cookies, dict)
            else [(cookie["name"], cookie["value"]) for cookie in cookies]
        )
        parts = [headers.get("cookie"), *("{}={}".format(*pair) for pair in pairs)]
        headers["cookie"] = "; ".join(filter(None, parts))
    return VisitOptions(
        headers={
            name: value
            for name, value in headers.items()
            if Header.model_construct(key=name, value=value).is_valid
        },
        proxy=_build_proxy(request.meta.get("proxy"), headers.get("proxy-authorization", "")),
        ignores_environment_proxies="proxy" in request.meta,
        includes_html=includes_html,
    )


def build_scrapy_response(response: HttpResponse, url: str, request: scrapy.Request) -> Response:
    headers = Headers()
    for name, value in response.headers:
        if name.lower() not in (*WIRE_HEADERS, "content-length"):
            headers.appendlist(name, encode_header_value(value))
    response_class = responsetypes.from_args(headers=headers, url=url, body=response.body)
    return response_class(
        url, status=response.status, headers=headers, body=response.body, request=request
    )


def build_http_response(response: Response, url: str) -> HttpResponse:
    headers = [
        decode_header(name, value) for name, values in response.headers.items() for value in values
    ]
    converted = HttpResponse(url, response.status, headers, response.body)
    if isinstance(response, TextResponse):  # Its encoding need not be in its headers.
        return converted.replace_text(response.text, converted.declared_media_type or "text/html")
    return converted


def _build_unique_key(request: scrapy.Request) -> str | None:
    """Return None for the URL's own key. As in Scrapy, POSTs with different bodies all load."""
    url = strip_credentials(urldefrag(request.url).url)
    if request.dont_filter:
        return f"{url}#{secrets.token_hex(8)}"
    return (
        f"{url}#{hashlib.sha256(request.body).hexdigest()[:16]}"
        if request.method == "POST"
        else None
    )


def _decode_headers(headers: Headers) -> dict[str, str]:
    return {
        name.decode().lower(): (b"; " if name == b"Cookie" else b", ").join(values).decode()
        for name, values in headers.items()
        if values
    }


def _build_proxy(url: str | None, authorization: str) -> Proxy | None:
    if not url:
        return None
    try:
        url = normalize_proxy_url(url)
    except ValueError as error:
        raise ValueError(f'meta["proxy"] {error}') from None
    if "@" not in url and authorization.startswith("Basic "):
        credentials = quote(base64.b64decode(authorization.removeprefix("Basic ")), safe=":")
        url = url.replace("://", f"://{credentials}@", 1)
    return Proxy(url)
