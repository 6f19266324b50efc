"""The store as a whole: its runs, saved tasks and the cookies kept between runs."""

import secrets
import shutil
import string
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson
from platformdirs import user_cache_path
from sqlalchemy import Row, Select, func, or_, select

from legacy_crawler.model.errors import UserError
from legacy_crawler.store import schema
from legacy_crawler.store.database import Database, StoreError
from legacy_crawler.store.migrations import migrate_database, read_format_version
from legacy_crawler.store.migrations.backfill import backfill_run
from legacy_crawler.store.run import Run, RunInfo, Status
from legacy_crawler.store.schema import runs, task_cookies, tasks
from legacy_crawler.store.sqlite import check_file_system

DEFAULT_LOCATION = "storage"


@dataclass(frozen=True)
class SavedTask:
    id: str
    name: str
    input: dict[str, Any]
    created_at: float
    modified_at: float


def generate_id() -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(17))


class Store:
    """`location` is a directory or a postgresql:// URL. Methods block, and are thread-safe."""

    def __init__(self, location: str) -> None:
        self.directory: Path | None = None
        if location.startswith(("postgresql://", "postgres://")):
            self._database = Database(location)
            schemas = [schema.CATALOG, schema.RUN_DATA]
        elif "://" in location:
            raise StoreError("LEGACY_STORE should be a directory or a postgresql:// URL")
        else:
            self.directory = _create_private_directory(Path(location).expanduser().absolute())
            catalog_path = self.directory / "catalog.db"
            check_file_system(catalog_path)
            self._database = Database(catalog_path)
            schemas = [schema.CATALOG]
        with _close_on_error(self._database):
            migrate_database(self._database, schemas)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def create_run(
        self, task: dict[str, Any], *, name: str | None = None, task_id: str | None = None
    ) -> Run:
        """Return a new run with the status READY, or the run that already has this name."""
        values = {"id": generate_id(), "name": name, "task_id": task_id}
        insert = self._database.build_insert(runs).on_conflict_do_nothing()
        with self._database.write() as connection:
            connection.execute(insert.values(**values, created_at=self._database.get_time()))
            is_match = runs.c.name == name if name else runs.c.id == values["id"]
            row = connection.execute(select(runs).where(is_match)).one()
            if row.id == values["id"]:
                # The run's data comes first, so that a kill never leaves a listed run without it.
                # A second connection inside this transaction could deadlock a pooler.
                is_shared = self._database.is_shared
                run = self._connect_run(row) if is_shared else self._open_migrated_run(row)
                run.insert_initial_rows(task, connection if is_shared else None)
                return run
        return self._open_migrated_run(row)

    def find_run(self, reference: str) -> Run | None:
        """Find a run by its id, its name or `last`, and migrate it. The caller closes it."""
        row = self._find_run_row(reference)
        return self._open_migrated_run(row) if row else None

    def open_run(self, reference: str) -> Run:
        """Like `find_run`, but raise `UserError` if there is no such run."""
        return self._open_migrated_run(self._get_run_row(reference))

    def list_runs(
        self,
        *,
        task_id: str | None = None,
        offset: int = 0,
        limit: int | None = None,
        desc: bool = True,
    ) -> list[RunInfo]:
        order = runs.c.number.desc() if desc else runs.c.number
        query = _filter_by_task(select(runs), task_id).order_by(order).offset(offset).limit(limit)
        with self._database.read() as connection:
            rows = connection.execute(query).all()
        return [self._read_run_info(row) for row in rows]

    def count_runs(self, *, task_id: str | None = None) -> int:
        query = _filter_by_task(select(func.count()).select_from(runs), task_id)
        with self._database.read() as connection:
            return int(connection.execute(query).scalar_one())

    def delete_run(self, reference: str) -> RunInfo:
        row = self._get_run_row(reference)
        info = self._read_run_info(row)
        if info.status is Status.RUNNING:
            raise UserError(f"Run {info.name or info.id} is still running. Stop it first.")
        with self._database.write(has_response_timeout=False) as connection:
            connection.execute(runs.delete().where(runs.c.id == info.id))
            for table in schema.RUN_DATA.sorted_tables if self.directory is None else ():
                connection.execute(table.delete().where(table.c.run == row.number))
        with suppress(FileNotFoundError):
            shutil.rmtree(self._get_run_directory(row))
        return info

    def keep_latest_runs(
        self, task_id: str, count: int, can_delete: Callable[[RunInfo], bool] = lambda _: True
    ) -> None:
        """Delete all but the `count` runs of a task that succeeded last, if `can_delete` allows."""
        infos = self.list_runs(task_id=task_id)
        succeeded = [info for info in infos if info.status is Status.SUCCEEDED]
        for info in sorted(succeeded, key=lambda info: info.finished_at or 0, reverse=True)[count:]:
            if can_delete(info):
                self.delete_run(info.id)

    def save_task(
        self, name: str, task: dict[str, Any], *, task_id: str | None = None
    ) -> SavedTask:
        """Create a task, or with `task_id` replace that one."""
        now = self._database.get_time()
        values = {"name": name, "input": orjson.dumps(task), "modified_at": now}
        with self._database.write() as connection:
            owner_id = connection.execute(select(tasks.c.id).where(tasks.c.name == name)).scalar()
            if owner_id not in (None, task_id):
                raise UserError(f"A task named {name!r} already exists.")
            upsert = self._database.build_upsert(tasks, lambda _: values)
            upsert = upsert.values(**values, id=task_id or generate_id(), created_at=now)
            return _build_saved_task(connection.execute(upsert.returning(tasks)).one())

    def find_task(self, reference: str) -> SavedTask | None:
        """Find a task by its id or name."""
        query = select(tasks).where(or_(tasks.c.id == reference, tasks.c.name == reference))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return _build_saved_task(row) if row else None

    def list_tasks(self) -> list[SavedTask]:
        with self._database.read() as connection:
            return list(
                map(_build_saved_task, connection.execute(select(tasks).order_by("created_at")))
            )

    def delete_task(self, task_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(tasks.delete().where(tasks.c.id == task_id))
            connection.execute(task_cookies.delete().where(task_cookies.c.task_id == task_id))

    def save_task_cookies(self, task_id: str, input_cookies_hash: str, cookies: object) -> None:
        values = {"replaces": input_cookies_hash, "cookies": orjson.dumps(cookies)}
        upsert = self._database.build_upsert(task_cookies, lambda _: values)
        with self._database.write() as connection:
            connection.execute(upsert.values(**values, task_id=task_id))

    def get_task_cookies(self, task_id: str, input_cookies_hash: str) -> Any:
        """Return the saved cookies, or None if the hash of the task's `cookies` has changed."""
        query = select(task_cookies.c.cookies).filter_by(
            task_id=task_id, replaces=input_cookies_hash
        )
        with self._database.read() as connection:
            saved = connection.execute(query).scalar()
        return orjson.loads(saved) if saved else None

    def _find_run_row(self, reference: str) -> Row[Any] | None:
        query = select(runs).order_by(runs.c.number.desc()).limit(1)
        if reference != "last":
            query = query.where(or_(runs.c.id == reference, runs.c.name == reference))
        with self._database.read() as connection:
            return connection.execute(query).first()

    def _get_run_row(self, reference: str) -> Row[Any]:
        if row := self._find_run_row(reference):
            return row
        raise UserError(f"There is no run {reference!r} in {self._database.name}; see `runs`.")

    def _get_run_directory(self, row: Row[Any]) -> Path:
        parent = self.directory / "runs" if self.directory else user_cache_path("legacy-crawler")
        return parent / str(row.id)

    def _connect_run(self, row: Row[Any]) -> Run:
        """Return the run in its stored format, in which only `get_info` is sure to work."""
        directory = self._get_run_directory(row)
        if self.directory is None:
            return Run(self._database, row, directory)
        _create_private_directory(directory.parent)
        _create_private_directory(directory)
        return Run(Database(directory / "run.db"), row, directory)

    def _open_migrated_run(self, row: Row[Any]) -> Run:
        with _close_on_error(self._connect_run(row)) as run:
            if not run.database.is_shared:
                migrate_database(run.database, [schema.RUN_DATA])
            backfill_run(run)
        return run

    def _read_run_info(self, row: Row[Any]) -> RunInfo:
        with closing(self._connect_run(row)) as run:
            if not run.database.is_shared:
                read_format_version(run.database)  # Rejects a newer format.
            return run.get_info()


@contextmanager
def _close_on_error[T: (Database, Run)](resource: T) -> Iterator[T]:
    try:
        yield resource
    except BaseException:
        resource.close()
        raise


def _create_private_directory(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The store's directory cannot be created: {error}") from error
    return path


def _filter_by_task(query: Select[Any], task_id: str | None) -> Select[Any]:
    return query if task_id is None else query.where(runs.c.task_id == task_id)


def _build_saved_task(row: Row[Any]) -> SavedTask:
    return SavedTask(row.id, row.name, orjson.loads(row.input), row.created_at, row.modified_at)
