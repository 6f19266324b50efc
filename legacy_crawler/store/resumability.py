"""Decides whether resuming a stopped run could do anything."""

from sqlalchemy import select

from legacy_crawler.store.failed_pages import count_pages
from legacy_crawler.store.run import Run, RunInfo, Status
from legacy_crawler.store.schema import progress


def can_resume(run: Run, info: RunInfo) -> bool:
    """A run that was interrupted can always be brought to its end. A failed one needs work."""
    if info.status is Status.SUCCEEDED:
        return False
    if info.status is not Status.FAILED or info.finished_at is None or info.queued:
        return True
    [row] = run.fetch_rows(select(progress.c.provisional).filter_by(run=run.number))
    # With only good records, what failed was a final step, such as writing a feed.
    return bool(row.provisional) or info.records > info.failed or _has_retryable_pages(run)


def _has_retryable_pages(run: Run) -> bool:
    """Downloads and pages that robots.txt disallows would only fail again."""
    with run.database.read() as connection:
        counts = count_pages(connection, run.number)
    return bool(counts.failure_counts or (counts.page_count and not counts.has_loaded_page))
