"""Reads and writes a run from an export's threads, and waits for a store that is unavailable."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

lazy from legacy_crawler.store import Run

type RunWithRetry = Callable[[Callable[[], Any]], Coroutine[Any, Any, Any]]

BATCH_BYTES = 1024 * 1024


class RunAccess:
    """Create it on the event loop, and call its methods on other threads."""

    def __init__(self, run: Run, run_with_retry: RunWithRetry | None) -> None:
        self.run = run
        self._run_with_retry = run_with_retry
        self._loop = asyncio.get_running_loop()

    def call_store[T](self, operation: Callable[[], T]) -> T:
        """`operation` may be called several times."""
        if self._run_with_retry is None:
            return operation()
        future = asyncio.run_coroutine_threadsafe(self._run_with_retry(operation), self._loop)
        result: T = future.result()
        return result

    def iterate_records(
        self, *, offset: int = 0, limit: int | None = None, desc: bool = False
    ) -> Iterator[bytes]:
        """Like `Run.iterate_records`, but continue after the last record if a read fails."""
        read_count = 0
        open_iterator: Iterator[bytes] | None = None

        def read_batch() -> list[bytes]:
            nonlocal open_iterator
            records = open_iterator or self.run.iterate_records(
                offset=offset + read_count, limit=limit and limit - read_count, desc=desc
            )
            open_iterator = None  # A generator that has raised cannot continue.
            batch, size_bytes = [], 0
            while size_bytes < BATCH_BYTES and (record := next(records, None)):
                batch.append(record)
                size_bytes += len(record)
            open_iterator = records
            return batch

        while batch := self.call_store(read_batch):
            read_count += len(batch)
            yield from batch
