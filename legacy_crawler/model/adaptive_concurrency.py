"""The limit on open pages that a host's response times set."""

from dataclasses import dataclass, field, replace
from typing import Self

from legacy_crawler.model.host_report import HostSnapshot

SLOW_RESPONSE_RATIO = 4
MIN_USUAL_SAMPLE_COUNT = 10
# Below this increase, the cause may as well be the load on this machine.
MIN_SLOWDOWN_SECONDS = 0.5
MIN_SLOW_RESPONSE_COUNT = 6
# If half the concurrency leaves response times above this fraction, we are not their cause.
MIN_UNCHANGED_RATIO = 0.75
CONCURRENCY_INCREASE = 0.25
USUAL_RESPONSE_WEIGHT = 0.05
ELEVATED_RESPONSE_WEIGHT = 0.005


@dataclass(frozen=True, slots=True)
class AdaptiveConcurrency:
    """Falls when the host's response times climb. Unlike a rate limit, it drains a backlog."""

    limit: float | None = None
    lowered_at: float = 0
    lowered_at_response_seconds: float = 0
    """The slow response time that the last decrease has yet to improve, or 0."""
    usual_seconds: float = field(default=0, compare=False)
    sample_count: int = field(default=0, compare=False)
    """Up to `MIN_USUAL_SAMPLE_COUNT`. A quick home page alone does not show what is usual."""
    slow_count: int = field(default=0, compare=False)
    slow_total_seconds: float = field(default=0, compare=False)

    def record_response(
        self, seconds: float, snapshot: HostSnapshot, now: float, *, max_limit: int
    ) -> Self:
        usual, count = self.usual_seconds, self.sample_count + 1
        if count <= MIN_USUAL_SAMPLE_COUNT:
            return replace(
                self, usual_seconds=usual + (seconds - usual) / count, sample_count=count
            )
        if snapshot.started_at < self.lowered_at:
            return self
        if seconds > max(SLOW_RESPONSE_RATIO * usual, usual + MIN_SLOWDOWN_SECONDS):
            return self._record_slow_response(seconds, snapshot, now)
        weight = USUAL_RESPONSE_WEIGHT if seconds < 2 * usual else ELEVATED_RESPONSE_WEIGHT
        limit = self.limit and self.limit + CONCURRENCY_INCREASE
        return type(self)(
            limit=limit if limit and limit < max_limit else None,
            lowered_at=self.lowered_at,
            usual_seconds=usual + weight * (seconds - usual),
            sample_count=self.sample_count,
        )

    def _record_slow_response(self, seconds: float, snapshot: HostSnapshot, now: float) -> Self:
        count, total_seconds = self.slow_count + 1, self.slow_total_seconds + seconds
        if count < MIN_SLOW_RESPONSE_COUNT:
            return replace(self, slow_count=count, slow_total_seconds=total_seconds)
        mean_seconds = total_seconds / count
        if 0 < MIN_UNCHANGED_RATIO * self.lowered_at_response_seconds < mean_seconds:
            restored_limit = self.limit and 2 * self.limit
            return type(self)(restored_limit, self.lowered_at, 0, mean_seconds, self.sample_count)
        concurrency = min(self.limit or snapshot.open_count, snapshot.open_count)
        return type(self)(
            max(concurrency / 2, 1), now, mean_seconds, self.usual_seconds, self.sample_count
        )
