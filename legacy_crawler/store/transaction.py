"""One exclusive transaction on a run, with the counters that it changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, CursorResult, Executable, Table, bindparam

from legacy_crawler.model.request import Request
from legacy_crawler.store import schema
from legacy_crawler.store.ranks import compute_forefront_rank
from legacy_crawler.store.run import Run
from legacy_crawler.store.serialization import serialize_request

MAX_ROWS_PER_INSERT = 2000


def build_run_filter(table: Table) -> ColumnElement[bool]:
    """For statements that are built once. `RunTransaction.execute` binds the run's number."""
    return table.c.run == bindparam("run_number")


@dataclass(slots=True)
class Counters:
    """A run's totals, over all nodes. Provisional pages are included."""

    crawled: int
    outputted: int
    """Pages that have at least one record."""
    failed: int
    queued: int
    """Requests in the queue, including the leased ones."""
    leased: int
    provisional: int


@dataclass(slots=True)
class Progress(Counters):
    """The columns of the table `progress` that the request queue maintains."""

    records: int
    position: int
    """The last sequence number."""
    cookies_version: int
    hosts_version: int
    """Increases with each change of the table `hosts`, so that nodes can cache it."""
    next_start_at: float
    seeded: bool


_PROGRESS_COLUMNS = [field.name for field in fields(Progress)]
_UPDATE_PROGRESS = schema.progress.update().where(build_run_filter(schema.progress))
_INSERT_REQUEST = schema.queue.insert()
_INSERT_RECORD = schema.records.insert()


class RunTransaction:
    def __init__(self, run: Run, connection: Connection, progress: Progress) -> None:
        self.run = run
        self.connection = connection
        self.progress = progress
        self.now = run.database.get_time()
        self.notices: list[str] = []
        """Lines to log if the transaction commits."""

    @classmethod
    @contextmanager
    def open(cls, run: Run) -> Iterator[RunTransaction]:
        with run.lock_progress() as (connection, row):
            before = {name: getattr(row, name) for name in _PROGRESS_COLUMNS}
            transaction = cls(run, connection, Progress(**before))
            yield transaction
            after = {name: getattr(transaction.progress, name) for name in _PROGRESS_COLUMNS}
            if changes := {name: value for name, value in after.items() if value != before[name]}:
                transaction.execute(_UPDATE_PROGRESS, **changes)

    def execute(self, statement: Executable, **values: Any) -> CursorResult[Any]:
        return self.connection.execute(statement, {"run_number": self.run.number, **values})

    def insert_rows(
        self, statement: Executable, rows: Iterable[Mapping[str, Any]]
    ) -> CursorResult[Any]:
        return self.connection.execute(statement, [{"run": self.run.number, **row} for row in rows])

    def allocate_sequence_number(self) -> int:
        self.progress.position += 1
        return self.progress.position

    def allocate_forefront_rank(self) -> int:
        return compute_forefront_rank(self.allocate_sequence_number())

    def add_requests(
        self, ranked_requests: Sequence[tuple[int, Request]], *, backoff_seconds: float = 0
    ) -> None:
        for batch in batched(ranked_requests, MAX_ROWS_PER_INSERT, strict=False):
            rows = (
                {
                    "rank": rank,
                    "host": request.host,
                    "not_before": self.now + backoff_seconds if backoff_seconds else 0,
                    "referrer_id": request.referrer_id,
                    "request": serialize_request(request),
                    "kind": request.kind.value,
                }
                for rank, request in batch
            )
            self.insert_rows(_INSERT_REQUEST, rows)
        self.progress.queued += len(ranked_requests)

    def add_records(self, records: Sequence[tuple[str, bytes]]) -> None:
        """Append each record, which follows the id of its request."""
        if records:
            rows = (
                {"position": position, "record": record, "request_id": request_id}
                for position, (request_id, record) in enumerate(records, self.progress.records)
            )
            self.insert_rows(_INSERT_RECORD, rows)
            self.progress.records += len(records)
