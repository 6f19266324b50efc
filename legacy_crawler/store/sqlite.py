"""Connections to a SQLite file, and what they require of the library and the file system."""

import logging
import sqlite3
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import URL, Engine, create_engine, event

from legacy_crawler.store.errors import StoreError

logger = logging.getLogger(__name__)

MIN_VERSION = (3, 35)
"""The first version with RETURNING."""
NETWORK_FILE_SYSTEMS = frozenset(
    {"afpfs", "afs", "ceph", "cifs", "glusterfs", "lustre", "nfs", "nfs4", "smb3", "smbfs"}
    | {"ceph-fuse", "gcsfuse", "rclone", "s3fs", "sshfs", "webdav"}
)


def create_sqlite_engine(path: Path) -> Engine:
    if sqlite3.sqlite_version_info < MIN_VERSION:
        raise StoreError(
            f"The store needs SQLite {'.'.join(map(str, MIN_VERSION))} or later, and this Python "
            f"uses {sqlite3.sqlite_version}. Upgrade SQLite or Python, or set LEGACY_STORE to a "
            "postgresql:// URL."
        )
    path.touch(mode=0o600)
    options = {"timeout": 60, "isolation_level": None}
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args=options, hide_parameters=True)
    event.listen(engine, "connect", _configure_connection)
    return engine


def check_file_system(path: Path) -> None:
    """Refuse a new database on a network drive. An existing one opens, so it can be exported."""
    file_system = _find_file_system_type(path.resolve())
    if file_system.removeprefix("fuse.") not in NETWORK_FILE_SYSTEMS:
        return
    message = (
        f"The store's directory {path.parent} is on a network drive ({file_system}), where "
        "SQLite's locks are unreliable and its files can be corrupted. Set LEGACY_STORE to a "
        "directory on a local disk, or to a postgresql:// URL."
    )
    if not (path.exists() and path.stat().st_size):
        raise StoreError(message)
    logger.warning("%s", message)


def _find_file_system_type(path: Path) -> str:
    # Of several mounts at one mount point, the last hides the others.
    types = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((types[parent] for parent in path.parents if parent in types), "")


def _configure_connection(connection: Any, _: object) -> None:
    # A power failure may undo the last commits, but never part of one. Their pages are recrawled.
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA cache_size=-32000")
    connection.execute("PRAGMA wal_autocheckpoint=8000")
