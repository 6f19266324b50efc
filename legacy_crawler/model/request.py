"""The Request object, from the queue to its record."""

import base64
import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

import ada_url
import orjson

from legacy_crawler.model.passwords import (
    Delimiters,
    UrlPasswords,
    find_parameter_names,
    redact_body,
)
from legacy_crawler.model.urls import REDACTED, redact_credentials

FORM_CONTENT_TYPE = "application/x-www-form-urlencoded"


def compute_request_id(unique_key: str) -> str:
    digest = base64.b64encode(hashlib.sha256(unique_key.encode()).digest())
    return digest.translate(None, b"+/=")[:15].decode()


def format_timestamp(unix_time: float | None = None) -> str:
    """Format a Unix time, by default the current one, as JavaScript's `toISOString` does."""
    instant = datetime.now(UTC) if unix_time is None else datetime.fromtimestamp(unix_time, UTC)
    return instant.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@lru_cache(maxsize=1000)
def _parse_host(url: str) -> str:
    return ada_url.URL(url).host if ada_url.check_url(url) else ""


class RequestKind(StrEnum):
    """How a request is processed. The values are stored."""

    PAGE = "PAGE"
    SITEMAP = "SITEMAP"
    FILE = "FILE"
    LINK_CHECK = "LINK_CHECK"


@dataclass(slots=True)
class Request:
    """An entry of the request queue. A new field needs a key in `store/serialization.py`."""

    url: str
    unique_key: str
    type: str
    requested_at: str
    label: str | None = None
    method: str = "GET"
    post_data: str | None = None
    content_type: str | None = None
    is_main_frame: bool = True
    queue_position: str = "LAST"
    intercept_request_data: Any = None
    depth: int = 0
    referrer_id: str | None = None
    error_info: str | None = None
    """Set if interceptRequest threw on this start URL."""
    passwords: list[Delimiters] = field(default_factory=list)
    """The password fields in `post_data` or in the query of `url`."""
    affinity: dict[str, Any] | None = None
    """The identity that found the form or page state, which must also visit it."""
    click_path: list[int] = field(default_factory=list)
    """For a page state: the index of the element to click on each level."""
    next_click_index: int = 0
    """If set, the page is recorded, and its clicks from this index (from 1) remain."""
    first_label: str | None = None
    """The label of the page on which `click_path` begins."""
    click_samples: dict[str, str] | None = None
    """Set once link discovery has clicked in this chain: the navigation type by element shape."""
    retry_count: int = 0
    retry_times: list[float] = field(default_factory=list)
    """The store's time at which each counted retry was committed."""
    proxy_retry_count: int = 0
    """Retries caused by a failed proxy, which do not count towards `retry_count`."""
    failed_proxy_key: int | None = None
    """The `pool_key` of the proxy of the last failed try, which the retry avoids."""
    render_retry_count: int = 0
    incomplete_resources: list[tuple[str, str]] = field(default_factory=list)
    """The URL and type of each resource that forced a rendering to be repeated."""
    is_isolated: bool = False
    """Set after a browser crash. The page is then visited alone, to test if it is the cause."""
    needs_browser: bool = False
    """Set when automatic rendering must compare the page, or repeat it in the browser."""
    scrapy_options: dict[str, Any] | None = None
    """The JSON options of a `scrapy.Request` that user code yielded. Links do not inherit it."""
    kind: RequestKind = RequestKind.PAGE

    @property
    def id(self) -> str:
        return compute_request_id(self.unique_key)

    @property
    def host(self) -> str:
        return _parse_host("/".join(self.url.split("/", 3)[:3]))

    @property
    def url_passwords(self) -> UrlPasswords:
        names = find_parameter_names(self.url, self.type, self.passwords)
        return UrlPasswords.parse_url(self.url, names)

    def redact_url(self, url: str) -> str:
        """Return `url`, this request's or one that it led to, as it may be stored or shown."""
        return self.url_passwords.redact_text(redact_credentials(url))

    def get_redacted_post_data(self) -> str | None:
        return self.post_data and redact_body(self.post_data, self.passwords)


@dataclass(slots=True)
class Page:
    """The result of one visit to a request."""

    request: Request
    proxy: str | None = None
    loaded_url: str | None = None
    loading_started_at: str | None = None
    loading_finished_at: str | None = None
    response_status: int | None = None
    response_headers: dict[str, str] | None = None
    load_error_code: int | None = None
    page_function_started_at: str | None = None
    page_function_finished_at: str | None = None
    page_function_result: Any = None
    downloaded_bytes: int = 0
    errors: list[str] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)
    """Fields that only some tasks have: `resources` and `hints`."""

    @property
    def error_info(self) -> str | None:
        text = "\n".join(filter(None, (self.request.error_info, *self.errors)))
        return self.request.url_passwords.redact_text(text) if text else None

    def build_request_object(self) -> dict[str, Any]:
        """Return the Request object that the task's functions receive."""
        request = self.request
        request_object = {
            "id": request.id,
            "url": request.url,
            "loadedUrl": self.loaded_url,
            "requestedAt": request.requested_at,
            "loadingStartedAt": self.loading_started_at,
            "loadingFinishedAt": self.loading_finished_at,
            "responseStatus": self.response_status,
            "responseHeaders": self.response_headers,
            "loadErrorCode": self.load_error_code,
            "pageFunctionStartedAt": self.page_function_started_at,
            "pageFunctionFinishedAt": self.page_function_finished_at,
            "uniqueKey": request.unique_key,
            "type": request.type,
            "isMainFrame": request.is_main_frame,
            "postData": request.post_data,
            "contentType": request.content_type,
            "method": request.method,
            "willLoad": True,
            "label": request.label,
            "referrerId": request.referrer_id,
            "depth": request.depth,
            "pageFunctionResult": self.page_function_result,
            "interceptRequestData": request.intercept_request_data,
            "downloadedBytes": self.downloaded_bytes,
            "queuePosition": request.queue_position,
            "proxy": self.proxy,
        }
        if error_info := self.error_info:
            request_object["errorInfo"] = error_info
        return request_object

    def build_record(self) -> dict[str, Any]:
        """Return the Request object for the record: without cookie values and passwords."""
        record = self.build_request_object() | self.extras
        record["retryCount"] = self.request.retry_count
        record["postData"] = self.request.get_redacted_post_data()
        if record["postData"] != (body := self.request.post_data):
            record["uniqueKey"] = record["uniqueKey"].replace(body, record["postData"])
        for name in ("url", "loadedUrl"):
            record[name] = record[name] and self.request.redact_url(record[name])
        if self.response_headers:
            record["responseHeaders"] = {
                name: REDACTED if name.lower() == "set-cookie" else value
                for name, value in self.response_headers.items()
            }
        if (passwords := self.request.url_passwords).names:
            record["uniqueKey"] = passwords.redact_text(record["uniqueKey"])
            names = ("responseHeaders", *self.extras)
            fields_json = orjson.dumps({name: record[name] for name in names}).decode()
            record |= orjson.loads(passwords.redact_text(fields_json))
        return record
