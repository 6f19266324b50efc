"""Failures of the store, and whether a retry can succeed."""

import re
import sqlite3

from sqlalchemy import exc
lazy import psycopg

from legacy_crawler.model.errors import UserError

TRANSIENT_SQLSTATE_PREFIXES = (
    "08",  # Connection exceptions. PgBouncer reports all of its own errors in this class.
    "25P03",  # idle_in_transaction_session_timeout
    "40",  # Transaction rollbacks, such as a deadlock.
    "53300",  # too_many_connections
    "55P03",  # lock_not_available
    "57P01",  # admin_shutdown
    "57P02",  # crash_shutdown
    "57P03",  # cannot_connect_now
    "57P05",  # idle_session_timeout
)
# libpq gives no SQLSTATE for a failed connection attempt, so only its message tells the cause.
PERMANENT_CONNECTION_FAILURE = re.compile(
    r"authentication failed|no password supplied|pg_hba\.conf|does not exist|permission denied for"
    r"|not permitted to log in|no such (database|user)|unsupported startup parameter"
    r"|certificate|does not support SSL|invalid .*value|invalid port"
)


class StoreError(UserError):
    """The store cannot be read or written.

    `is_transient` is true if the same call may succeed later, as after a lost connection. If the
    connection was lost during a commit, the transaction may have been committed.
    """

    def __init__(self, message: str, *, is_transient: bool = False) -> None:
        super().__init__(message)
        self.is_transient = is_transient


def is_transient_error(error: BaseException | None) -> bool:
    """Classify an exception of a database driver, the connection pool or the file system."""
    if isinstance(error, OSError):
        return False
    if isinstance(error, exc.TimeoutError):
        return True
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
    if isinstance(error, psycopg.Error) and error.sqlstate:
        return error.sqlstate.startswith(TRANSIENT_SQLSTATE_PREFIXES)
    is_connection_failure = isinstance(error, psycopg.OperationalError)
    return is_connection_failure and not PERMANENT_CONNECTION_FAILURE.search(str(error))
