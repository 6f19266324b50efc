"""Polls for a condition that another process or thread makes true."""

import time
from collections.abc import Callable


def wait_until[T](condition: Callable[[], T], timeout: float = 60) -> T:
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition is still false after {timeout} s"
        time.sleep(0.02)
    return value
