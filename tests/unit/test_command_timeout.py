import asyncio

import pytest

from legacy_crawler.browser.connection import COMMAND_TIMEOUT_SECONDS, apply_command_timeout


async def simulate_clock_steps(step_seconds, step_count):
    loop = asyncio.get_running_loop()
    now = loop.time()
    loop.time = lambda: now
    async with apply_command_timeout():
        for _ in range(step_count):
            now += step_seconds
            for _ in range(5):
                await asyncio.sleep(0)
    return "completed"


def test_command_timeout_expires_while_process_runs():
    with pytest.raises(TimeoutError):
        asyncio.run(simulate_clock_steps(1.1, COMMAND_TIMEOUT_SECONDS))


def test_command_timeout_does_not_count_suspension():
    assert asyncio.run(simulate_clock_steps(40, 1)) == "completed"
