"""One run: its task, status, records, snapshots and log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import psutil
from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, select

from legacy_crawler.model.limits import MEGABYTE
from legacy_crawler.model.outcome import Snapshot
from legacy_crawler.store import schema
from legacy_crawler.store.database import Database, remove_nul_characters
from legacy_crawler.store.liveness import find_live_nodes, get_machine_id
from legacy_crawler.store.schema import log, nodes, progress, records, snapshots

BATCH_BYTES = 4 * MEGABYTE
BATCH_ROWS = 1000
PROCESS_DIED_MESSAGE = "The crawler's process died. The run can be resumed."

_LOCK_PROGRESS = select(progress).where(progress.c.run == bindparam("run")).with_for_update()


class Status(StrEnum):
    READY = "READY"
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    ABORTED = "ABORTED"
    TIMED_OUT = "TIMED-OUT"


@dataclass(frozen=True)
class RunInfo:
    id: str
    name: str | None
    task_id: str | None
    status: Status
    message: str | None
    started_at: float
    finished_at: float | None
    crawled: int
    records: int
    failed: int
    queued: int
    waiting_to_render: int
    stop_requested: bool


class SnapshotInfo(NamedTuple):
    position: int
    request_id: str
    name: str
    url: str


class Run:
    def __init__(self, database: Database, row: Row[Any], directory: Path) -> None:
        self.database = database
        self.directory = directory
        """For files that stay on this machine, such as the resource cache. It may not exist."""
        self.number: int = row.number
        self.id: str = row.id
        self.name: str | None = row.name
        self.task_id: str | None = row.task_id
        self._created_at: float = row.created_at

    def close(self) -> None:
        if not self.database.is_shared:
            self.database.close()

    def insert_initial_rows(self, task: dict[str, Any], transaction: Connection | None) -> None:
        with nullcontext(transaction) if transaction else self.database.write() as connection:
            connection.execute(progress.insert().values(run=self.number, status=Status.READY))
            connection.execute(
                schema.inputs.insert().values(run=self.number, input=orjson.dumps(task))
            )

    @contextmanager
    def lock_progress(self) -> Iterator[tuple[Connection, Row[Any]]]:
        """Yield a transaction that excludes all others on this run, and the `progress` row."""
        with self.database.write() as connection:
            row = connection.execute(_LOCK_PROGRESS, {"run": self.number}).one()
            yield connection, row

    def get_task(self) -> dict[str, Any]:
        query = select(schema.inputs.c.input).filter_by(run=self.number)
        task: dict[str, Any] = orjson.loads(self.fetch_rows(query)[0].input)
        return task

    def replace_task(self, task: dict[str, Any], *, reset_cookies: bool) -> None:
        with self.lock_progress() as (connection, _):
            update = schema.inputs.update().filter_by(run=self.number)
            connection.execute(update.values(input=orjson.dumps(task)))
            if reset_cookies:
                connection.execute(schema.run_cookies.delete().filter_by(run=self.number))

    def get_info(self) -> RunInfo:
        # These columns exist in every format, so that listing runs need not migrate them.
        columns = ("status", "message", "finished_at", "stop_requested")
        counters = ("crawled", "records", "failed", "queued")
        query = select(*progress.c[*columns, *counters]).filter_by(run=self.number)
        with self.database.read() as connection:
            # Nodes first: a run that ends between the two reads must not look as if it had died.
            live_nodes = self.find_live_nodes(connection)
            row = connection.execute(query).one()
            live_nodes = live_nodes or self.find_live_nodes(connection)
        has_died = row.status == Status.RUNNING and not live_nodes
        return RunInfo(
            id=self.id,
            name=self.name,
            task_id=self.task_id,
            status=Status.FAILED if has_died else Status(row.status),
            message=PROCESS_DIED_MESSAGE if has_died else row.message,
            started_at=self._created_at,
            finished_at=row.finished_at,
            crawled=row.crawled,
            records=row.records,
            failed=row.failed,
            queued=row.queued,
            waiting_to_render=sum(node.waiting_to_render for node in live_nodes),
            stop_requested=row.stop_requested,
        )

    def find_live_nodes(self, connection: Connection) -> list[Row[Any]]:
        return find_live_nodes(connection, self.database.get_time(), nodes.c.run == self.number)

    def set_status(self, status: Status, message: str | None = None) -> None:
        """For a run that no process is crawling: to queue it again, or to end it unstarted."""
        with self.lock_progress() as (connection, _):
            self.write_status(connection, status, message)

    def write_status(self, connection: Connection, status: Status, message: str | None) -> None:
        has_ended = status not in (Status.READY, Status.RUNNING)
        update = progress.update().filter_by(run=self.number)
        update = update.values(status=status, message=remove_nul_characters(message))
        update = update.values(finished_at=self.database.get_time() if has_ended else None)
        connection.execute(
            update if status is Status.RUNNING else update.values(stop_requested=False)
        )

    def request_stop(self) -> None:
        """Make every node abort, as on Ctrl-C."""
        with self.lock_progress() as (connection, _):
            connection.execute(
                progress.update().filter_by(run=self.number), {"stop_requested": True}
            )

    def iterate_records(
        self, *, offset: int = 0, limit: int | None = None, desc: bool = False
    ) -> Iterator[bytes]:
        """Yield the records committed so far, as JSON, reading `BATCH_BYTES` at a time."""
        total = self.fetch_rows(select(progress.c.records).filter_by(run=self.number))[0].records
        positions = (range(total)[::-1] if desc else range(total))[offset:][:limit]
        position, size = records.c.position, func.length(records.c.record)
        order = position.desc() if desc else position

        def read_column(column: ColumnElement[Any], span: range) -> list[Any]:
            is_in_span = position.between(min(span[0], span[-1]), max(span[0], span[-1]))
            query = select(column).where(records.c.run == self.number, is_in_span).order_by(order)
            with self.database.read() as connection:
                return list(connection.execute(query).scalars().all())

        for start in range(0, len(positions), BATCH_ROWS):
            batch = positions[start : start + BATCH_ROWS]
            step = max(BATCH_BYTES // max(read_column(size, batch)), 1)
            for first in range(0, len(batch), step):
                yield from read_column(records.c.record, batch[first : first + step])

    def get_stats(self) -> dict[str, int]:
        """Return the stats for the summary, keyed `kind:detail`."""
        query = select(schema.stats).filter_by(run=self.number)
        return {row.name: row.total for row in self.fetch_rows(query)}

    def get_cookies(self) -> Any:
        """Return the cookies that new identities start with, or None if the run has saved none."""
        with self.database.read() as connection:
            return self.read_cookies(connection)

    def read_cookies(self, connection: Connection) -> Any:
        query = select(schema.run_cookies.c.cookies).filter_by(run=self.number)
        return orjson.loads(connection.execute(query).scalar() or b"null")

    def list_snapshots(self, *, offset: int = 0, limit: int | None = None) -> list[SnapshotInfo]:
        query = select(*snapshots.c[SnapshotInfo._fields]).filter_by(run=self.number)
        query = query.order_by(snapshots.c.position).offset(offset).limit(limit)
        return [SnapshotInfo._make(row) for row in self.fetch_rows(query)]

    def get_snapshot(self, position: int) -> Snapshot | None:
        query = select(snapshots).filter_by(run=self.number).where(snapshots.c.position == position)
        for row in self.fetch_rows(query):
            return Snapshot(row.request_id, row.name, row.url, row.html.decode(), row.screenshot)
        return None

    def append_log(self, text: str) -> None:
        query = select(func.coalesce(func.max(log.c.position), 0)).where(log.c.run == self.number)
        with self.lock_progress() as (connection, _):
            position = connection.execute(query).scalar_one() + 1
            row = {"run": self.number, "position": position, "text": text.encode(errors="replace")}
            connection.execute(log.insert(), row)

    def iterate_log(self, *, after: int = 0) -> Iterator[tuple[int, str]]:
        """Yield chunks of the log, each with the value of `after` that resumes behind it."""
        query = select(log).filter_by(run=self.number).order_by(log.c.position).limit(100)
        while rows := self.fetch_rows(query.where(log.c.position > after)):
            yield from ((row.position, row.text.decode()) for row in rows)
            after = rows[-1].position

    def fetch_rows(self, query: Select[*tuple[Any, ...]]) -> list[Row[*tuple[Any, ...]]]:
        with self.database.read() as connection:
            return list(connection.execute(query))


def describe_current_process() -> dict[str, Any]:
    """Return the columns of `nodes` by which a process on this machine detects this one's exit."""
    started_at = psutil.Process().create_time()
    return {"machine": get_machine_id(), "pid": os.getpid(), "started_at": started_at}
