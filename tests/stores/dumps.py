"""Saves a store as SQL, restores it, and describes its contents for comparison."""

import hashlib
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg

from legacy_crawler.store import Run, Store
from tests.support.postgres import find_pg_ctl

FORMAT_DIRECTORIES = sorted(Path(__file__).parent.glob("format_*"))
COOKIES_HASH = hashlib.sha256(b"[]").hexdigest()
"""Identifies the saved task's own `cookies`, which are empty."""


def get_backend_name(location: str) -> str:
    return "postgresql" if "://" in location else "sqlite"


def dump_store(location: str, format_directory: Path) -> None:
    directory = format_directory / get_backend_name(location)
    directory.mkdir(parents=True)
    if directory.name == "postgresql":
        pg_dump = Path(find_pg_ctl()).resolve().with_name("pg_dump")
        dump = subprocess.check_output([pg_dump, "--inserts", "--no-owner", location], text=True)
        # Comments, session settings and psql commands depend on the server's version.
        omitted = ("--", "SET ", "SELECT pg_catalog.set_config", "\\")
        lines = [line for line in dump.splitlines() if line and not line.startswith(omitted)]
        (directory / "store.sql").write_text("\n".join([*lines, ""]))
        return
    for path in Path(location).rglob("*.db"):
        dump_path = directory / path.relative_to(location).with_suffix(".sql")
        dump_path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            dump_path.write_text("\n".join([*connection.iterdump(), ""]))


def restore_store(format_directory: Path, location: str) -> None:
    directory = format_directory / get_backend_name(location)
    if directory.name == "postgresql":
        with psycopg.connect(location) as connection:
            connection.execute((directory / "store.sql").read_bytes())
        return
    for dump_path in directory.rglob("*.sql"):
        path = Path(location) / dump_path.relative_to(directory).with_suffix(".db")
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA synchronous=OFF")
            connection.execute("PRAGMA journal_mode=WAL")
            connection.executescript(dump_path.read_text())


def describe_store(store: Store) -> dict:
    """Return everything that the store's public methods read, as JSON values."""
    runs = {}
    for info in store.list_runs():
        with closing(store.open_run(info.id)) as run:
            runs[info.name] = describe_run(run)
    tasks = [
        {
            "id": task.id,
            "name": task.name,
            "input": task.input,
            "cookies": store.get_task_cookies(task.id, COOKIES_HASH),
        }
        for task in store.list_tasks()
    ]
    return {"runs": runs, "tasks": tasks}


def describe_run(run: Run) -> dict:
    info = run.get_info()
    snapshots = [run.get_snapshot(listed.position) for listed in run.list_snapshots()]
    return {
        "id": info.id,
        "task_id": info.task_id,
        "status": info.status.value,
        "times": [info.started_at, info.finished_at],
        "counts": [info.crawled, info.records, info.failed, info.queued],
        "task": run.get_task(),
        "records": [record.decode() for record in run.iterate_records()],
        "snapshots": [
            [
                snapshot.request_id,
                snapshot.name,
                snapshot.url,
                snapshot.html,
                hashlib.sha256(snapshot.screenshot).hexdigest(),
            ]
            for snapshot in snapshots
        ],
        "log": "".join(text for _, text in run.iterate_log()),
        "stats": run.get_stats(),
        "cookies": run.get_cookies(),
    }
