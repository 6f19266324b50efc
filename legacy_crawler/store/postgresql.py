"""Connections to PostgreSQL, direct or through a pooler such as PgBouncer.

Transaction pooling keeps no session state, so no setting outlives a transaction.
"""

import select
from typing import Any

import psycopg
from psycopg.abc import PQGen
from psycopg.pq import TransactionStatus
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError

RESPONSE_TIMEOUT_SECONDS = 90
"""Longer than `lock_timeout`. It detects a frozen server, whose kernel still acknowledges data."""
CONNECTION_DEFAULTS = {
    "connect_timeout": 10,
    "tcp_user_timeout": 20_000,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 2,
}
# A node that freezes inside a transaction must not hold a run's lock for long.
BEGIN_STATEMENTS = (
    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '60s'"
)


class TimedConnection(psycopg.Connection[Any]):
    """Closes itself if a statement has no response within `response_timeout_seconds`."""

    response_timeout_seconds: float | None = RESPONSE_TIMEOUT_SECONDS

    def wait[T](self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        timeout = timeout or self.response_timeout_seconds
        try:
            return super().wait(gen, interval, timeout)
        except psycopg.OperationalError as error:
            if error.sqlstate or self.pgconn.transaction_status != TransactionStatus.ACTIVE:
                raise
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no response from the server: {error}") from error


def create_postgresql_engine(url: URL) -> Engine:
    options = {name: value for name, value in CONNECTION_DEFAULTS.items() if name not in url.query}
    engine = create_engine(url, connect_args=options, hide_parameters=True)
    event.listen(engine, "do_connect", _open_connection)
    event.listen(engine, "checkout", _prepare_pooled_connection)
    return engine


def begin_transaction(connection: Connection, *, has_response_timeout: bool) -> None:
    if not has_response_timeout:
        driver_connection: Any = connection.connection.driver_connection
        driver_connection.response_timeout_seconds = None
    connection.exec_driver_sql(BEGIN_STATEMENTS)


def _open_connection(
    _dialect: object, _record: object, arguments: list[Any], options: dict[str, Any]
) -> TimedConnection:
    # With autocommit, a read needs no BEGIN, and a write sends its settings along with it.
    connection = TimedConnection.connect(*arguments, **options, autocommit=True)
    # Prepared statements make commits faster, but a pooler would mix up those of its clients.
    # It announces a process id of its own, since a client has no fixed server process.
    if connection.execute("SELECT pg_backend_pid()").fetchone() != (connection.info.backend_pid,):
        connection.prepare_threshold = None
    return connection


def _prepare_pooled_connection(connection: TimedConnection, *_: object) -> None:
    """Make the pool replace a connection that the server closed. This needs no round trip."""
    connection.response_timeout_seconds = RESPONSE_TIMEOUT_SECONDS
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    if poller.poll(0):
        raise DisconnectionError("the server closed the idle connection")
