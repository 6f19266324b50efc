"""Reads which pages of a run answered 400 or above. A partial index holds only those pages."""

from typing import Any

from sqlalchemy import func, select

from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import IS_ERROR_STATUS, completed_requests


def count_error_statuses(run: Run, *, includes_failed: bool = True) -> dict[int, int]:
    """Return the number of pages for each status, the most common first."""
    status = completed_requests.c.response_status
    query = select(status, func.count()).where(*_build_filter(run, includes_failed))
    rows = run.fetch_rows(query.group_by(status).order_by(func.count().desc(), status))
    return {row[0]: row[1] for row in rows}


def list_status_urls(
    run: Run, status: int, limit: int, *, includes_failed: bool = True
) -> list[str]:
    """Return up to `limit` URLs that answered the error `status`."""
    query = select(completed_requests.c.url).where(*_build_filter(run, includes_failed))
    rows = run.fetch_rows(query.filter_by(response_status=status).limit(limit))
    return sorted(row.url for row in rows)


def _build_filter(run: Run, includes_failed: bool) -> list[Any]:
    # SQLite uses a partial index only if the query repeats its condition.
    conditions = [completed_requests.c.run == run.number, IS_ERROR_STATUS]
    return conditions if includes_failed else [*conditions, ~completed_requests.c.is_failed]
