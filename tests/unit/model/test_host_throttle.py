import pytest

from legacy_crawler.model import host_throttle
from legacy_crawler.model.host_report import HostReport, HostSnapshot
from legacy_crawler.model.host_throttle import (
    AutoThrottle,
    HostState,
    HostThrottle,
    sample_interval_seconds,
)
from legacy_crawler.model.load_errors import build_status_error
from legacy_crawler.model.parsing import build_task

NOW = 1000


def make_task(wait_milliseconds=0, concurrency=1, **fields):
    return build_task(
        {
            "startUrls": ["http://a/"],
            "randomWaitBetweenRequests": wait_milliseconds,
            "maxParallelRequests": concurrency,
            **fields,
        }
    )


def test_sampled_interval_varies_within_half_of_the_configured_wait():
    task = make_task(2000)
    samples = [sample_interval_seconds(task) for _ in range(2000)]
    assert (min(samples), max(samples)) == (1, 3)
    assert sum(samples) / len(samples) == pytest.approx(2, abs=0.1)


def test_run_without_a_wait_has_no_start_interval():
    assert HostThrottle(make_task()).schedule_run_start(0, NOW) == 0


@pytest.mark.parametrize(
    ("concurrency", "scheduled_at", "expected"),
    [
        pytest.param(5, 0, NOW + 2, id="first page"),
        pytest.param(5, NOW - 0.5, NOW + 1.5, id="short lag is compensated"),
        pytest.param(5, NOW - 60, NOW + 1.2, id="long lag is capped"),
        pytest.param(1, NOW - 60, NOW + 10, id="sequential run is not compensated"),
    ],
)
def test_run_start_interval_is_the_wait_divided_by_the_concurrency(
    monkeypatch, concurrency, scheduled_at, expected
):
    monkeypatch.setattr(host_throttle.random, "gauss", lambda mean, _: mean)
    throttle = HostThrottle(make_task(10_000, concurrency))
    assert throttle.schedule_run_start(scheduled_at, NOW) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("crawl_delay_seconds", "download_delay_seconds", "expected"),
    [(0, 0, 0), (3, 0, NOW + 3), (0, 2, NOW + 2), (3, 2, NOW + 3), (3, 5, NOW + 5)],
)
def test_host_interval_is_the_larger_of_crawl_delay_and_download_delay(
    crawl_delay_seconds, download_delay_seconds, expected
):
    throttle = HostThrottle(make_task(), download_delay_seconds)
    state, _ = throttle.start_host_visit(HostState(0, crawl_delay_seconds), NOW)
    assert state == HostState(expected, crawl_delay_seconds)


@pytest.mark.parametrize(("crawl_delay_seconds", "expected_minimum"), [(0, 5), (8, 8)])
def test_randomized_download_delay_stays_in_range_and_above_the_crawl_delay(
    crawl_delay_seconds, expected_minimum
):
    throttle = HostThrottle(make_task(), 10, download_delay_jitter=0.5)
    state = HostState(0, crawl_delay_seconds)
    intervals = [throttle.start_host_visit(state, 0)[0].not_before for _ in range(1000)]
    assert expected_minimum <= min(intervals) < expected_minimum + 1
    assert 14 < max(intervals) <= 15


def test_max_requests_per_minute_sets_the_host_interval():
    state, _ = HostThrottle(make_task(maxRequestsPerMinute=30)).start_host_visit(HostState(), NOW)
    assert state.not_before == NOW + 2


@pytest.mark.parametrize(("retry_after", "expected"), [("5", NOW + 30), ("60", NOW + 60)])
def test_retry_after_never_shortens_a_cooldown(retry_after, expected):
    report = HostReport(429, error=build_status_error(429, retry_after))
    state = HostThrottle(make_task()).apply_report(
        HostState(NOW + 30, 2), report, HostSnapshot(NOW), "id", NOW
    )
    assert (state.not_before, state.crawl_delay_seconds) == (expected, 2)


@pytest.mark.parametrize(
    ("status", "response_seconds", "expected"),
    [(200, 2, 3), (200, 16, 8), (200, 100, 10), (404, 2, 5)],
)
def test_autothrottle_delay_approaches_the_response_time_per_target_concurrency(
    status, response_seconds, expected
):
    throttle = HostThrottle(make_task(), autothrottle=AutoThrottle(5, 10, 2))
    report = HostReport(status, response_seconds)
    state = throttle.apply_report(HostState(), report, HostSnapshot(), "id", NOW)
    assert throttle.start_host_visit(state, NOW)[0].not_before == NOW + expected
