"""The bound on the bytes of large pages in flight."""

import asyncio
import random
from contextlib import closing

from legacy_crawler.loaders.memory_budget import MemoryBudget, MemoryReservation
from legacy_crawler.model.limits import MEGABYTE

MAX_BYTES = 10 * MEGABYTE


def test_random_pages_all_finish_within_the_budget_despite_cancellations():
    rng, budget, violations = random.Random(1), MemoryBudget(MAX_BYTES), []

    async def visit_page(byte_count):
        with closing(MemoryReservation(budget)) as reservation:
            await asyncio.gather(*(reservation.reserve_bytes(byte_count) for _ in range(2)))
            if budget.reserved_bytes > max(MAX_BYTES, byte_count):
                violations.append(budget.reserved_bytes)
            for _ in range(rng.randrange(5)):
                await asyncio.sleep(0)

    async def visit_pages():
        visits = [
            asyncio.create_task(visit_page(rng.randrange(2, 14) * MEGABYTE)) for _ in range(200)
        ]
        for visit in rng.sample(visits, 50):
            await asyncio.sleep(0)
            visit.cancel()
        return await asyncio.wait_for(asyncio.gather(*visits, return_exceptions=True), 30)

    assert asyncio.run(visit_pages()).count(None) >= 150
    assert violations == []
    assert budget.reserved_bytes == 0


def test_small_page_does_not_wait_and_closed_reservation_keeps_no_bytes():
    budget = MemoryBudget(MAX_BYTES)

    async def reserve_pages():
        holder, waiter, small = (MemoryReservation(budget) for _ in range(3))
        await holder.reserve_bytes(MAX_BYTES)
        waiting = asyncio.create_task(waiter.reserve_bytes(MAX_BYTES))
        await asyncio.sleep(0)
        await asyncio.wait_for(small.reserve_bytes(MEGABYTE), 30)
        assert not waiting.done()
        waiter.close()
        holder.close()
        await waiting

    asyncio.run(reserve_pages())
    assert budget.reserved_bytes == 0
