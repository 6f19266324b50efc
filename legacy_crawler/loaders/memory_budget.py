"""Bounds the total size of the large pages that are being parsed or visited.

A page takes many times its size in Python and in the shared tab. A large body therefore stays on
disk until its size is reserved. No page waits while it holds a reservation, so none can deadlock.
"""

import asyncio

from legacy_crawler.model import limits
from legacy_crawler.net.body_buffer import MAX_IN_MEMORY_BYTES

MAX_RESERVED_BYTES = 48 * limits.MEGABYTE


class MemoryBudget:
    def __init__(self, max_bytes: int = MAX_RESERVED_BYTES) -> None:
        self.reserved_bytes = 0
        self._max_bytes = max_bytes
        self._queue_lock = asyncio.Lock()
        self._released = asyncio.Event()

    async def acquire_bytes(self, byte_count: int) -> None:
        """First in, first out. A page larger than the budget waits until it is the only one."""
        async with self._queue_lock:
            while self.reserved_bytes and self.reserved_bytes + byte_count > self._max_bytes:
                self._released.clear()
                await self._released.wait()
            self.reserved_bytes += byte_count

    def release_bytes(self, byte_count: int) -> None:
        self.reserved_bytes -= byte_count
        self._released.set()


class MemoryReservation:
    """One page's part of the budget."""

    def __init__(self, budget: MemoryBudget) -> None:
        self._budget = budget
        self._byte_count = 0
        self._is_closed = False
        self._lock = asyncio.Lock()

    async def reserve_bytes(self, byte_count: int) -> None:
        """Only the first large body is reserved: a worker may download its page repeatedly."""
        if byte_count <= MAX_IN_MEMORY_BYTES:
            return
        async with self._lock:
            if not self._byte_count:
                await self._budget.acquire_bytes(byte_count)
                self._byte_count = byte_count
        if self._is_closed:  # A worker's download can outlive its page.
            self.close()

    def close(self) -> None:
        self._is_closed = True
        self._budget.release_bytes(self._byte_count)
        self._byte_count = 0
