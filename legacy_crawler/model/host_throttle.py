"""Decides when pages may start: the run's rate limit, and each host's limits and cooldowns."""

import math
import random
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from legacy_crawler.model.adaptive_concurrency import AdaptiveConcurrency
from legacy_crawler.model.adaptive_rate import AdaptiveRate
from legacy_crawler.model.host_health import MAX_PROBE_INTERVAL_SECONDS, HostHealth
from legacy_crawler.model.host_report import HostReport, HostSnapshot
from legacy_crawler.model.task import Task


def sample_interval_seconds(task: Task) -> float:
    """Sample `randomWaitBetweenRequests` with a deviation of 25%, clamped to two deviations."""
    return task.random_wait_between_requests / 1000 * min(max(random.gauss(1, 0.25), 0.5), 1.5)


@dataclass(frozen=True, slots=True)
class HostState:
    not_before: float = 0
    """The end of the host's rate limit interval or cooldown."""
    crawl_delay_seconds: float = 0
    """The Crawl-delay of the host's robots.txt."""
    autothrottle_delay_seconds: float | None = None
    health: HostHealth = field(default_factory=HostHealth)
    rate: AdaptiveRate = field(default_factory=AdaptiveRate)
    concurrency: AdaptiveConcurrency = field(default_factory=AdaptiveConcurrency)

    @property
    def blocked_until(self) -> float:
        return max(self.not_before, self.health.next_probe_at)


@dataclass(frozen=True, slots=True)
class AutoThrottle:
    """The rule of Scrapy's `AUTOTHROTTLE_` settings."""

    start_delay_seconds: float
    max_delay_seconds: float
    target_concurrency: float

    def adjust_delay(self, delay_seconds: float, status: int, response_seconds: float) -> float:
        target = response_seconds / self.target_concurrency
        adjusted = min(max(target, (delay_seconds + target) / 2), self.max_delay_seconds)
        # Error pages are quick, and must not raise the rate.
        return adjusted if status == HTTPStatus.OK else max(adjusted, delay_seconds)


@dataclass(frozen=True, slots=True)
class HostThrottle:
    """Holds no state: the caller stores what the methods return, and passes the time as `now`."""

    task: Task
    download_delay_seconds: float = 0
    download_delay_jitter: float = 0
    """The largest random change of `download_delay_seconds`, as a fraction of it."""
    max_concurrency_per_host: int = 0
    """0 means no limit."""
    autothrottle: AutoThrottle | None = None

    def schedule_run_start(self, scheduled_at: float, now: float) -> float:
        """Return the earliest start of the run's next page, given that one starts `now`.

        `scheduled_at` is the previous result, or 0 for the first page.
        """
        if not self.task.random_wait_between_requests:
            return scheduled_at
        concurrency = self.task.max_parallel_requests
        interval_seconds = sample_interval_seconds(self.task) / concurrency
        # A late start is partly compensated, or busy tabs would lower the throughput.
        max_lag_seconds = interval_seconds * (concurrency - 1) / 10 if scheduled_at else 0
        return max(scheduled_at, now - max_lag_seconds) + interval_seconds

    def get_concurrency_limit(self, state: HostState) -> int | None:
        limits = (
            self.max_concurrency_per_host,
            self.task.max_parallel_requests_per_host,
            int(state.concurrency.limit or 0),
        )
        return min(filter(None, limits), default=None)

    def start_host_visit(
        self, state: HostState, now: float, *, open_count: int = 1, is_last_retry: bool = False
    ) -> tuple[HostState, HostSnapshot]:
        """Return the state of a host on which a visit starts `now`, and the visit's view of it."""
        health, interval_seconds = state.health, self._sample_host_interval_seconds(state)
        probe_url = health.probe_url if self.task.max_outage_secs else None
        snapshot = HostSnapshot(
            now,
            open_count,
            probe_url,
            health.needs_probe,
            is_last_retry and health.has_slow_failure and probe_url is not None,
            interval_seconds,
            state.rate.has_rate_limiter(now),
        )
        if interval_seconds:
            # A last retry may be followed by a probe, which gets an interval of its own.
            request_count = 2 if is_last_retry and probe_url else 1
            state = replace(state, not_before=now + request_count * interval_seconds)
        if health.needs_probe:
            state = replace(state, health=health.start_probe(now))
        return state, snapshot

    def apply_report(
        self,
        state: HostState,
        report: HostReport,
        snapshot: HostSnapshot,
        request_id: str,
        now: float,
    ) -> HostState:
        health = state.health.apply_report(report, snapshot, request_id, now)
        if not self.task.max_outage_secs:
            health = health.clear_failures()
        elif (deadline := self._get_outage_deadline(health)) and now < deadline:
            health = replace(health, next_probe_at=min(health.next_probe_at, deadline))
        rate, concurrency, not_before = state.rate, state.concurrency, state.not_before
        if (error := report.error) and error.is_throttling:
            not_before = max(not_before, now + (error.retry_after_seconds or 0))
            if not state.health.needs_probe:
                is_resource = report.status not in (None, error.status)
                rate = rate.record_refusal(
                    snapshot, now, is_retry=report.is_retry, is_resource=is_resource
                )
        elif report.status is not None and not error:
            rate = rate.record_success(now, is_retry=report.is_retry)
            if report.response_seconds is not None:
                concurrency = concurrency.record_response(
                    report.response_seconds,
                    snapshot,
                    now,
                    max_limit=self.task.max_parallel_requests,
                )
        has_recovered = state.health.is_down and not health.is_down
        if has_recovered and state.health.succeeded_at > rate.succeeded_at:
            # Only probes have succeeded since the previous outage: they use up a very low limit.
            rate = rate.halve_rate(now)
            not_before = max(not_before, now + 1 / (rate.pages_per_second or math.inf))
        delay_seconds = self._adjust_autothrottle_delay(state, report)
        return HostState(
            not_before, state.crawl_delay_seconds, delay_seconds, health, rate, concurrency
        )

    def has_outage_timed_out(self, state: HostState, now: float) -> bool:
        """The last probe is made at the deadline, unless a cooldown forbids it."""
        deadline = self._get_outage_deadline(state.health)
        if deadline is None or now < deadline:
            return False
        return (
            state.health.failed_at >= deadline
            or state.not_before - now > MAX_PROBE_INTERVAL_SECONDS
        )

    def _get_outage_deadline(self, health: HostHealth) -> float | None:
        return None if health.down_since is None else health.down_since + self.task.max_outage_secs

    def _get_autothrottle_delay(self, state: HostState) -> float:
        if self.autothrottle is None:
            return 0
        delay_seconds = state.autothrottle_delay_seconds
        return self.autothrottle.start_delay_seconds if delay_seconds is None else delay_seconds

    def _adjust_autothrottle_delay(self, state: HostState, report: HostReport) -> float | None:
        if self.autothrottle is None or report.status is None or report.response_seconds is None:
            return state.autothrottle_delay_seconds
        return self.autothrottle.adjust_delay(
            self._get_autothrottle_delay(state), report.status, report.response_seconds
        )

    def _sample_host_interval_seconds(self, state: HostState) -> float:
        delay_seconds = max(self.download_delay_seconds, self._get_autothrottle_delay(state))
        rate, max_per_minute = state.rate.pages_per_second, self.task.max_requests_per_minute
        return max(
            state.crawl_delay_seconds,
            delay_seconds * (1 + random.uniform(-1, 1) * self.download_delay_jitter),
            1 / rate if rate else 0,
            60 / max_per_minute if max_per_minute else 0,
        )
