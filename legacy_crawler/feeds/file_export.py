"""Writes one file of a feed, through its exporter and its storage."""

import asyncio
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any, cast

from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FeedSlot, FTPFeedStorage, GCSFeedStorage, S3FeedStorage
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.defer import ensure_awaitable

from legacy_crawler.feeds.feed import Feed
from legacy_crawler.feeds.file_ranges import describe_file_range
from legacy_crawler.feeds.file_storage import AtomicFileStorage
from legacy_crawler.feeds.formats.base import RowExporter
from legacy_crawler.feeds.formats.columns import ColumnPath
from legacy_crawler.feeds.journal import FeedJournal
from legacy_crawler.feeds.run_access import RunAccess
from legacy_crawler.model.urls import strip_feed_credentials

UPLOAD_STORAGES = (S3FeedStorage, FTPFeedStorage, GCSFeedStorage)
ITEMS_PER_CHUNK = 5000
"""Each chunk is one call in a thread. An export can be cancelled between chunks."""


class FileExport:
    def __init__(self, feed: Feed, slot: FeedSlot, column_paths: Sequence[ColumnPath]) -> None:
        self._feed = feed
        self._slot = slot
        self._column_paths = column_paths
        self._local_storage = slot.storage if isinstance(slot.storage, AtomicFileStorage) else None
        # With the modes append and create, a resumed run must not write the file a second time.
        self._is_written_once = (
            self._local_storage.write_mode in ("ab", "xb")
            if self._local_storage
            else feed.options["mode"] == "append"
        )
        self._journal: FeedJournal | None = None

    def enable_journal(self, access: RunAccess, first_row: int) -> None:
        """Record the file in the store if it is written once, or is a full copy of its records."""
        storage, is_lossless = self._local_storage, self._feed.is_lossless
        if not storage:
            # An upload cannot be read back, so it counts only if no other run can overwrite it.
            is_upload = type(self._slot.storage) in UPLOAD_STORAGES
            is_lossless = is_lossless and is_upload and access.run.id in self._slot.uri
        if is_lossless or self._is_written_once:
            uri = strip_feed_credentials(self._slot.uri)
            destination = storage.file_path.resolve() if storage else uri
            self._journal = FeedJournal(access, destination, first_row, is_lossless=is_lossless)

    async def write_items(self, items: Iterator[Any]) -> None:
        try:
            if self._journal:
                await self._write_with_journal(self._journal, items)
            else:
                await self._write_file(items)
        finally:
            if self._local_storage:
                self._local_storage.close()

    async def _write_with_journal(self, journal: FeedJournal, items: Iterator[Any]) -> None:
        storage, slot = self._local_storage, self._slot
        skipped_count, file_range = 0, None
        if self._is_written_once:
            if storage:
                await asyncio.to_thread(storage.lock_directory)
                storage.staging_name = journal.staging_name
            if (
                appended_count := await asyncio.to_thread(journal.recover_appended_rows)
            ) is not None:
                skipped_count = await asyncio.to_thread(_skip_items, items, appended_count)
                if not (next_items := await asyncio.to_thread(list, islice(items, 1))):
                    slot.itemcount = skipped_count
                    return
                items = chain(next_items, items)

        def record_pending_segment(descriptor: int) -> None:
            nonlocal file_range
            assert storage
            path = storage.file_path.resolve()
            file_range = describe_file_range(path, descriptor, storage.previous_size_bytes)
            if self._is_written_once:
                journal.record_segment(slot.itemcount, file_range, is_stored=False)

        if storage:
            storage.before_publish = record_pending_segment
        await self._write_file(items)
        await asyncio.to_thread(journal.record_segment, slot.itemcount, file_range, is_stored=True)
        slot.itemcount += skipped_count

    async def _write_file(self, items: Iterator[Any]) -> None:
        feed, slot, storage = self._feed, self._slot, self._slot.storage
        with ExitStack() as cleanup:
            file: IO[bytes]
            if type(storage) in UPLOAD_STORAGES:
                # Their `open` creates a named temporary file, which SIGKILL would leave behind.
                file = cleanup.enter_context(TemporaryFile(dir=slot.settings["FEED_TEMPDIR"]))
            else:
                file = await ensure_awaitable(storage.open(feed.spider))
            plugins = feed.options.get("postprocessing")
            postprocessor = PostProcessingManager(plugins, file, feed.options) if plugins else None
            slot.file = cast("IO[bytes]", postprocessor or file)
            slot.exporter = feed.create_exporter(slot.file, self._column_paths)
            if isinstance(slot.exporter, RowExporter):
                cleanup.callback(slot.exporter.close)
            slot.itemcount = await _export_items(slot.exporter, items)
            if postprocessor:
                await asyncio.to_thread(postprocessor.close)
            if feed.is_stdout:
                file.flush()
            await ensure_awaitable(storage.store(file))


def _skip_items(items: Iterator[Any], max_count: int) -> int:
    return sum(1 for _ in islice(items, max_count))


async def _export_items(exporter: BaseItemExporter, items: Iterator[Any]) -> int:
    loop = asyncio.get_running_loop()

    def wait_for_result(result: Awaitable[None] | None) -> None:
        """An exporter's methods may be coroutines, which must run on the event loop."""
        if asyncio.iscoroutine(result):
            asyncio.run_coroutine_threadsafe(result, loop).result()

    def export_chunk() -> int:
        chunk_size = 0
        for item in islice(items, ITEMS_PER_CHUNK):
            if result := exporter.export_item(item):
                wait_for_result(result)
            chunk_size += 1
        return chunk_size

    item_count = 0
    await asyncio.to_thread(lambda: wait_for_result(exporter.start_exporting()))
    while chunk_size := await asyncio.to_thread(export_chunk):
        item_count += chunk_size
    await asyncio.to_thread(lambda: wait_for_result(exporter.finish_exporting()))
    return item_count
