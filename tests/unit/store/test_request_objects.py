import orjson
import pytest

from legacy_crawler.model.request import Page, Request
from legacy_crawler.store.migrations.request_objects import parse_completed_row
from legacy_crawler.store.serialization import deserialize_request


def make_request(url="http://a/", unique_key="key", **fields):
    return Request(url, unique_key, "FormSubmitted", "2020-01-01T00:00:00.000Z", **fields)


def parse_failed_page(request, **changes):
    record = Page(request, errors=["Timeout"]).build_record()
    return parse_completed_row(orjson.dumps(record | changes))


def test_failed_request_is_reconstructed_from_its_record():
    request = make_request(
        label="ORDER",
        method="POST",
        post_data="size=L",
        content_type="text/plain",
        is_main_frame=False,
        queue_position="FIRST",
        intercept_request_data={"page": 2},
        depth=3,
        referrer_id=make_request().id,
    )
    row = parse_failed_page(request)
    assert (row["id"], row["is_failed"], row["error_info"]) == (request.id, True, "Timeout")
    assert deserialize_request(row["request"]) == request


@pytest.mark.parametrize(
    "fields",
    [
        {"unique_key": "http://a/ password=x", "method": "POST", "post_data": "password=x"},
        {"url": "http://user:secret@a/"},
        {"unique_key": "http://a/#state-0123456789abcdef", "click_path": [1]},
    ],
    ids=["password", "credentials", "page state"],
)
def test_request_that_its_record_cannot_reproduce_is_failed_but_not_retryable(fields):
    request = make_request(**fields)
    row = parse_failed_page(request)
    assert (row["id"], row["is_failed"], row["request"]) == (request.id, True, None)


def test_fields_that_a_pipeline_overwrote_are_ignored():
    request = make_request()
    row = parse_failed_page(request, id=7, responseStatus=2**40, depth="deep", referrerId="\0")
    assert (row["id"], row["response_status"]) == (request.id, None)
    assert deserialize_request(row["request"]) == request


@pytest.mark.parametrize("record", [b'{"id": "SKU-1"}', b"[]", b"null", b"{"])
def test_record_without_an_identifiable_request_gives_no_row(record):
    assert parse_completed_row(record) is None
