"""The stored form of a request: a JSON object whose keys are part of the store's format."""

from operator import attrgetter

import orjson

from legacy_crawler.model.request import Request, RequestKind
from legacy_crawler.store.database import StoreError

# Stored key: attribute of `Request`. An attribute may be renamed, but its key may not.
_REQUIRED_KEYS = {
    "url": "url",
    "unique_key": "unique_key",
    "type": "type",
    "requested_at": "requested_at",
}
_OPTIONAL_KEYS = {
    "kind": "kind",
    "label": "label",
    "method": "method",
    "post_data": "post_data",
    "content_type": "content_type",
    "is_main_frame": "is_main_frame",
    "queue_position": "queue_position",
    "intercept_request_data": "intercept_request_data",
    "depth": "depth",
    "referrer_id": "referrer_id",
    "error_info": "error_info",
    "passwords": "passwords",
    "handover": "affinity",
    "clicks": "click_path",
    "first_choice": "next_click_index",
    "first_label": "first_label",
    "click_samples": "click_samples",
    "retries": "retry_count",
    "retry_times": "retry_times",
    "proxies_tried": "proxy_retry_count",
    "renderings": "render_retry_count",
    "incomplete": "incomplete_resources",
    "visit_alone": "is_isolated",
    "needs_browser": "needs_browser",
    "failed_proxy_key": "failed_proxy_key",
    "scrapy_options": "scrapy_options",
}
_ATTRIBUTE_NAMES = _REQUIRED_KEYS | _OPTIONAL_KEYS
_get_optional_values = attrgetter(*_OPTIONAL_KEYS.values())
_DEFAULT_VALUES = _get_optional_values(Request("", "", "", ""))


def serialize_request(request: Request) -> bytes:
    """Omit the optional keys that have their default value, which is most of them."""
    stored = {key: getattr(request, name) for key, name in _REQUIRED_KEYS.items()}
    values = _get_optional_values(request)
    for key, value, default in zip(_OPTIONAL_KEYS, values, _DEFAULT_VALUES, strict=True):
        if value != default:
            stored[key] = value
    return orjson.dumps(stored)


def deserialize_request(serialized: bytes) -> Request:
    stored = orjson.loads(serialized)
    if unknown_keys := stored.keys() - _ATTRIBUTE_NAMES.keys():
        raise StoreError(
            f"A stored request has keys from a later version ({', '.join(sorted(unknown_keys))}). "
            "Upgrade legacy-crawler."
        )
    request = Request(**{_ATTRIBUTE_NAMES[key]: value for key, value in stored.items()})
    # JSON has neither enums nor tuples.
    request.kind = RequestKind(request.kind)
    request.passwords = [(before, after) for before, after in request.passwords]
    request.incomplete_resources = [(url, kind) for url, kind in request.incomplete_resources]
    return request
