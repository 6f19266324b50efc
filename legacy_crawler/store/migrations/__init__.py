"""Creates a database's tables, or migrates them to the current format."""

from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import Column, Connection, Integer, MetaData, Table, func, inspect, select

from legacy_crawler.store.database import Database, StoreError
from legacy_crawler.store.liveness import find_live_nodes
from legacy_crawler.store.migrations import format_2
from legacy_crawler.store.schema import CATALOG, RUN_DATA

FORMAT_VERSION = 2
MIGRATIONS: Mapping[int, Mapping[MetaData, Callable[[Connection], None]]] = {
    2: {CATALOG: format_2.migrate_catalog, RUN_DATA: format_2.migrate_run_data},
}
"""For each format, the functions that produce its tables from those of the previous format."""

ADVISORY_LOCK_ID = 0x1E6AC7

store_format = Table("store_format", MetaData(), Column("version", Integer, nullable=False))


def read_format_version(database: Database) -> int | None:
    """Return None for an empty database. Raise `StoreError` for a format that is too new."""
    with database.read() as connection:
        return _read_version(database, connection)


def migrate_database(database: Database, schemas: Sequence[MetaData]) -> None:
    """Bring `schemas` to `FORMAT_VERSION` in one transaction, which excludes other processes."""
    if read_format_version(database) == FORMAT_VERSION:
        return
    if not database.is_shared:
        database.enable_write_ahead_log()
    with database.write(has_response_timeout=False) as connection:
        if database.is_shared:
            connection.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK_ID)))
        version = _read_version(database, connection)
        if version == FORMAT_VERSION:
            return
        if version is None:
            for schema in (store_format.metadata, *schemas):
                schema.create_all(connection, checkfirst=False)
        else:
            if RUN_DATA in schemas:
                _reject_live_nodes(database, connection, version)
            for next_version in range(version + 1, FORMAT_VERSION + 1):
                for schema in schemas:
                    MIGRATIONS[next_version][schema](connection)
        connection.execute(store_format.delete())
        connection.execute(store_format.insert().values(version=FORMAT_VERSION))


def _read_version(database: Database, connection: Connection) -> int | None:
    if not inspect(connection).has_table(store_format.name):
        return None
    version: int = connection.execute(select(store_format.c.version)).scalar_one()
    if version > FORMAT_VERSION:
        raise StoreError(
            f"The store at {database.name} has format {version}, and this version of "
            f"legacy-crawler reads up to {FORMAT_VERSION}. Upgrade legacy-crawler."
        )
    return version


def _reject_live_nodes(database: Database, connection: Connection, version: int) -> None:
    if database.is_shared:
        # A node joins under a lock on its `progress` row, so none can join after the check.
        connection.exec_driver_sql("LOCK TABLE progress")
    if live_nodes := find_live_nodes(connection, database.get_time()):
        node = live_nodes[0]
        raise StoreError(
            f"The store at {database.name} cannot be migrated from format {version} to "
            f"{FORMAT_VERSION} while an older version of legacy-crawler is crawling (process "
            f"{node.pid} on {node.machine.partition(' ')[0]}). Stop that crawl, or wait for it "
            "to end. This version can resume a stopped run."
        )
