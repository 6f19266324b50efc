"""Marks the pages that met a sign-in form, those committed before it was recognised included."""

from collections import Counter

import orjson
from sqlalchemy import select

from legacy_crawler.model import sign_in
from legacy_crawler.model.outcome import Failure
from legacy_crawler.model.request import Request, compute_request_id
from legacy_crawler.store.schema import completed_requests, password_redirects, records
from legacy_crawler.store.transaction import RunTransaction


def record_password_redirect(
    transaction: RunTransaction, request: Request, target: str
) -> Counter[str]:
    """Call once the page is written. Return the stats to increment."""
    target_id, run = compute_request_id(target), transaction.run
    connection, url_id = transaction.connection, sign_in.compute_url_id(request)
    rows = select(password_redirects).filter_by(run=run.number, target_id=target_id)
    query = rows.with_only_columns(password_redirects.c.url_id).distinct()
    url_ids = set(connection.scalars(query.limit(sign_in.MIN_REDIRECT_COUNT)))
    insert = run.database.build_insert(password_redirects).on_conflict_do_nothing()
    row = {"target_id": target_id, "url_id": url_id, "request_id": request.id}
    transaction.insert_rows(insert, [row])
    request_ids = []
    if len(url_ids) == sign_in.MIN_REDIRECT_COUNT:
        request_ids = [request.id]
    elif len(url_ids | {url_id}) == sign_in.MIN_REDIRECT_COUNT:
        request_ids = [row.request_id for row in connection.execute(rows)]
    return sum((_mark_page(transaction, request_id) for request_id in request_ids), Counter())


def _mark_page(transaction: RunTransaction, request_id: str) -> Counter[str]:
    connection, key = transaction.connection, {"run": transaction.run.number, "id": request_id}
    row = connection.execute(select(completed_requests).filter_by(**key)).first()
    if row is None or row.failure == Failure.SIGN_IN_FORM:
        return Counter()
    stats = Counter([sign_in.SIGN_IN_STATS_KEY])
    changes: dict[str, object] = {"failure": Failure.SIGN_IN_FORM.value}
    if _add_error_to_records(transaction, request_id) and not row.is_failed:
        transaction.progress.failed += 1
        stats[f"error:{sign_in.SIGN_IN_CAUSE}"] += 1
        changes |= {"is_failed": True, "error_info": sign_in.SIGN_IN_ERROR}
    changes["stats"] = orjson.dumps(stats + Counter(orjson.loads(row.stats)))
    connection.execute(completed_requests.update().filter_by(**key).values(changes))
    return stats


def _add_error_to_records(transaction: RunTransaction, request_id: str) -> bool:
    """Return whether the page has a record."""
    connection, run_number = transaction.connection, transaction.run.number
    query = select(records).filter_by(run=run_number, request_id=request_id)
    rows = connection.execute(query).all()
    for row in rows:
        record = orjson.loads(row.record)
        record["errorInfo"] = f"{record.get('errorInfo') or ''}\n{sign_in.SIGN_IN_ERROR}".lstrip()
        update = records.update().filter_by(run=run_number, position=row.position)
        connection.execute(update.values(record=orjson.dumps(record)))
    return bool(rows)
