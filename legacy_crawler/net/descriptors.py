"""The limit on open file descriptors, which the crawler and its browser each have.

A resource that fails for lack of a descriptor leaves no trace in its page. So each such failure
is recorded here, and the pages that were open at that time fail.
"""

import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from legacy_crawler.model.load_errors import LoadError, PageFaultError

# macOS reports no hard limit, but may reject a soft limit above its OPEN_MAX.
TARGET_LIMIT = 10_240 if sys.platform == "darwin" else 65_536
MIN_AMPLE_LIMIT = 10_240
RESERVED_COUNT = 32
"""Connections leave these to the store, the feeds and name resolution."""

_last_exhaustion_time = float("-inf")


def get_limit() -> int:
    soft_limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if soft_limit == resource.RLIM_INFINITY else soft_limit


def raise_soft_limit() -> None:
    """Child processes that start later inherit it."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = TARGET_LIMIT if hard_limit == resource.RLIM_INFINITY else min(hard_limit, TARGET_LIMIT)
    if limit > get_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard_limit))


def is_limit_low() -> bool:
    return get_limit() < MIN_AMPLE_LIMIT


def is_usage_high() -> bool:
    return is_limit_low() and psutil.Process().num_fds() > get_limit() // 2


def probe_availability() -> bool:
    """Return whether a connection may be opened. If not, record the exhaustion."""
    with suppress(OSError):
        # It gets the lowest free number, so a high number means that few are left.
        os.close(descriptor := os.open(os.devnull, os.O_RDONLY))
        if descriptor < get_limit() - RESERVED_COUNT:
            return True
    record_exhaustion()
    return False


def record_exhaustion() -> None:
    global _last_exhaustion_time  # noqa: PLW0603 (descriptors belong to the whole process)
    _last_exhaustion_time = time.monotonic()


def was_exhausted_since(monotonic_time: float) -> bool:
    return _last_exhaustion_time >= monotonic_time


@contextmanager
def fail_on_exhaustion() -> Iterator[None]:
    """If descriptors run out in the block, raise `PageFaultError`, in place of any `LoadError`."""
    start_time = time.monotonic()
    try:
        yield
    except LoadError:
        if not was_exhausted_since(start_time):
            raise
    if was_exhausted_since(start_time):
        raise PageFaultError(
            f"The page did not load completely: the limit of {get_limit()} open files was "
            "reached. Raise it with ulimit -n"
        )
