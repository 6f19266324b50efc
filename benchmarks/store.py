"""Measures leasing and committing a page with 40 links as the queue grows, with no browser.

python -m benchmarks.store [--store postgresql://...] [--sizes 50000 5000000] [--order DEPTH_FIRST]
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from sqlalchemy import Connection, Table

from legacy_crawler.model.outcome import Link, Outcome
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Request, compute_request_id, format_timestamp
from legacy_crawler.store import Run, Status, Store, schema
from legacy_crawler.store.ranks import RANGE_SIZE
from legacy_crawler.store.request_queue import RequestQueue
from legacy_crawler.store.serialization import serialize_request
from legacy_crawler.store.transaction import RunTransaction

PAGE_COUNT = 2000
NEW_LINK_COUNT, KNOWN_LINK_COUNT = 10, 30
RECORD = b'{"pageFunctionResult": "%s"}' % (b"x" * 900)


def build_url(number: int) -> str:
    return f"https://shop.example/product/{number}"


def build_request(number: int, depth: int) -> Request:
    return Request(
        build_url(number), build_url(number), "LinkClicked", format_timestamp(0), depth=depth
    )


def load_rows(connection: Connection, table: Table, columns: str, rows: Iterable[tuple]) -> None:
    cursor = connection.connection.cursor()
    if connection.dialect.name == "sqlite":
        placeholders = ",".join("?" for _ in columns.split(","))
        cursor.executemany(f"INSERT INTO {table.name} ({columns}) VALUES ({placeholders})", rows)
        return
    with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    cursor.execute(f"ANALYZE {table.name}")


def fill_queue(run: Run, size: int, priority: int) -> None:
    """Write the rows that a crawl would have queued directly, which is many times faster."""
    ids = sorted(compute_request_id(build_url(number)) for number in range(size))
    stored = serialize_request(build_request(0, 1)).replace(build_url(0).encode(), b"URL")
    queued = (
        (
            run.number,
            priority * RANGE_SIZE + n,
            "shop.example",
            0,
            stored.replace(b"URL", build_url(n).encode()),
        )
        for n in range(size)
    )
    with RunTransaction.open(run) as transaction:
        load_rows(
            transaction.connection,
            schema.seen,
            "run,id",
            ((run.number, request_id) for request_id in ids),
        )
        load_rows(transaction.connection, schema.queue, "run,rank,host,not_before,request", queued)
        transaction.progress.queued = transaction.progress.position = size


def measure_commits(store: Store, size: int, order: str) -> list[float]:
    fields = {
        "startUrls": build_url(0),
        "randomWaitBetweenRequests": 0,
        "crawlingRules": {"order": order},
    }
    generator, new_numbers, seconds = random.Random(1), itertools.count(size), []
    with closing(store.create_run(fields)) as run:
        fill_queue(run, size, -1 if order == "DEPTH_FIRST" else 1)
        node = RequestQueue(run, build_task(fields), lease_seconds=3600)
        node.join_run()
        node.enqueue_start_urls([], Counter())
        [lease] = node.commit_and_lease([], 1).leases
        for _ in range(PAGE_COUNT):
            numbers = [
                *itertools.islice(new_numbers, NEW_LINK_COUNT),
                *generator.sample(range(size), KNOWN_LINK_COUNT),
            ]
            links = [Link(build_request(number, lease.request.depth + 1)) for number in numbers]
            outcome = Outcome(
                records=[RECORD], links=links, referrer_object={"url": lease.request.url}
            )
            started_at = time.perf_counter()
            [lease] = node.commit_and_lease([(lease, outcome)], 1).leases
            seconds.append(time.perf_counter() - started_at)
        node.leave_run(Status.SUCCEEDED, None)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="an empty PostgreSQL database; by default, SQLite")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 5_000_000])
    parser.add_argument("--order", nargs="+", default=["BREADTH_FIRST"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, Store(args.store or directory) as store:
        for size, order in itertools.product(args.sizes, args.order):
            seconds = measure_commits(store, size, order)
            mean, median = (1000 * f(seconds) for f in (statistics.mean, statistics.median))
            print(
                f"{size:>9,} queued  {order:13}  {mean:.2f} ms a page (median {median:.2f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
