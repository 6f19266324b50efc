"""Staggers the starts of many tabs. Pages that start together wait together, idling the CPUs."""

import time
from collections import deque
from statistics import median

RECENT_PAGE_COUNT = 15
STAGGER_FACTOR = 0.85
MAX_INTERVAL_SECONDS = 0.05


class StartStagger:
    def __init__(self) -> None:
        self._durations: deque[float] = deque(maxlen=RECENT_PAGE_COUNT)
        self._next_start_time = 0.0

    @property
    def delay_seconds(self) -> float:
        """Seconds until the next page may start."""
        return max(self._next_start_time - time.monotonic(), 0)

    def record_start(self, tab_count: int) -> None:
        if self._durations:
            interval_seconds = min(
                STAGGER_FACTOR * median(self._durations) / tab_count, MAX_INTERVAL_SECONDS
            )
            self._next_start_time = time.monotonic() + interval_seconds

    def record_duration(self, duration_seconds: float) -> None:
        self._durations.append(duration_seconds)
