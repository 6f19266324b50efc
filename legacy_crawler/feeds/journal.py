"""Records in the store what a crawl writes to a feed, so that no row is appended twice.

A local file is published in four steps, under the lock of its directory:

1. The new content gets a staging name, which depends only on the run and the file.
2. Its segment is recorded as pending.
3. The staging file is renamed to the feed's name.
4. The segment is recorded as stored.

After a kill, a pending segment was therefore published only if the staging file is gone.
"""

import logging
import socket
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from legacy_crawler.feeds.file_ranges import is_range_intact
from legacy_crawler.feeds.run_access import RunAccess
lazy from legacy_crawler.store import Run
lazy from legacy_crawler.store.feed_segments import (
    FeedSegment,
    FileRange,
    delete_segment,
    hash_destination,
    read_segments,
    write_segment,
)

logger = logging.getLogger(__name__)


class FeedJournal:
    """The journal of one file or remote URI. Its methods block."""

    def __init__(
        self, access: RunAccess, destination: Path | str, first_row: int, *, is_lossless: bool
    ) -> None:
        self._access = access
        self._destination = destination
        self._destination_hash = hash_destination(str(destination))
        self._first_row = first_row
        self._is_lossless = is_lossless
        self.staging_name = f".feed-{hash_destination(f'{access.run.id}{destination}')[:16]}.tmp"

    def recover_appended_rows(self) -> int | None:
        """Resolve an interrupted append, and return how many rows the destination already has.

        Return None if it has no segment of the run. Later segments begin after these rows.
        """
        run, call = self._access.run, self._access.call_store
        segments = call(partial(read_segments, run, self._destination_hash))
        if isinstance(self._destination, Path):
            record_count = call(run.get_info).records
            # Stores of format 1 have a marker file instead of a segment.
            marker_path = run.directory / f"appended-{record_count}-{self._destination_hash}"
            if marker_path.exists() and self._destination.exists():
                return sys.maxsize
            staging_path = self._destination.with_name(self.staging_name)
            if staging_path.exists():
                for segment in [segment for segment in segments if not segment.is_stored]:
                    call(partial(delete_segment, run, segment))
                    segments.remove(segment)
                staging_path.unlink()
        end_row, has_segment = self._first_row, False
        for segment in segments:
            if segment.first_row <= end_row and _is_in_destination(segment):
                end_row, has_segment = max(end_row, segment.first_row + segment.row_count), True
                if not segment.is_stored:
                    call(partial(write_segment, run, replace(segment, is_stored=True)))
        if any(
            segment.is_stored
            and segment.machine == socket.gethostname()
            and segment.first_row + segment.row_count > end_row
            for segment in segments
        ):
            logger.warning(
                "%s was deleted or changed after this run wrote to it, so it gets the rows again.",
                self._destination,
            )
        appended_count, self._first_row = end_row - self._first_row, end_row
        return appended_count if has_segment else None

    def record_segment(
        self, row_count: int, file_range: FileRange | None, *, is_stored: bool
    ) -> None:
        segment = FeedSegment(
            destination_hash=self._destination_hash,
            machine=socket.gethostname(),
            first_row=self._first_row,
            row_count=row_count,
            is_lossless=self._is_lossless,
            file_range=file_range,
            is_stored=is_stored,
        )
        self._access.call_store(partial(write_segment, self._access.run, segment))


def is_written_by_run(path: Path, run: Run) -> bool:
    """Whether the file at `path` has rows that `run` wrote to it."""
    return any(map(_is_in_destination, read_segments(run, hash_destination(str(path.resolve())))))


def _is_in_destination(segment: FeedSegment) -> bool:
    """A local file is read, since it may have been deleted or replaced. An upload cannot be."""
    return segment.file_range is None or is_range_intact(segment.file_range)
