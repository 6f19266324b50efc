"""Migrating the stored fixtures: the result, kills, concurrency and crawls that are still live."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import inspect, select

from legacy_crawler.store import Status, Store, StoreError, schema
from legacy_crawler.store.database import Database
from legacy_crawler.store.migrations import backfill, read_format_version
from legacy_crawler.store.serialization import deserialize_request
from tests.stores.dumps import FORMAT_DIRECTORIES, describe_store, get_backend_name
from tests.stores.scenarios import ORIGIN, TASKS

only_format_1 = pytest.mark.parametrize(
    "format_directory", FORMAT_DIRECTORIES[:1], ids=["format_1"]
)

# Opens a run, and kills itself after the second statement that contains the given text.
OPEN_AND_KILL = """
import os, signal, sys
from sqlalchemy import Engine, event
from legacy_crawler.store import Store
from legacy_crawler.store.migrations import backfill

location, text = sys.argv[1:]
matches = []

@event.listens_for(Engine, "after_cursor_execute")
def kill_on_second_match(connection, cursor, statement, *_):
    if text in statement:
        matches.append(statement)
    if len(matches) == 2:
        os.kill(os.getpid(), signal.SIGKILL)

backfill.BATCH_ROW_COUNT = 2
Store(location).open_run("finished")
"""


def connect_run_database(location, expected, name):
    """Connect without migrating."""
    if get_backend_name(location) == "postgresql":
        return closing(Database(location))
    return closing(Database(Path(location, "runs", expected["runs"][name]["id"], "run.db")))


def describe_tables(location):
    with Store(location) as store, closing(store.create_run({}, name="finished")) as run:
        databases = [run.database]
        if store.directory:
            databases.append(Database(store.directory / "catalog.db"))
        tables = {}
        for database in databases:
            with closing(database), database.read() as connection:
                inspector = inspect(connection)
                for name in inspector.get_table_names():
                    tables[name] = {
                        "columns": [*map(repr, inspector.get_columns(name))],
                        "primary_key": inspector.get_pk_constraint(name),
                        "indexes": [
                            (index["name"], index["column_names"], index["unique"])
                            for index in inspector.get_indexes(name)
                        ],
                    }
        return tables


def read_completed_requests(run):
    rows = run.fetch_rows(select(schema.completed_requests).filter_by(run=run.number))
    return {row.url.removeprefix(ORIGIN): row for row in rows}


def assert_migration_is_complete(location, expected):
    with Store(location) as store:
        assert describe_store(store) == expected
        for name in TASKS:
            with closing(store.open_run(name)) as run:
                rows = run.fetch_rows(select(schema.records).filter_by(run=run.number))
                request_ids = [row.request_id for row in rows]
                assert request_ids == [json.loads(row.record)["id"] for row in rows]
                completed_rows = read_completed_requests(run).values()
                assert {row.id for row in completed_rows} >= {*request_ids}
                assert len(completed_rows) == run.get_info().crawled


def test_migrated_tables_equal_newly_created_tables(location, request, tmp_path):
    if get_backend_name(location) == "postgresql":
        empty_location = request.getfixturevalue("postgres").create_database()
    else:
        empty_location = str(tmp_path / "empty")
    assert describe_tables(location) == describe_tables(empty_location)


def test_failed_and_error_status_pages_stay_retryable(location):
    with Store(location) as store, closing(store.open_run("finished")) as run:
        rows = read_completed_requests(run)
    assert {path: (row.is_failed, row.response_status) for path, row in rows.items()} == {
        "/": (False, 200),
        "/product/0": (False, 200),
        "/broken": (True, 200),
        "/missing": (False, 404),
        "/empty": (True, 500),
    }
    requests = [deserialize_request(row.request) for row in rows.values() if row.request]
    assert {
        (request.id, request.url, request.label, request.depth, request.referrer_id)
        for request in requests
    } == {
        (rows[path].id, ORIGIN + path, "LINKED", 1, rows["/"].id)
        for path in ("/broken", "/missing", "/empty")
    }


@only_format_1
def test_referrer_without_an_identifiable_record_becomes_a_completed_request(location, expected):
    with (
        connect_run_database(location, expected, "finished") as database,
        database.write() as connection,
    ):
        connection.execute(schema.records.update().filter_by(position=0).values(record=b"{}"))
    with Store(location) as store, closing(store.open_run("finished")) as run:
        query = select(schema.records.c.request_id).filter_by(run=run.number, position=0)
        assert run.fetch_rows(query) == [(None,)]
        rows = read_completed_requests(run)
    assert rows["/broken"].referrer_id == rows["/"].id


@only_format_1
def test_killed_migration_is_completed_by_the_next_process(location, expected):
    for text in ("ADD COLUMN", "RENAME COLUMN", "UPDATE records"):
        killed = subprocess.run([sys.executable, "-c", OPEN_AND_KILL, location, text], check=False)
        assert killed.returncode == -signal.SIGKILL
        with connect_run_database(location, expected, "finished") as database:
            assert (read_format_version(database) == 1) == (text != "UPDATE records")
    assert_migration_is_complete(location, expected)


def test_concurrent_connections_all_see_a_complete_migration(location, expected, monkeypatch):
    monkeypatch.setattr(backfill, "BATCH_ROW_COUNT", 2)
    with ThreadPoolExecutor(4) as executor:
        futures = [
            executor.submit(assert_migration_is_complete, location, expected) for _ in range(4)
        ]
    for future in futures:
        future.result()


@only_format_1
def test_listing_and_deleting_runs_reads_no_records(location, expected, monkeypatch):
    monkeypatch.setattr(backfill, "parse_completed_row", lambda _: pytest.fail("Backfilled"))
    with Store(location) as store:
        store.delete_run("saved")
        counts = {info.name: info.records for info in store.list_runs()}
    assert counts == {name: len(expected["runs"][name]["records"]) for name in [*TASKS][:-1]}
    with connect_run_database(location, expected, "finished") as database:
        assert database.is_shared or read_format_version(database) == 1


def test_migration_is_rejected_until_an_older_crawl_has_stopped(location, expected):
    with connect_run_database(location, expected, "interrupted") as database:
        old_version = read_format_version(database)
        with database.write() as connection:
            connection.execute(schema.nodes.update().values(alive_until=time.time() + 600))
        with (
            pytest.raises(StoreError, match=r"older version .* is crawling \(process \d+"),
            Store(location) as store,
        ):
            store.open_run("interrupted")
        assert read_format_version(database) == old_version
        if not database.is_shared:
            with Store(location) as store, closing(store.open_run("finished")):
                statuses = {info.name: info.status for info in store.list_runs()}
            assert statuses["interrupted"] is Status.RUNNING
        with database.write() as connection:
            connection.execute(schema.nodes.update().values(alive_until=0))
    assert_migration_is_complete(location, expected)
