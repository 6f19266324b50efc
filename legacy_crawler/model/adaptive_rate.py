"""The page rate that a host's refusals set. It falls at once, and recovers page by page."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

from legacy_crawler.model.host_report import HostSnapshot

RATE_DECREASE_FACTOR = 0.7
# Broken pages are refused at any rate, so a rate below this needs evidence of a rate limiter.
LOW_RATE = 1
MIN_RATE = 1 / 60
FAST_RATE_INCREASE = 0.08
SLOW_RATE_INCREASE = 0.005
MIN_RATE_INCREMENT = 0.04
# Refusals that are this far apart, and go on as the rate falls, do not come from a rate limiter.
MIN_SUCCESSES_BETWEEN_RANDOM_ERRORS = 3
MIN_UNEXPLAINED_COUNT = 3
MAX_UNEXPLAINED_COUNT = 4
UNEXPLAINED_RATE_RATIO = 0.97
# As fractions of the rate at which a rate limiter last refused a page.
SLOW_INCREASE_RANGE = (0.85, 1.2)
# A rate limit this many times the throughput no longer limits anything, and is removed.
MAX_RATE_TO_THROUGHPUT_RATIO = 4
INITIAL_PAGE_INTERVAL_SECONDS = 0.3
PAGE_INTERVAL_WEIGHT = 0.1
MAX_PAGE_INTERVAL_GROWTH = 8
MIN_RECOVERED_PAGE_COUNT = 3
RATE_LIMITER_TTL_SECONDS = 300


@dataclass(frozen=True, slots=True)
class AdaptiveRate:
    """Falls when the host answers 429 or 503."""

    pages_per_second: float | None = None
    refused_rate: float = 0
    lowered_at: float = 0
    success_count: int = field(default=0, compare=False)
    """Since the last refusal."""
    unexplained_count: int = 0
    """Single refusals at ever lower rates. They are random errors, which no rate would avoid."""
    recovered_count: int = 0
    """Retries that succeeded under this limit. Broken pages do not, so they show a rate limiter."""
    page_interval_seconds: float = field(default=INITIAL_PAGE_INTERVAL_SECONDS, compare=False)
    """The moving average of the time between successful pages."""
    succeeded_at: float = field(default=0, compare=False)

    def has_rate_limiter(self, now: float) -> bool:
        is_recent = now - self.lowered_at < RATE_LIMITER_TTL_SECONDS
        return is_recent and self.recovered_count >= MIN_RECOVERED_PAGE_COUNT

    def record_refusal(
        self, snapshot: HostSnapshot, now: float, *, is_retry: bool, is_resource: bool
    ) -> Self:
        has_rate_limiter = self.has_rate_limiter(now)
        # A try that started before the last decrease says nothing about the current rate.
        if snapshot.started_at < self.lowered_at or (is_retry and not has_rate_limiter):
            return self
        throughput = 1 / self.page_interval_seconds
        rate = self.pages_per_second or math.inf
        rate = throughput if rate > 2 * throughput else rate
        unexplained_count = self._count_unexplained_refusals(rate)
        updated = replace(self, unexplained_count=unexplained_count, success_count=0)
        if unexplained_count >= MIN_UNEXPLAINED_COUNT:
            return updated
        # A retry may be of a broken page, and no rate spreads the burst of a page's resources.
        is_limit_low = has_rate_limiter and not (self.success_count or is_resource or is_retry)
        min_rate = MIN_RATE if is_limit_low else min(rate, LOW_RATE)
        return replace(
            updated,
            pages_per_second=max(rate * RATE_DECREASE_FACTOR, min_rate),
            # Consecutive refusals have one cause, which the first of them measures.
            refused_rate=rate if self.success_count else self.refused_rate,
            lowered_at=now,
        )

    def halve_rate(self, now: float) -> Self:
        rate = self.pages_per_second
        return replace(self, pages_per_second=rate and max(rate / 2, MIN_RATE), lowered_at=now)

    def record_success(self, now: float, *, is_retry: bool) -> Self:
        average = self.page_interval_seconds
        sample = min(now - self.succeeded_at, MAX_PAGE_INTERVAL_GROWTH * average + 0.1)
        if self.succeeded_at:
            average = max(average + PAGE_INTERVAL_WEIGHT * (sample - average), 1e-4)
        updated = replace(
            self,
            success_count=self.success_count + 1,
            page_interval_seconds=average,
            succeeded_at=now,
        )
        if self.pages_per_second is None:
            return updated
        low, high = (self.refused_rate * fraction for fraction in SLOW_INCREASE_RANGE)
        is_limited = self.has_rate_limiter(now) and self.unexplained_count < MIN_UNEXPLAINED_COUNT
        is_near_limit = is_limited and low <= self.pages_per_second <= high
        increase = FAST_RATE_INCREASE
        if is_near_limit:
            increase = min(
                max(SLOW_RATE_INCREASE, MIN_RATE_INCREMENT / self.pages_per_second), increase
            )
        rate = self.pages_per_second * (1 + increase)
        is_effective = rate < max(MAX_RATE_TO_THROUGHPUT_RATIO / average, high)
        return replace(
            updated,
            pages_per_second=rate if is_effective else None,
            recovered_count=self.recovered_count + is_retry if is_effective else 0,
        )

    def _count_unexplained_refusals(self, rate: float) -> int:
        """Return `unexplained_count` after a refusal at `rate`."""
        count = self.unexplained_count
        if self.success_count < MIN_SUCCESSES_BETWEEN_RANDOM_ERRORS:
            return max(count - 1, 0)
        is_unexplained = (
            rate < UNEXPLAINED_RATE_RATIO * self.refused_rate or count >= MIN_UNEXPLAINED_COUNT
        )
        return min(count + 1, MAX_UNEXPLAINED_COUNT) if is_unexplained else 0
