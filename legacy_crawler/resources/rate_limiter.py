"""Limits the rate of requests to each host that is not in `verifiedHosts`."""

import asyncio
import time
from dataclasses import dataclass, field

import ada_url

from legacy_crawler.model.task import ManagedResources, Task
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.robots import RobotsCache

MAX_HOST_QUEUES = 10_000


@dataclass
class _HostQueue:
    """The requests that wait for one host. A cancelled request leaves the queue."""

    interval_seconds: float
    last_request_time: float = field(default_factory=time.monotonic)
    """Initially the time of the robots.txt request."""
    length: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def wait_for_interval(self) -> None:
        self.length += 1
        try:
            async with self.lock:
                await asyncio.sleep(
                    self.last_request_time + self.interval_seconds - time.monotonic()
                )
                self.last_request_time = time.monotonic()
        finally:
            self.length -= 1


class HostRateLimiter:
    def __init__(self, task: Task, options: ManagedResources, robots: RobotsCache) -> None:
        verified = options.verified_hosts
        self._verified_hosts = task.start_hosts if verified is None else frozenset(verified)
        self._min_interval_seconds = 1 / options.unverified_requests_per_second
        self._robots = robots
        self._queues: dict[str, _HostQueue] = {}

    def estimate_wait_seconds(self, url: str) -> float:
        queue = self._queues.get(ada_url.URL(url).hostname)
        return (queue.length + 1) * queue.interval_seconds if queue else 0

    async def wait_for_host(self, url: str, identity: Identity) -> None:
        host = ada_url.URL(url).hostname
        if host in self._verified_hosts:
            return
        interval_seconds = max(
            self._min_interval_seconds, (await self._robots.get_rules(url, identity)).crawl_delay
        )
        if len(self._queues) > MAX_HOST_QUEUES:
            self._queues = {name: queue for name, queue in self._queues.items() if queue.length}
        queue = self._queues.setdefault(host, _HostQueue(interval_seconds))
        queue.interval_seconds = interval_seconds
        await queue.wait_for_interval()
