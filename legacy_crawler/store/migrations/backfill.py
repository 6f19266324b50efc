"""Derives request ids and completed requests from the Request objects that format 1 stored.

This reads a whole run, so it is deferred until the run is opened, and commits in batches. The
run's row in `pending_backfills` is the checkpoint, and is deleted at the end.
"""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from sqlalchemy import Column, Connection, bindparam, exists, select

from legacy_crawler.store.migrations.request_objects import parse_completed_row
from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import (
    completed_requests,
    pending_backfills,
    provisional_records,
    records,
    referrers,
)

# Request ids are random, so a small batch would rewrite an index page for each row.
BATCH_ROW_COUNT = 10_000

type CompletedRow = dict[str, Any]


def backfill_run(run: Run) -> None:
    """Return once the backfill is complete. Any number of processes may call this at once."""
    while (position := _read_checkpoint(run)) is not None:
        batch = run.iterate_records(offset=position, limit=BATCH_ROW_COUNT)
        if rows := [*map(parse_completed_row, batch)]:
            _commit_record_batch(run, position, rows)
        else:
            _backfill_pages_without_records(run, position)


def _read_checkpoint(run: Run) -> int | None:
    query = select(pending_backfills.c.record_position).filter_by(run=run.number)
    with run.database.read() as connection:
        return connection.execute(query).scalar()


def _move_checkpoint(run: Run, connection: Connection, old: int, new: int) -> bool:
    """Lock and update the checkpoint. Return False if another process has moved it."""
    update = pending_backfills.update().filter_by(run=run.number, record_position=old)
    return bool(connection.execute(update.values(record_position=new)).rowcount)


def _commit_record_batch(run: Run, position: int, rows: Sequence[CompletedRow | None]) -> None:
    request_ids = [
        {"record_position": record_position, "request_id": row["id"]}
        for record_position, row in enumerate(rows, position)
        if row
    ]
    update = records.update().filter_by(run=run.number, position=bindparam("record_position"))
    with run.database.write() as connection:
        if _move_checkpoint(run, connection, position, position + len(rows)) and request_ids:
            connection.execute(update, request_ids)
            _insert_completed_rows(run, connection, [row for row in rows if row])


def _backfill_pages_without_records(run: Run, position: int) -> None:
    """Add the provisional pages, and the pages that are known only as referrers."""
    is_completed = exists().where(
        completed_requests.c.run == run.number, completed_requests.c.id == referrers.c.id
    )
    for request_objects in (
        _iterate_values(run, provisional_records.c.page_position, provisional_records.c.record),
        _iterate_values(run, referrers.c.id, referrers.c.request, ~is_completed),
    ):
        rows = filter(None, map(parse_completed_row, request_objects))
        for batch in batched(rows, BATCH_ROW_COUNT, strict=False):
            with run.database.write() as connection:
                if not _move_checkpoint(run, connection, position, position):
                    return
                _insert_completed_rows(run, connection, batch)
    with run.database.write() as connection:
        connection.execute(pending_backfills.delete().filter_by(run=run.number))


def _iterate_values(
    run: Run, key_column: Column[Any], value_column: Column[bytes], *conditions: Any
) -> Iterator[bytes]:
    """Read a few rows at a time, since each can hold a page function's whole result."""
    query = select(key_column, value_column).filter_by(run=run.number).where(*conditions)
    query = next_query = query.order_by(key_column).limit(10)
    while rows := run.fetch_rows(next_query):
        yield from (value for _, value in rows)
        next_query = query.where(key_column > rows[-1][0])


def _insert_completed_rows(run: Run, connection: Connection, rows: Sequence[CompletedRow]) -> None:
    insert = run.database.build_insert(completed_requests).on_conflict_do_nothing()
    connection.execute(insert, [{"run": run.number, **row} for row in rows])
