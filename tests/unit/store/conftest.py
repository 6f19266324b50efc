"""Every test that uses these fixtures runs on SQLite and on PostgreSQL."""

from contextlib import closing

import pytest

from legacy_crawler.store import Store, schema
from legacy_crawler.store.database import Database
from legacy_crawler.store.migrations import FORMAT_VERSION, store_format


@pytest.fixture(scope="session")
def shared_postgres_url(postgres):
    """One database for all tests: deleting rows is much faster than creating a database."""
    url = postgres.create_database()
    Store(url).close()
    return url


def clear_store(url):
    with closing(Database(url)) as database, database.write() as connection:
        for table in (*schema.CATALOG.sorted_tables, *schema.RUN_DATA.sorted_tables):
            connection.execute(table.delete())
        connection.execute(store_format.update().values(version=FORMAT_VERSION))


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "storage")
    url = request.getfixturevalue("shared_postgres_url")
    clear_store(url)
    return url


@pytest.fixture
def store(location):
    with Store(location) as opened:
        yield opened


@pytest.fixture
def run(store):
    task = {"startUrls": ["http://a/"]}
    with closing(store.create_run(task, name="test", task_id="task")) as created:
        yield created
