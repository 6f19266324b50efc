import random

import pytest

from legacy_crawler.model.load_errors import LoadError, build_status_error, parse_retry_after
from legacy_crawler.model.outcome import Disposition
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Request
from legacy_crawler.model.retry_policy import RetryPolicy, can_resend_request


def make_request(**fields):
    return Request("http://a/", "http://a/", "StartUrl", "", **fields)


def test_load_error_is_retried_max_retry_count_times():
    policy, request = RetryPolicy(2), make_request()
    outcomes = [policy.handle_load_error(request, LoadError("reset")) for _ in range(3)]
    assert [one and one.disposition for one in outcomes] == [Disposition.REQUEUED] * 2 + [None]


def test_permanent_error_is_not_retried():
    error = LoadError("blocked", is_permanent=True)
    assert RetryPolicy(2).handle_load_error(make_request(), error) is None


def test_backoff_doubles_from_one_second_with_jitter():
    policy, request = RetryPolicy(9), make_request()
    delays = [policy.handle_load_error(request, LoadError("")).backoff_seconds for _ in range(9)]
    minimums = [1, 2, 4, 8, 16, 32, 60, 60, 60]
    assert all(low <= delay <= 1.25 * low for delay, low in zip(delays, minimums, strict=True))
    assert len(set(delays[-3:])) == 3


@pytest.mark.parametrize(
    ("header", "expected_seconds"),
    [("30", 30), ("0", 1), ("9" * 400, 600), ("Wed, 21 Oct 2015 07:28:00 GMT", 1)],
)
def test_retry_after_replaces_the_backoff(header, expected_seconds):
    outcome = RetryPolicy(3).handle_load_error(make_request(), build_status_error(503, header))
    assert outcome.backoff_seconds == expected_seconds


def test_retry_after_of_any_text_is_none_or_in_range():
    generator = random.Random(1)
    parts = [
        "Wed,",
        "21",
        "Oct",
        "99999",
        "2015",
        "07:28:00",
        "99:99:99",
        "GMT",
        "+9999",
        "-1",
        "²",
    ]
    for _ in range(3000):
        header = " ".join(generator.choices(parts, k=generator.randint(0, 7)))
        assert 0 <= (parse_retry_after(header) or 0) <= 600, header


@pytest.mark.parametrize(
    ("method", "expected"),
    [("GET", {407, 408, 429, 500, 502, 503, 504}), ("POST", {407, 408, 429, 502, 503, 504})],
)
def test_error_statuses_are_the_documented_ones(method, expected):
    policy = RetryPolicy(3)
    statuses = {one for one in range(100, 600) if policy.find_status_error(method, one, "")}
    assert statuses == {*expected, *range(520, 525), *range(590, 600)}


@pytest.mark.parametrize(
    ("status", "was_answered", "expected"),
    [
        (503, False, True),
        (429, False, True),
        (None, False, True),
        (204, False, False),
        (502, False, False),
        (503, True, False),
    ],
)
def test_post_is_resent_only_if_it_had_no_effect(status, was_answered, expected):
    request = make_request(method="POST")
    assert can_resend_request(request, status, was_answered=was_answered) == expected


def test_each_other_proxy_is_tried_without_using_a_retry():
    policy, request = RetryPolicy(0, proxy_count=2), make_request()
    outcomes = [policy.handle_proxy_error(request) for _ in range(3)]
    assert [outcome is not None for outcome in outcomes] == [True, True, False]
    assert request.retry_count == 0


@pytest.mark.parametrize(
    ("proxy_count", "has_response", "expected"),
    [(2, False, True), (2, True, False), (1, False, False)],
)
def test_proxy_is_suspected_only_without_a_response(proxy_count, has_response, expected):
    policy = RetryPolicy(3, proxy_count)
    assert policy.is_proxy_suspected(LoadError("reset"), has_response=has_response) == expected


def test_shared_crash_is_retried_once_in_isolation():
    policy, request = RetryPolicy(0), make_request()
    assert policy.handle_shared_crash(request).disposition is Disposition.REQUEUED
    assert request.is_isolated
    assert policy.handle_shared_crash(request) is None


def test_incomplete_rendering_backs_off_exponentially_up_to_a_minute():
    policy, request = RetryPolicy(0), make_request()
    resources = [("http://a/app.js", "Script")]
    delays = [
        policy.handle_incomplete_rendering(request, resources).backoff_seconds for _ in range(8)
    ]
    assert delays == [1, 2, 4, 8, 16, 32, 60, 60]
    assert request.incomplete_resources == resources


@pytest.mark.parametrize(
    ("value", "expected"), [(403, [403]), ("401, 403", [401, 403]), (["403"], [403])]
)
def test_retry_status_codes_accept_a_number_a_string_or_a_list(value, expected):
    task = build_task({"startUrls": ["http://a/"], "retryStatusCodes": value})
    assert task.retry_status_codes == expected
