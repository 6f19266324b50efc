"""A crawl's progress in one line."""

from collections import deque
from collections.abc import Sequence

from legacy_crawler.reporting.formatting import format_duration
from legacy_crawler.store.hosts import Outage
from legacy_crawler.store.transaction import Counters

WINDOW_SECONDS = 15


class ThroughputMeter:
    """Measures pages per second over the last `WINDOW_SECONDS`."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque()

    def measure_throughput(self, now: float, crawled: int) -> float:
        self._samples.append((now, crawled))
        while len(self._samples) > 2 and self._samples[0][0] < now - WINDOW_SECONDS:
            self._samples.popleft()
        start_time, start_count = self._samples[0]
        return max(crawled - start_count, 0) / (now - start_time) if now > start_time else 0


def format_progress_line(
    counters: Counters, waiting_to_render: int, pages_per_second: float, elapsed_seconds: float
) -> str:
    parts = [
        f"{counters.crawled:,} crawled",
        f"{counters.queued:,} queued",
        f"{counters.failed:,} failed",
        *([f"{waiting_to_render:,} waiting to render"] if waiting_to_render else []),
        f"{pages_per_second:.1f} pages/s",
        format_duration(elapsed_seconds),
    ]
    return ", ".join(parts)


def format_outages(outages: Sequence[Outage]) -> str:
    host, other_count = outages[0].host, len(outages) - 1
    return f"{host} and {other_count:,} more are down" if other_count else f"{host} is down"
