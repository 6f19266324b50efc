"""Counts a run's failed pages, and puts them back into the queue in place of their records."""

from collections import Counter
from dataclasses import replace
from http import HTTPStatus
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Connection, and_, func, select

from legacy_crawler.model.load_errors import build_status_error
from legacy_crawler.model.outcome import Failure, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.model.run_failure import FAILURE_DESCRIPTIONS, PageCounts
from legacy_crawler.store.schema import completed_requests as completed
from legacy_crawler.store.schema import password_redirects, records, stats
from legacy_crawler.store.serialization import deserialize_request, serialize_request
from legacy_crawler.store.transaction import RunTransaction

BATCH_ROW_COUNT = 500


def build_failure_columns(request: Request, rank: int, outcome: Outcome) -> dict[str, Any]:
    """Return the columns of `completed_requests` that `requeue_failed_pages` needs."""
    is_error_status = (outcome.response_status or 0) >= HTTPStatus.BAD_REQUEST
    if not (outcome.failed or outcome.failure or outcome.password_page or is_error_status):
        return {"rank": None, "failure": None, "stats": None}
    return {
        "rank": rank,
        "failure": outcome.failure and outcome.failure.value,
        "stats": orjson.dumps(outcome.stats),
        "request": serialize_request(request),
    }


def count_pages(connection: Connection, run_number: int) -> PageCounts:
    query = select(completed.c.failure, func.count()).filter_by(run=run_number, is_skipped=False)
    counts = dict(connection.execute(query.group_by(completed.c.failure)).all())
    query = select(stats.c.name, stats.c.total).filter_by(run=run_number).where(stats.c.total > 0)
    totals = Counter(dict(connection.execute(query).all()))
    return PageCounts(
        page_count=sum(counts.values()) - counts.get(Failure.EXEMPT, 0),
        failure_counts={key: counts[key] for key in FAILURE_DESCRIPTIONS if key in counts},
        has_loaded_page=totals["page:loaded"] > totals["page:error_status"],
        main_cause=_find_main_cause(totals),
    )


def _find_main_cause(totals: Counter[str]) -> str | None:
    for name, _ in totals.most_common():
        kind, _, detail = name.partition(":")
        if kind == "error":
            return detail
        if kind == "status":
            return str(build_status_error(int(detail)))
    return None


def requeue_failed_pages(transaction: RunTransaction, counts: PageCounts) -> Counter[str]:
    """Undo the pages that made the run fail, and return the changes of the stats."""
    is_failed: ColumnElement[bool] = completed.c.failure.in_(FAILURE_DESCRIPTIONS)
    if not counts.has_loaded_page:
        is_failed = completed.c.stats.is_not(None)
    is_failed = and_(completed.c.run == transaction.run.number, ~completed.c.is_skipped, is_failed)
    query = select(completed).where(is_failed).order_by(completed.c.id).limit(BATCH_ROW_COUNT)
    changes, last_id = Counter[str](), ""
    while rows := transaction.connection.execute(query.where(completed.c.id > last_id)).all():
        last_id = rows[-1].id
        _delete_pages(transaction, [row.id for row in rows])
        # By their ranks, a login sequence goes first again, and a page limit picks the same pages.
        transaction.add_requests(
            [(row.rank, _reset_retries(deserialize_request(row.request))) for row in rows]
        )
        transaction.progress.failed -= sum(row.is_failed for row in rows)
        for row in rows:
            changes.subtract(orjson.loads(row.stats))
    _close_position_gaps(transaction)
    return changes


def _reset_retries(request: Request) -> Request:
    return replace(
        request, retry_count=0, retry_times=[], proxy_retry_count=0, render_retry_count=0
    )


def _delete_pages(transaction: RunTransaction, request_ids: list[str]) -> None:
    connection, progress, run = transaction.connection, transaction.progress, transaction.run.number
    connection.execute(completed.delete().filter_by(run=run).where(completed.c.id.in_(request_ids)))
    delete = password_redirects.delete().filter_by(run=run)
    connection.execute(delete.where(password_redirects.c.request_id.in_(request_ids)))
    delete = records.delete().filter_by(run=run).where(records.c.request_id.in_(request_ids))
    owner_ids = connection.scalars(delete.returning(records.c.request_id)).all()
    progress.crawled -= len(request_ids)
    progress.outputted -= len(set(owner_ids))
    progress.records -= len(owner_ids)


def _close_position_gaps(transaction: RunTransaction) -> None:
    """The new positions are first negative, so that they cannot collide with old ones."""
    position, in_run = records.c.position, records.c.run == transaction.run.number
    row_number = func.row_number().over(order_by=position).label("row_number")
    numbered = select(position, row_number).where(in_run).subquery()
    is_moved = and_(position == numbered.c.position, position != numbered.c.row_number - 1)
    update = records.update().where(in_run)
    transaction.connection.execute(update.where(is_moved).values(position=-numbered.c.row_number))
    transaction.connection.execute(update.where(position < 0).values(position=-position - 1))
