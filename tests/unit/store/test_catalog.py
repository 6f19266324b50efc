import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from legacy_crawler.model.errors import UserError
from legacy_crawler.store import Status, Store, StoreError, migrations, schema
from legacy_crawler.store.migrations import FORMAT_VERSION, store_format


def test_runs_are_found_listed_and_deleted(store, run):
    with closing(store.create_run({}, task_id="task")) as newer:
        for finished in (run, newer):
            finished.set_status(Status.SUCCEEDED)
    for reference, expected in (("test", run), (run.id, run), ("last", newer)):
        with closing(store.open_run(reference)) as found:
            assert found.id == expected.id
    store.keep_latest_runs("task", 1)
    assert [info.id for info in store.list_runs()] == [newer.id]
    assert not run.directory.exists()
    with pytest.raises(UserError, match="no run 'test'"):
        store.open_run("test")


def test_creating_a_run_with_an_existing_name_returns_the_existing_run(store, run):
    with closing(store.create_run({"other": 1}, name="test")) as existing:
        assert (existing.id, existing.get_task()) == (run.id, run.get_task())


def test_migrations_run_once_and_in_order(location, run, monkeypatch):
    calls = []
    versions = [FORMAT_VERSION + 1, FORMAT_VERSION + 2]
    steps = {
        version: {
            tables: lambda _, call=(tables, version): calls.append(call)
            for tables in (schema.CATALOG, schema.RUN_DATA)
        }
        for version in versions
    }
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    monkeypatch.setattr(migrations, "FORMAT_VERSION", versions[-1])
    for _ in range(2):
        with Store(location) as migrated, closing(migrated.open_run("test")) as reopened:
            assert reopened.get_task() == run.get_task()
    for tables in (schema.CATALOG, schema.RUN_DATA):
        assert [version for called, version in calls if called is tables] == versions


def test_newer_format_is_rejected_and_left_unchanged(location, run):
    with run.database.write() as connection:
        connection.execute(store_format.update().values(version=99))
    with pytest.raises(StoreError, match="format 99"), Store(location) as reopened:
        reopened.open_run("test")
    with pytest.raises(StoreError, match="format 99"), Store(location) as reopened:
        reopened.list_runs()
    with run.database.read() as connection:
        assert connection.execute(select(store_format)).scalar_one() == 99


def test_new_sqlite_store_can_be_created_by_concurrent_connections(tmp_path):
    def count_runs(directory):
        with Store(str(directory)) as store:
            return store.count_runs()

    with ThreadPoolExecutor(4) as executor:
        for index in range(10):
            assert [*executor.map(count_runs, [tmp_path / str(index)] * 4)] == [0] * 4


def test_store_files_are_readable_by_the_owner_only(tmp_path):
    with Store(str(tmp_path / "storage")) as store, closing(store.create_run({})):
        modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {0o600, 0o700}


def test_keep_latest_runs_orders_by_finish_time(store, run):
    with closing(store.create_run({}, task_id="task")) as newer:
        for finished in (newer, run):
            finished.set_status(Status.SUCCEEDED)
    store.keep_latest_runs("task", 1)
    assert [info.id for info in store.list_runs()] == [run.id]
