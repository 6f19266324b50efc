"""Compares a crawl with what its conformance case expects. Each check yields failure messages."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from tests.conformance.site import CaseSite, Table
from tests.support.crawling import CrawlResult
from tests.support.site import RecordedRequest

DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
DATE_FIELDS = """requestedAt loadingStartedAt loadingFinishedAt
    pageFunctionStartedAt pageFunctionFinishedAt""".split()
FIELD_TYPES = {
    str: """id url loadedUrl uniqueKey type method postData contentType label referrerId
        errorInfo queuePosition proxy""".split()
    + DATE_FIELDS,
    int: "responseStatus loadErrorCode depth downloadedBytes".split(),
    bool: "isMainFrame willLoad".split(),
    dict: ["responseHeaders"],
}
REQUIRED_FIELDS = """id url uniqueKey type method requestedAt isMainFrame willLoad depth
    downloadedBytes queuePosition""".split()
REQUIRED_FIELDS_ON_SUCCESS = "loadedUrl loadingStartedAt loadingFinishedAt".split()


def compute_request_id(unique_key: str) -> str:
    digest = hashlib.sha256(unique_key.encode(errors="replace")).digest()
    return re.sub("[+/=]", "", base64.b64encode(digest).decode())[:15]


def format_json(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def check_record_format(record: Table, site: CaseSite) -> Iterator[str]:
    for field_type, fields in FIELD_TYPES.items():
        for field in fields:
            if record.get(field) is not None and type(record[field]) is not field_type:
                yield f"{field} should be of type {field_type.__name__}, got {format_json(record[field])}"
    for field in REQUIRED_FIELDS + ([] if "errorInfo" in record else REQUIRED_FIELDS_ON_SUCCESS):
        if record.get(field) is None:
            yield f"{field} is missing"
    if "errorInfo" in record and not record["errorInfo"]:
        yield "errorInfo should be left out when it is empty"
    if record.get("referrer") is not None:
        yield "referrer should not be in the output"
    if record.get("willLoad") is False:
        yield "willLoad should be true"
    if record.get("id") != compute_request_id(
        site.expand_placeholders(str(record.get("uniqueKey")))
    ):
        yield "id is not derived from uniqueKey"
    dates = {field: str(record[field]) for field in DATE_FIELDS if record.get(field) is not None}
    if not all(map(DATE_PATTERN.fullmatch, dates.values())):
        yield f"dates should look like 2019-04-02T21:27:33.674Z, got {dates}"
    elif list(dates.values()) != sorted(dates.values()):
        yield f"dates are out of order: {dates}"


def add_referrer_urls(records: list[Table], site: CaseSite) -> list[Table]:
    """Add `referrerUrl`. A referrer that skipped its output is found among the server's requests."""
    requested_urls = ["{{origin}}" + name for name in site.requests]
    urls = {
        compute_request_id(site.expand_placeholders(url).removesuffix("/")): url
        for url in requested_urls
    }
    urls |= {str(record.get("id")): str(record.get("url")) for record in records}
    return [
        record | {"referrerUrl": urls.get(str(record.get("referrerId")), record.get("referrerId"))}
        for record in records
    ]


def is_field_match(field: str, expected: Any, actual: Any) -> bool:
    if field == "errorInfo":
        return (
            bool(actual) == expected
            if isinstance(expected, bool)
            else expected in str(actual or "")
        )
    if field == "downloadedBytes":
        return isinstance(actual, int) and actual >= expected
    if field == "responseHeaders" and isinstance(actual, dict):
        lowered = {name.lower(): value for name, value in actual.items()}
        return all(lowered.get(name) == value for name, value in expected.items())
    return format_json(expected) == format_json(actual)


def list_differences(expected: Table, actual: Table) -> list[str]:
    return [
        f"{expected['url']}: {field}\n"
        f"    expected {format_json(value)}\n    got      {format_json(actual.get(field))}"
        for field, value in expected.items()
        if not is_field_match(field, value, actual.get(field))
    ]


def check_records(
    expected_records: list[Table], records: list[Table], ordered: bool
) -> Iterator[str]:
    unmatched = dict(enumerate(records))
    indexes = []
    for expected in expected_records:
        candidates = [i for i, record in unmatched.items() if record.get("url") == expected["url"]]
        if not candidates:
            yield f"{expected['url']}: no record"
            continue
        indexes.append(min(candidates, key=lambda i: len(list_differences(expected, records[i]))))
        yield from list_differences(expected, unmatched.pop(indexes[-1]))
    for record in unmatched.values():
        yield f"{record.get('url')}: unexpected record of type {record.get('type')}"
    if ordered and indexes != sorted(indexes):
        expected_order, order = (
            [record.get("url") for record in side] for side in (expected_records, records)
        )
        yield f"order\n    expected {expected_order}\n    got      {order}"


def format_request(request: RecordedRequest) -> str:
    headers = "".join(f"{name.lower()}: {value}\n" for name, value in request.headers.items())
    return f"{request.method} {request.path}\n{headers}\n{request.body}"


def check_server(rules: Table, requests: dict[str, list[RecordedRequest]]) -> Iterator[str]:
    counts = dict.fromkeys(rules.get("never", []), 0) | dict.fromkeys(rules.get("once", []), 1)
    for name, expected in (counts | rules.get("times", {})).items():
        if (count := len(requests.get(name, []))) != expected:
            yield f"server: {name} was requested {count} times, expected {expected}"
    for name, rule in rules.get("saw", {}).items():
        if name not in requests:
            yield f"server: {name} was never requested"
        for text in map(format_request, requests.get(name, [])):
            for part in rule.get("has", []):
                if part not in text:
                    yield f"server: the request for {name} should contain {part!r}: {text!r}"
            for part in rule.get("lacks", []):
                if part in text:
                    yield f"server: the request for {name} should not contain {part!r}"


def check_min_duration(min_seconds: float, records: list[Table]) -> Iterator[str]:
    start_times = sorted(datetime.fromisoformat(str(r.get("loadingStartedAt"))) for r in records)
    duration_seconds = (start_times[-1] - start_times[0]).total_seconds() if start_times else 0
    if duration_seconds < min_seconds:
        yield f"all pages were opened within {duration_seconds} s, expected at least {min_seconds} s"


def check_crawl(
    case: Table, expected_records: list[Table], result: CrawlResult, site: CaseSite
) -> Iterator[str]:
    if "rejected" in case:
        if result.status == 0 or case["rejected"] not in result.log:
            yield f"the command should fail with a message that names {case['rejected']}"
    elif result.status != 0:
        yield f"the command exited with status {result.status}"
    text = site.restore_placeholders(json.dumps(result.records, ensure_ascii=False))
    records = add_referrer_urls(json.loads(text), site)
    for record in records:
        yield from (
            f"{record.get('url')}: {failure}" for failure in check_record_format(record, site)
        )
    yield from check_records(expected_records, records, case.get("ordered", False))
    yield from check_server(case.get("server", {}), site.requests)
    for secret in case.get("secrets", []):
        if secret in text:
            yield f"the output contains {secret!r}"
    if "min_seconds" in case:
        yield from check_min_duration(case["min_seconds"], records)
