"""One SQLite file or PostgreSQL database: its connections, transactions and clock."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Insert, Table, func, make_url, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
lazy from sqlalchemy.dialects import postgresql

from legacy_crawler.store.errors import StoreError, is_transient_error
from legacy_crawler.store.sqlite import create_sqlite_engine
lazy from legacy_crawler.store.postgresql import begin_transaction, create_postgresql_engine

__all__ = ["Database", "StoreError", "remove_nul_characters"]


def remove_nul_characters(text: str | None) -> str | None:
    """PostgreSQL rejects NUL in text columns."""
    return text and text.replace("\0", "")


class Database:
    def __init__(self, location: Path | str) -> None:
        self.is_shared = isinstance(location, str)
        if isinstance(location, Path):
            self.name = str(location)
            with self._convert_errors():
                self._engine = create_sqlite_engine(location)
        else:
            try:
                url = make_url(location).set(drivername="postgresql+psycopg")
            except ArgumentError, ValueError:
                raise StoreError("LEGACY_STORE is not a valid postgresql:// URL") from None
            self.name = f"{url.host or 'localhost'}/{url.database}"
            self._engine = create_postgresql_engine(url)
        self._clock_offset_seconds = self._measure_clock_offset()

    def get_time(self) -> float:
        """Return the time on the database's clock, which all nodes share."""
        return time.time() + self._clock_offset_seconds

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._convert_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, has_response_timeout: bool = True) -> Iterator[Connection]:
        """Set `has_response_timeout` to False for statements that process a whole run."""
        with self._convert_errors(), self._engine.begin() as connection:
            if self.is_shared:
                begin_transaction(connection, has_response_timeout=has_response_timeout)
            else:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def enable_write_ahead_log(self) -> None:
        """SQLite fails without waiting if two connections do this at once, so they take a lock."""
        with self.read() as connection, ExitStack() as cleanup:
            descriptor = os.open(Path(self.name).parent, os.O_RDONLY)
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    def build_insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """Return an INSERT that supports ON CONFLICT."""
        return postgresql.insert(table) if self.is_shared else sqlite.insert(table)

    def build_upsert(self, table: Table, get_changes: Callable[[Any], dict[str, Any]]) -> Insert:
        """Return an INSERT that updates an existing row. `get_changes` receives the new row."""
        insert = self.build_insert(table)
        key = list(table.primary_key)
        return insert.on_conflict_do_update(index_elements=key, set_=get_changes(insert.excluded))

    def build_replace(self, table: Table, *column_names: str) -> Insert:
        """Return an upsert that overwrites `column_names`, or by default the whole row."""
        names = column_names or [column.name for column in table.c if not column.primary_key]
        return self.build_upsert(table, lambda new: {name: new[name] for name in names})

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            reason = str(cause).strip().partition("\n")[0]
            message = f"The store at {self.name} failed: {reason}"
            raise StoreError(message, is_transient=is_transient_error(cause)) from error

    def _measure_clock_offset(self) -> float:
        if not self.is_shared:
            return 0
        with self.read() as connection:
            now = connection.execute(select(func.extract("epoch", func.clock_timestamp())))
            return float(now.scalar_one()) - time.time()
