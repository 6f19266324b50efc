"""Detects that this process was suspended: by SIGSTOP, a paused container or a sleeping machine."""

import threading
import time

TICK_INTERVAL_SECONDS = 0.25
MIN_SUSPENSION_SECONDS = 2


class SuspensionMonitor:
    """A thread keeps the time, since user code may block the event loop for as long."""

    def __init__(self) -> None:
        self._count = 0
        self._monotonic_seconds = 0.0
        self._last_times = _read_clocks()
        self._lock = threading.Lock()
        self._is_closed = threading.Event()
        threading.Thread(target=self._run_ticks, name="suspension", daemon=True).start()

    def count_suspensions(self) -> int:
        self._compare_clocks()
        return self._count

    def get_active_time(self) -> float:
        """Return the monotonic time, without the suspensions."""
        self._compare_clocks()
        return time.monotonic() - self._monotonic_seconds

    def close(self) -> None:
        self._is_closed.set()

    def _run_ticks(self) -> None:
        while not self._is_closed.wait(TICK_INTERVAL_SECONDS):
            self._compare_clocks()

    def _compare_clocks(self) -> None:
        """Callers do this too, because their timeouts may fire before the thread wakes."""
        with self._lock:
            previous, self._last_times = self._last_times, _read_clocks()
            wall, monotonic, cpu = (
                new - old for old, new in zip(previous, self._last_times, strict=True)
            )
            # The monotonic clock stops while the machine sleeps. A call that holds the GIL also
            # delays this thread, but uses CPU time.
            if max(wall, monotonic) >= MIN_SUSPENSION_SECONDS + 4 * cpu:
                self._count += 1
                self._monotonic_seconds += monotonic


def _read_clocks() -> tuple[float, float, float]:
    return time.time(), time.monotonic(), time.process_time()
