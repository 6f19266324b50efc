"""The cores and memory that the crawler may use, within any cgroup limits, and the CPU load."""

import os
import time
from functools import cache
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


class LoadMeter:
    def __init__(self) -> None:
        self._sampled_at = time.monotonic()
        self._process_seconds = time.process_time()
        psutil.cpu_percent()

    @property
    def seconds_since_sample(self) -> float:
        return time.monotonic() - self._sampled_at

    def sample_load(self) -> float:
        """Return the load of the usable cores, or of this process's one core if that is higher."""
        now, process_seconds = time.monotonic(), time.process_time()
        process_load = (process_seconds - self._process_seconds) / (now - self._sampled_at)
        self._sampled_at, self._process_seconds = now, process_seconds
        return max(
            process_load, psutil.cpu_percent() / 100 * (os.cpu_count() or 1) / count_usable_cores()
        )


def _read_cgroup_limit(name: str) -> list[int]:
    """Return the numbers in the cgroup file `name`, or an empty list if there is no limit."""
    path = CGROUP / name
    tokens = path.read_text().split() if path.exists() else ["max"]
    return [] if tokens[0] == "max" else list(map(int, tokens))


@cache
def count_usable_cores() -> int:
    core_count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    quota = _read_cgroup_limit("cpu.max")
    return max(min(core_count, round(quota[0] / quota[1])), 1) if quota else core_count


def get_free_memory_bytes() -> int:
    free_bytes: int = psutil.virtual_memory().available
    if limit := _read_cgroup_limit("memory.max"):
        usage = dict(line.split() for line in (CGROUP / "memory.stat").read_text().splitlines())
        return min(free_bytes, limit[0] - int(usage["anon"]) - int(usage["shmem"]))
    return free_bytes
