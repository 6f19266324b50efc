"""Deletes a task's old runs, as `LEGACY_KEEP_RUNS` or `LEGACY_KEEP_EXPORTED_RUNS` says."""

from contextlib import closing

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from sqlalchemy import select

from legacy_crawler.feeds.file_ranges import is_range_intact
from legacy_crawler.feeds.paging import LAYOUT_NAMESPACE
from legacy_crawler.store import Run, RunInfo, Store
from legacy_crawler.store.feed_segments import read_segments
from legacy_crawler.store.schema import key_values, snapshots


def delete_old_runs(store: Store, task_id: str, settings: BaseSettings) -> None:
    """An explicit `LEGACY_KEEP_RUNS`, even 0, overrides `LEGACY_KEEP_EXPORTED_RUNS`."""

    def can_delete(info: RunInfo) -> bool:
        with closing(store.open_run(info.id)) as run:
            return not _has_data_outside_records(run) and _are_records_in_feeds(run, info.records)

    if (count := settings.getint("LEGACY_KEEP_RUNS")) > 0:
        store.keep_latest_runs(task_id, count)
    elif (settings.getpriority("LEGACY_KEEP_RUNS") or 0) > SETTINGS_PRIORITIES["addon"]:
        return
    elif (count := settings.getint("LEGACY_KEEP_EXPORTED_RUNS")) > 0:
        store.keep_latest_runs(task_id, count, can_delete)


def _has_data_outside_records(run: Run) -> bool:
    queries = (
        select(snapshots.c.run).filter_by(run=run.number),
        select(key_values.c.run)
        .filter_by(run=run.number)
        .where(key_values.c.namespace != LAYOUT_NAMESPACE),
    )
    return any(run.fetch_rows(query.limit(1)) for query in queries)


def _are_records_in_feeds(run: Run, record_count: int) -> bool:
    """A local file is read, since it may have been overwritten or deleted in the meantime."""
    covered_count = 0
    for segment in read_segments(run):
        end_row = segment.first_row + segment.row_count
        if (
            segment.is_stored
            and segment.is_lossless
            and segment.first_row <= covered_count < end_row
            and (segment.file_range is None or is_range_intact(segment.file_range))
        ):
            covered_count = end_row
    return covered_count >= record_count
