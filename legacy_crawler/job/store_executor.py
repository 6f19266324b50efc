"""The store's own thread, so that the event loop never waits for a disk or a database."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from legacy_crawler.store import StoreError

logger = logging.getLogger(__name__)

RETRY_TIMEOUT_SECONDS = 5
RETRY_INTERVAL_SECONDS = 0.5
# An attempt that took longer was suspended, which does not count towards a timeout.
MAX_ATTEMPT_SECONDS = 30


class StoreExecutor:
    def __init__(self) -> None:
        self.outage_timeout_seconds: float = 0
        """How long to wait for a store whose connection is lost. It may change during a wait."""
        self._executor = ThreadPoolExecutor(1, "store")

    async def run_operation[T](
        self, operation: Callable[..., T], *arguments: Any, **keywords: Any
    ) -> T:
        bound = partial(operation, *arguments, **keywords)
        return await asyncio.get_running_loop().run_in_executor(self._executor, bound)

    async def run_with_retry[T](
        self, operation: Callable[[], T], before_retry: Callable[[], object] | None = None
    ) -> T:
        """Call `operation`, and retry it on `StoreError`.

        A transient error is raised again after `outage_timeout_seconds`, and any other after
        `RETRY_TIMEOUT_SECONDS`.
        """
        waited_seconds = 0.0
        while True:
            started_at = time.monotonic()
            try:
                if waited_seconds and before_retry:
                    await self.run_operation(before_retry)
                result = await self.run_operation(operation)
            except StoreError as error:
                timeout_seconds = self.outage_timeout_seconds if error.is_transient else 0
                if waited_seconds > max(timeout_seconds, RETRY_TIMEOUT_SECONDS):
                    self.outage_timeout_seconds = 0  # The final steps must not each wait again.
                    raise
                if not waited_seconds:
                    logger.warning("%s. Waiting for it.", str(error).rstrip("."))
                waited_seconds += min(time.monotonic() - started_at, MAX_ATTEMPT_SECONDS)
                waited_seconds += RETRY_INTERVAL_SECONDS
                await asyncio.sleep(RETRY_INTERVAL_SECONDS)
            else:
                if waited_seconds:
                    logger.info("The store is available again after %.0f s.", waited_seconds)
                return result

    def close(self) -> None:
        self._executor.shutdown(wait=False)
