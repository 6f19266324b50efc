"""The tables, which docs/store-format.md describes.

On PostgreSQL they share one database. On SQLite each run has its own file for `RUN_DATA`.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    text,
)

from legacy_crawler.model.request import RequestKind

# Keys are compared as bytes: faster than a locale's collation, and the same on both databases.
KEY_TYPE = String().with_variant(String(collation="C"), "postgresql")

CATALOG = MetaData()
RUN_DATA = MetaData()

runs = Table(
    "runs",
    CATALOG,
    Column("number", Integer, primary_key=True),
    Column("id", KEY_TYPE, nullable=False, unique=True),
    Column("name", KEY_TYPE, unique=True),
    Column("task_id", KEY_TYPE, index=True),
    Column("created_at", Double, nullable=False),
    Column("schedule_id", KEY_TYPE),
    sqlite_autoincrement=True,
)
tasks = Table(
    "tasks",
    CATALOG,
    Column("id", KEY_TYPE, primary_key=True),
    Column("name", KEY_TYPE, nullable=False, unique=True),
    Column("input", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("modified_at", Double, nullable=False),
    Column("options", LargeBinary),
)
task_cookies = Table(
    "task_cookies",
    CATALOG,
    Column("task_id", KEY_TYPE, primary_key=True),
    Column("replaces", KEY_TYPE, nullable=False, doc="The hash of the task's own `cookies`"),
    Column("cookies", LargeBinary, nullable=False),
    Column("local_storage", LargeBinary),
)
schedules = Table(
    "schedules",
    CATALOG,
    Column("id", KEY_TYPE, primary_key=True),
    Column("name", KEY_TYPE, nullable=False, unique=True),
    Column("definition", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("modified_at", Double, nullable=False),
    Column("next_run_at", Double),
    Column("last_run_at", Double),
)
webhooks = Table(
    "webhooks",
    CATALOG,
    Column("id", KEY_TYPE, primary_key=True),
    Column("run_id", KEY_TYPE, index=True),
    Column("definition", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("modified_at", Double, nullable=False),
)
webhook_dispatches = Table(
    "webhook_dispatches",
    CATALOG,
    Column("id", KEY_TYPE, primary_key=True),
    Column("webhook_id", KEY_TYPE),
    Column("run_id", KEY_TYPE, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("next_attempt_at", Double, index=True),
    Column("state", LargeBinary, nullable=False),
)
server_values = Table(
    "server_values",
    CATALOG,
    Column("name", KEY_TYPE, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)


def _define_run_table(name: str, *items: Column[Any] | Index, has_rowid: bool = True) -> Table:
    run = Column("run", Integer, primary_key=True, autoincrement=False)
    return Table(name, RUN_DATA, run, *items, sqlite_with_rowid=has_rowid)


def _define_counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, default=0)


inputs = _define_run_table("inputs", Column("input", LargeBinary, nullable=False))
# Every change to a run locks its row first, which keeps limits and rates exact across nodes.
progress = _define_run_table(
    "progress",
    Column("status", KEY_TYPE, nullable=False),
    Column("message", Text),
    Column("finished_at", Double),
    Column("seeded", Boolean, nullable=False, default=False),
    Column("stop_requested", Boolean, nullable=False, default=False),
    *map(_define_counter, ["crawled", "outputted", "failed", "queued", "leased", "records"]),
    *map(_define_counter, ["position", "cookies_version", "hosts_version", "provisional"]),
    Column("next_start_at", Double, nullable=False, default=0),
    Column("active_seconds", Double),
)
run_cookies = _define_run_table(
    "run_cookies",
    Column("cookies", LargeBinary, nullable=False),
    Column("local_storage", LargeBinary),
)
nodes = _define_run_table(
    "nodes",
    Column("id", KEY_TYPE, primary_key=True),
    Column("machine", KEY_TYPE, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("alive_until", Double, nullable=False),
    _define_counter("waiting_to_render"),
    Column("state", LargeBinary),
)
seen = _define_run_table("seen", Column("id", KEY_TYPE, primary_key=True), has_rowid=False)
_IS_LEASED = text("node IS NOT NULL")
queue = _define_run_table(
    "queue",
    Column("rank", BigInteger, primary_key=True),
    Column("host", KEY_TYPE, nullable=False),
    Column("not_before", Double, nullable=False, default=0),
    Column("node", KEY_TYPE, doc="The node that holds the lease"),
    Column("referrer_id", KEY_TYPE),
    Column("request", LargeBinary, nullable=False),
    Column("kind", KEY_TYPE, nullable=False, server_default=RequestKind.PAGE.value),
    Index("queue_by_host", "run", "host", "rank"),
    Index("queue_by_node", "run", "node", sqlite_where=_IS_LEASED, postgresql_where=_IS_LEASED),
    has_rowid=False,
)
IS_ERROR_STATUS = text("response_status >= 400")
completed_requests = _define_run_table(
    "completed_requests",
    Column("id", KEY_TYPE, primary_key=True),
    Column("kind", KEY_TYPE, nullable=False),
    Column("referrer_id", KEY_TYPE),
    Column("is_skipped", Boolean, nullable=False),
    Column("is_failed", Boolean, nullable=False),
    Column("response_status", Integer),
    Column("url", Text, nullable=False),
    Column("loaded_url", Text),
    Column("error_info", Text),
    Column("request", LargeBinary, doc="Only for a request that may be retried"),
    Column("rank", BigInteger, doc="With `request`: its last rank in the queue"),
    Column("failure", KEY_TYPE, doc="A value of `Failure`"),
    Column("stats", LargeBinary, doc="With `request`: what the page added to the run's stats"),
    Index(
        "completed_by_error_status",
        "run",
        "response_status",
        sqlite_where=IS_ERROR_STATUS,
        postgresql_where=IS_ERROR_STATUS,
    ),
    has_rowid=False,
)
hosts = _define_run_table(
    "hosts",
    Column("host", KEY_TYPE, primary_key=True),
    Column("not_before", Double, nullable=False),
    Column("crawl_delay_seconds", Double, nullable=False),
    Column("state", LargeBinary),
    Column("down_since", Double),
    Index("hosts_by_time", "run", "not_before"),
)
_IS_DOWN = text("down_since IS NOT NULL")
down_hosts = Index(
    "down_hosts", *hosts.c["run", "down_since"], sqlite_where=_IS_DOWN, postgresql_where=_IS_DOWN
)
password_redirects = _define_run_table(
    "password_redirects",
    Column("target_id", KEY_TYPE, primary_key=True, doc="The hash of the target's origin and path"),
    Column("url_id", KEY_TYPE, primary_key=True, doc="The hash of the requested URL"),
    Column("request_id", KEY_TYPE, primary_key=True),
    has_rowid=False,
)
referrers = _define_run_table(
    "referrers",
    Column("id", KEY_TYPE, primary_key=True),
    Column("request", LargeBinary, nullable=False),
)
records = _define_run_table(
    "records",
    Column("position", BigInteger, primary_key=True, doc="From 0, without gaps"),
    Column("record", LargeBinary, nullable=False),
    Column("request_id", KEY_TYPE),
)
records_by_request = Index("records_by_request", *records.c["run", "request_id"])
provisional_pages = _define_run_table(
    "provisional_pages",
    Column("page_group", KEY_TYPE, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("request", LargeBinary, nullable=False),
    Column("failed", Boolean, nullable=False),
)
provisional_records = _define_run_table(
    "provisional_records",
    Column("page_position", BigInteger, primary_key=True),
    Column("record_index", Integer, primary_key=True),
    Column("record", LargeBinary, nullable=False),
)
stats = _define_run_table(
    "stats", Column("name", KEY_TYPE, primary_key=True), _define_counter("total")
)
snapshots = _define_run_table(
    "snapshots",
    Column("position", BigInteger, primary_key=True),
    Column("request_id", KEY_TYPE, nullable=False),
    Column("name", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("html", LargeBinary, nullable=False),
    Column("screenshot", LargeBinary),
)
log = _define_run_table(
    "log",
    Column("position", BigInteger, primary_key=True),
    Column("text", LargeBinary, nullable=False),
)
key_values = _define_run_table(
    "key_values",
    Column("namespace", KEY_TYPE, primary_key=True),
    Column("key", KEY_TYPE, primary_key=True),
    Column("content_type", Text, nullable=False),
    Column("size_bytes", BigInteger, nullable=False),
    Column("blob_id", KEY_TYPE, doc="Set instead of `value` if the value is in `blob_chunks`"),
    Column("attributes", LargeBinary),
    Column("value", LargeBinary),
)
blob_chunks = _define_run_table(
    "blob_chunks",
    Column("blob_id", KEY_TYPE, primary_key=True),
    Column("chunk_index", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
links = _define_run_table(
    "links",
    Column("source_id", KEY_TYPE, primary_key=True),
    Column("link_index", Integer, primary_key=True),
    Column("target_id", KEY_TYPE, nullable=False),
    Column("url", Text, nullable=False),
    Column("text", Text, nullable=False),
    has_rowid=False,
)
feeds = _define_run_table(
    "feeds",
    Column("uri_hash", KEY_TYPE, primary_key=True),
    Column("stored_at", Double),
    Column("state", LargeBinary),
)
pending_backfills = _define_run_table("pending_backfills", _define_counter("record_position"))
