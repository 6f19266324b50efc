from dataclasses import fields

import orjson
import pytest

from legacy_crawler.model.request import Request, RequestKind
from legacy_crawler.store import StoreError
from legacy_crawler.store.serialization import deserialize_request, serialize_request

REQUIRED_KEYS = {"url": "http://a/", "unique_key": "a", "type": "StartUrl", "requested_at": "now"}
# The stored key, the attribute, its value when the key is absent, and another value.
OPTIONAL_KEYS = [
    ("kind", "kind", RequestKind.PAGE, RequestKind.FILE),
    ("label", "label", None, "LIST"),
    ("method", "method", "GET", "POST"),
    ("post_data", "post_data", None, ""),
    ("content_type", "content_type", None, "text/plain"),
    ("is_main_frame", "is_main_frame", True, False),
    ("queue_position", "queue_position", "LAST", "FIRST"),
    ("intercept_request_data", "intercept_request_data", None, 0),
    ("depth", "depth", 0, 2),
    ("referrer_id", "referrer_id", None, "id"),
    ("error_info", "error_info", None, "Error"),
    ("passwords", "passwords", [], [("&pin=", "&")]),
    ("handover", "affinity", None, {"id": "1", "userAgent": "", "proxy": 0, "cookies": []}),
    ("clicks", "click_path", [], [1, 2]),
    ("first_choice", "next_click_index", 0, 3),
    ("first_label", "first_label", None, "START"),
    ("click_samples", "click_samples", None, {}),
    ("retries", "retry_count", 0, 4),
    ("retry_times", "retry_times", [], [1.5]),
    ("proxies_tried", "proxy_retry_count", 0, 5),
    ("renderings", "render_retry_count", 0, 6),
    ("incomplete", "incomplete_resources", [], [("http://a/app.js", "script")]),
    ("visit_alone", "is_isolated", False, True),
    ("needs_browser", "needs_browser", False, True),
    ("failed_proxy_key", "failed_proxy_key", None, 0),
    ("scrapy_options", "scrapy_options", None, {"meta": {"page": 1}}),
]


def test_every_field_round_trips_under_its_stored_key():
    values = {name: value for _, name, _, value in OPTIONAL_KEYS}
    assert {*REQUIRED_KEYS, *values} == {field.name for field in fields(Request)}
    request = Request(**REQUIRED_KEYS, **values)
    expected = orjson.dumps(REQUIRED_KEYS | {key: value for key, _, _, value in OPTIONAL_KEYS})
    assert orjson.loads(serialize_request(request)) == orjson.loads(expected)
    assert deserialize_request(expected) == request


def test_default_values_are_omitted_and_restored():
    defaults = {name: default for _, name, default, _ in OPTIONAL_KEYS}
    request = Request(**REQUIRED_KEYS, **defaults)
    assert orjson.loads(serialize_request(request)) == REQUIRED_KEYS
    assert deserialize_request(orjson.dumps(REQUIRED_KEYS)) == request


def test_key_from_a_later_version_is_rejected_by_name():
    with pytest.raises(StoreError, match=r"\(priority\)\. Upgrade"):
        deserialize_request(orjson.dumps(REQUIRED_KEYS | {"priority": 1}))
