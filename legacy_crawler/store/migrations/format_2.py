"""The table changes from format 1 to format 2. `backfill` later fills in each run's new values."""

from typing import Any

from sqlalchemy import Column, Connection
from sqlalchemy.schema import CreateColumn

from legacy_crawler.store import schema

RENAMED_TABLES = {"tallies": "stats", "jars": "run_cookies", "provisional": "provisional_pages"}
# The renames in `progress` also make every transaction of a format-1 process fail.
RENAMED_COLUMNS = [
    ("progress", "paced_hosts", "hosts_version"),
    ("progress", "next_start", "next_start_at"),
    ("hosts", "delay", "crawl_delay_seconds"),
]


def migrate_catalog(connection: Connection) -> None:
    """Only adds, because a format-1 crawl on SQLite may still be using the catalog."""
    _add_columns(
        connection,
        schema.runs.c.schedule_id,
        schema.tasks.c.options,
        schema.task_cookies.c.local_storage,
    )
    tables = [schema.schedules, schema.webhooks, schema.webhook_dispatches, schema.server_values]
    schema.CATALOG.create_all(connection, tables, checkfirst=False)


def migrate_run_data(connection: Connection) -> None:
    execute = connection.exec_driver_sql
    for old_name, new_name in RENAMED_TABLES.items():
        execute(f"ALTER TABLE {old_name} RENAME TO {new_name}")
        if connection.dialect.name == "postgresql":
            execute(f"ALTER INDEX {old_name}_pkey RENAME TO {new_name}_pkey")
    for table_name, old_name, new_name in RENAMED_COLUMNS:
        execute(f"ALTER TABLE {table_name} RENAME COLUMN {old_name} TO {new_name}")
    _add_columns(
        connection,
        schema.progress.c.active_seconds,
        schema.run_cookies.c.local_storage,
        schema.nodes.c.state,
        schema.queue.c.kind,
        schema.hosts.c.state,
        schema.hosts.c.down_since,
        schema.records.c.request_id,
    )
    schema.records_by_request.create(connection)
    schema.down_hosts.create(connection)
    tables = [
        schema.completed_requests,
        schema.password_redirects,
        schema.provisional_records,
        schema.key_values,
        schema.blob_chunks,
        schema.links,
        schema.feeds,
        schema.pending_backfills,
    ]
    schema.RUN_DATA.create_all(connection, tables, checkfirst=False)
    execute(
        "INSERT INTO provisional_records (run, page_position, record_index, record) "
        "SELECT run, position, 0, record FROM provisional_pages WHERE record IS NOT NULL"
    )
    execute("ALTER TABLE provisional_pages DROP COLUMN record")
    execute("INSERT INTO pending_backfills (run, record_position) SELECT run, 0 FROM progress")


def _add_columns(connection: Connection, *columns: Column[Any]) -> None:
    for column in columns:
        definition = CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {column.table.name} ADD COLUMN {definition}")
