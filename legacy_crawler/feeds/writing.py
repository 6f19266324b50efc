"""Writes a run to its feeds, through Scrapy's storages and off the event loop."""

import asyncio
import fcntl
import logging
import os
import stat
import sys
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from itertools import chain, count, islice
from typing import Any, cast

from scrapy import signals
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage
lazy from scrapy.crawler import Crawler

from legacy_crawler.feeds import uris
from legacy_crawler.feeds.feed import Feed
from legacy_crawler.feeds.file_export import FileExport
from legacy_crawler.feeds.file_storage import AtomicFileStorage
from legacy_crawler.feeds.recovery import build_export_command, build_recovery_command
from legacy_crawler.feeds.run_access import RunAccess, RunWithRetry
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.urls import strip_feed_credentials
lazy from legacy_crawler.store import Run

logger = logging.getLogger(__name__)


async def write_feeds(
    feeds: list[Feed],
    run: Run,
    *,
    partial: bool,
    once: bool = False,
    crawler: Crawler | None = None,
    run_with_retry: RunWithRetry | None = None,
) -> list[str]:
    """Write every feed, and return a description of each stored file.

    Raises `UserError` after the last feed if any failed. With `once`, the files are recorded in
    the store, and a resumed run appends only the rows that a file does not have yet. `crawler`
    receives the signals and stats of Scrapy's `FeedExporter`, which does not exist in a crawl
    without feeds. Every store operation goes through `run_with_retry`.
    """
    if not feeds:
        return []
    writer = FeedWriter(
        RunAccess(run, run_with_retry),
        crawler,
        is_partial=partial,
        has_journal=once and not partial,
    )
    return await writer.write_feeds(feeds)


class FeedWriter:
    def __init__(
        self, access: RunAccess, crawler: Crawler | None, *, is_partial: bool, has_journal: bool
    ) -> None:
        self._access = access
        self._run = access.run
        self._crawler = crawler
        self._is_partial = is_partial
        self._has_journal = has_journal
        self._stored_files: list[str] = []
        self._error_lines: list[str] = []

    async def write_feeds(self, feeds: list[Feed]) -> list[str]:
        pending: list[tuple[Feed, FeedSlot]] = []
        for feed in feeds:
            with self._record_error(feed):
                if self._is_partial and feed.is_stdout and _is_stdout_appended_to_data():
                    logger.warning(
                        "Standard output is appended to a file, so it does not get the rows of an "
                        "incomplete run. Export them with: %s",
                        build_export_command(
                            self._run, profile=getattr(feed.spider, "profile", None)
                        ),
                    )
                else:
                    pending.append((feed, await self._create_slot(feed, 1)))
        slots = [slot for _, slot in pending]
        await self._send_signal(signals.feed_slots_initialized, slots=slots)
        for feed, slot in pending:
            with self._record_error(feed):
                await self._write_batches(feed, slot)
        await self._send_signal(signals.feed_exporter_closed)
        if self._error_lines:
            stored_lines = [f"Stored {file}" for file in self._stored_files]
            raise UserError("\n".join([*stored_lines, *self._error_lines]))
        return self._stored_files

    @contextmanager
    def _record_error(self, feed: Feed) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Storages, exporters and hooks may be user code.
            if feed.is_stdout and isinstance(error, BrokenPipeError):
                # The reader, such as `head`, closed the pipe. Python must not flush to it at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return
            name = strip_feed_credentials(feed.build_batch_template())
            self._error_lines += [
                f"Could not write {name}: {uris.describe_error(error, feed.template)}",
                "The results are still in the store. Fix the error, then export them with:",
                f"  {build_recovery_command(self._run, feed, partial=self._is_partial)}",
            ]

    async def _create_slot(self, feed: Feed, batch_id: int) -> FeedSlot:
        uri = feed.build_uri(batch_id)
        if self._is_partial and not _is_stream(feed, uri):
            uri = uris.build_partial_uri(uri)
        return await asyncio.to_thread(feed.create_slot, uri, batch_id, overwrite=self._is_partial)

    async def _write_batches(self, feed: Feed, slot: FeedSlot) -> None:
        items = feed.iterate_items(self._access)
        column_paths = await asyncio.to_thread(feed.list_page_columns, self._access)
        batch_size = feed.options["batch_item_count"] or None
        for batch_id in count(1):
            first_items = await asyncio.to_thread(list, islice(items, 1))
            if not first_items and (batch_id > 1 or not slot.store_empty):
                break
            if batch_id > 1:
                slot = await self._create_slot(feed, batch_id)
            export = FileExport(feed, slot, column_paths)
            if self._has_journal and not _is_stream(feed, slot.uri):
                export.enable_journal(self._access, first_row=(batch_id - 1) * (batch_size or 0))
            batch = islice(chain(first_items, items), batch_size)
            await self._write_batch(feed, slot, export.write_items(batch))
        if not self._is_partial:
            _remove_partial_files(feed, min_batch_count=batch_id)

    async def _write_batch(self, feed: Feed, slot: FeedSlot, export: Awaitable[None]) -> None:
        try:
            await export
        except Exception as error:
            if isinstance(error, FileExistsError):
                self._increment_stat("conflicts", slot)
            await self._close_slot(slot, "failed_count")
            raise
        name = "standard output" if feed.is_stdout else strip_feed_credentials(slot.uri)
        unit = "row" if slot.itemcount == 1 else "rows"
        self._stored_files.append(f"{name} ({slot.itemcount:,} {unit})")
        await self._close_slot(slot, "success_count")

    async def _close_slot(self, slot: FeedSlot, outcome_stat: str) -> None:
        self._increment_stat("item_count", slot, slot.itemcount)
        self._increment_stat(outcome_stat, slot)
        await self._send_signal(signals.feed_slot_closed, slot=slot)

    def _increment_stat(self, name: str, slot: FeedSlot, amount: int = 1) -> None:
        storage_class: type[Any] = type(slot.storage)
        if storage_class is AtomicFileStorage:  # Users' monitors read Scrapy's stats keys.
            storage_class = FileFeedStorage
        if self._crawler:
            self._crawler.stats.inc_value(f"feedexport/{name}/{storage_class.__name__}", amount)

    async def _send_signal(self, signal: object, **arguments: Any) -> None:
        if self._crawler:
            await self._crawler.signals.send_catch_log_async(signal, **arguments)


def _is_stream(feed: Feed, uri: str) -> bool:
    storage = _create_local_storage(feed, uri)
    return storage.is_stream if storage else feed.is_stdout


def _is_stdout_appended_to_data() -> bool:
    """Whether the shell's `>>` adds standard output to a file that is not empty."""
    try:
        descriptor = sys.stdout.fileno()
    except OSError:  # A host program replaced it with an object in memory.
        return False
    status = os.fstat(descriptor)
    is_appended = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND
    return bool(is_appended and stat.S_ISREG(status.st_mode) and status.st_size)


def _remove_partial_files(feed: Feed, min_batch_count: int) -> None:
    """A partial run may have written more batches than the complete one."""
    for batch_id in count(1):
        storage = _create_local_storage(feed, uris.build_partial_uri(feed.build_uri(batch_id)))
        if storage and storage.file_path.is_file():
            storage.file_path.unlink(missing_ok=True)
        elif batch_id >= min_batch_count:
            return


def _create_local_storage(feed: Feed, uri: str) -> AtomicFileStorage | None:
    is_local = issubclass(feed.storage_class, AtomicFileStorage)
    return cast("AtomicFileStorage", feed.create_storage(uri)) if is_local else None
