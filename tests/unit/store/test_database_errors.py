"""Which failures of a database are transient, and how the connection pool recovers."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from legacy_crawler.store.database import Database, StoreError
from tests.support.loopback import find_free_port


def execute_statements(database, *statements):
    with database.write() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def read_constant(database):
    with database.read() as connection:
        return connection.exec_driver_sql("SELECT 1").scalar_one()


@pytest.fixture
def database(shared_postgres_url):
    with closing(Database(shared_postgres_url)) as opened:
        yield opened


def test_refused_connection_is_transient():
    with pytest.raises(StoreError, match="refused") as raised:
        Database(f"postgresql://postgres@127.0.0.1:{find_free_port()}/runs")
    assert raised.value.is_transient


@pytest.mark.parametrize("path", ["nobody@{}/postgres", "postgres@{}/missing"])
def test_unknown_role_or_database_is_permanent(postgres, path):
    with pytest.raises(StoreError, match="does not exist") as raised:
        Database("postgresql://" + path.format(f"127.0.0.1:{postgres.port}"))
    assert not raised.value.is_transient


def test_terminated_connection_is_transient_and_is_replaced(database):
    with pytest.raises(StoreError) as raised:
        execute_statements(database, "SELECT pg_terminate_backend(pg_backend_pid())")
    assert raised.value.is_transient
    assert read_constant(database) == 1


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (psycopg.errors.DiskFull, False),
        (psycopg.errors.InsufficientPrivilege, False),
        (psycopg.errors.UndefinedTable, False),
        (psycopg.errors.DeadlockDetected, True),
        (psycopg.errors.LockNotAvailable, True),
    ],
)
def test_server_error_is_classified_by_sqlstate(database, condition, expected):
    with pytest.raises(StoreError) as raised:
        execute_statements(database, f"DO $$ BEGIN RAISE SQLSTATE '{condition.sqlstate}'; END $$")
    assert raised.value.is_transient is expected


def test_full_sqlite_file_is_permanent(tmp_path):
    with closing(Database(tmp_path / "a.db")) as database, pytest.raises(StoreError) as raised:
        execute_statements(database, "PRAGMA max_page_count=1", "CREATE TABLE t (x)")
    assert "full" in str(raised.value)
    assert not raised.value.is_transient


def test_locked_sqlite_file_is_transient(tmp_path):
    path = tmp_path / "a.db"
    with closing(Database(path)) as database, closing(sqlite3.connect(path)) as other_connection:
        with database.read() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout=0")
        other_connection.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked") as raised:
            execute_statements(database)
    assert raised.value.is_transient
