"""Determines which of the nodes that have joined a run are still alive."""

import socket
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import ColumnElement, Connection, Row, select

from legacy_crawler.store.schema import nodes

START_TIME_TOLERANCE_SECONDS = 2

# These columns exist in every format, so the query also works before a migration.
_SELECT_NODES = select(*nodes.c["id", "machine", "pid", "started_at", "waiting_to_render"])


def get_machine_id() -> str:
    # Containers may share a host name without seeing each other's processes.
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.stat().st_ino if namespace.exists() else ''}"


def find_live_nodes(
    connection: Connection, now: float, *conditions: ColumnElement[bool]
) -> list[Row[Any]]:
    query = _SELECT_NODES.where(nodes.c.alive_until > now, *conditions)
    return [node for node in connection.execute(query) if not _has_exited(node)]


def _has_exited(node: Row[Any]) -> bool:
    if node.machine != get_machine_id():
        return False
    try:
        process = psutil.Process(node.pid)
        is_pid_reused = abs(process.create_time() - node.started_at) > START_TIME_TOLERANCE_SECONDS
        return is_pid_reused or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
