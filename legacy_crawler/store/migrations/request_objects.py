"""Reconstructs a completed request from its Request object, which a pipeline may have changed."""

import re
from contextlib import suppress
from typing import Any

import orjson

from legacy_crawler.model.outcome import Outcome
from legacy_crawler.model.request import Request, compute_request_id
from legacy_crawler.model.urls import REDACTED
from legacy_crawler.store.completed_requests import build_completed_row

REQUEST_ID = re.compile(r"[A-Za-z0-9]{15}")
PAGE_STATE_KEY = re.compile(r"#state-\w{16}$")

# Key of the Request object: attribute of `Request`, and its type.
_OPTIONAL_KEYS: dict[str, tuple[str, type]] = {
    "label": ("label", str),
    "method": ("method", str),
    "postData": ("post_data", str),
    "contentType": ("content_type", str),
    "isMainFrame": ("is_main_frame", bool),
    "queuePosition": ("queue_position", str),
    "interceptRequestData": ("intercept_request_data", object),
    "depth": ("depth", int),
}


def parse_completed_row(request_object: bytes) -> dict[str, Any] | None:
    """Return a row of `completed_requests`, or None if the request cannot be identified."""
    fields = None
    with suppress(orjson.JSONDecodeError):
        fields = orjson.loads(request_object)
    if not isinstance(fields, dict):
        return None
    request = _build_request(fields)
    if request.unique_key and REDACTED not in request.unique_key:
        request_id: str | None = compute_request_id(request.unique_key)
    else:
        request_id = _get_request_id(fields, "id")
    if request_id is None:
        return None
    status = _get_field(fields, "responseStatus", int)
    outcome = Outcome(
        failed=bool(fields.get("errorInfo")),
        response_status=status if status in range(1000) else None,
        loaded_url=_get_field(fields, "loadedUrl", str),
        error_info=_get_field(fields, "errorInfo", str),
    )
    row = build_completed_row(request, outcome) | {"id": request_id}
    return row if row["request"] and _is_reproducible(request) else row | {"request": None}


def _build_request(fields: dict[str, Any]) -> Request:
    request = Request(
        url=_get_field(fields, "url", str) or "",
        unique_key=_get_field(fields, "uniqueKey", str) or "",
        type=_get_field(fields, "type", str) or "",
        requested_at=_get_field(fields, "requestedAt", str) or "",
        referrer_id=_get_request_id(fields, "referrerId"),
    )
    for key, (attribute_name, expected_type) in _OPTIONAL_KEYS.items():
        if key in fields and isinstance(fields[key], expected_type):
            setattr(request, attribute_name, fields[key])
    return request


def _is_reproducible(request: Request) -> bool:
    """A record lacks the passwords of its request, and the click path of a page state."""
    texts = (request.url, request.unique_key, request.post_data or "")
    is_complete = all((request.url, request.unique_key, request.type, request.requested_at))
    is_redacted = any(REDACTED in text for text in texts)
    return is_complete and not is_redacted and not PAGE_STATE_KEY.search(request.unique_key)


def _get_field[T](fields: dict[str, Any], key: str, expected_type: type[T]) -> T | None:
    value = fields.get(key)
    return value if type(value) is expected_type else None


def _get_request_id(fields: dict[str, Any], key: str) -> str | None:
    value = _get_field(fields, key, str)
    return value if value and REQUEST_ID.fullmatch(value) else None
