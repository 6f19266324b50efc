"""Which old runs are deleted."""

import asyncio
from contextlib import closing
from pathlib import Path

import orjson
import pytest
from scrapy.extensions.feedexport import S3FeedStorage
from scrapy.settings import Settings

from legacy_crawler.feeds import planning, write_feeds
from legacy_crawler.feeds.retention import delete_old_runs
from legacy_crawler.profiles import apply_profiles
from legacy_crawler.store import Status, Store, schema
from legacy_crawler.store.key_value_store import KeyValueStore
from tests.support.stored_runs import build_page_record

OVERWRITE = {"mode": "overwrite"}
GZIP = {"format": "jsonl", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}


@pytest.fixture
def store(tmp_path):
    with Store(str(tmp_path / "storage")) as opened:
        yield opened


@pytest.fixture
def finish_run(store, create_feeds):
    """`finish_run(FEEDS)` stores a successful run of one task, and writes its feeds."""

    def finish_run(feed_settings):
        with closing(store.create_run({}, task_id="task")) as run:
            record = orjson.dumps(build_page_record(run.id))
            with run.database.write() as connection:
                rows = [{"run": run.number, "position": n, "record": record} for n in range(3)]
                connection.execute(schema.records.insert(), rows)
                connection.execute(schema.progress.update().values(records=3))
            feeds = create_feeds(feed_settings)
            for feed in feeds:
                feed.spider.run_id = run.id
            asyncio.run(write_feeds(feeds, run, partial=False, once=True))
            run.set_status(Status.SUCCEEDED)
        return run

    return finish_run


def count_remaining_runs(store, **explicit_settings):
    settings = Settings()
    settings.set("LEGACY_KEEP_RUNS", 0, "default")
    settings.setdict({"LEGACY_KEEP_EXPORTED_RUNS": 1} | explicit_settings, "cmdline")
    delete_old_runs(store, "task", settings)
    return store.count_runs()


@pytest.mark.parametrize(
    ("feeds", "is_deleted"),
    [
        ({"%(run_id)s.json": {}}, True),
        ({"appended.jsonl": {}}, True),
        ({"%(run_id)s-%(batch_id)d.gz": {"batch_item_count": 2, **GZIP}}, True),
        ({"s3://bucket/%(run_id)s.jsonl": OVERWRITE}, True),
        ({}, False),
        ({"overwritten.jsonl": OVERWRITE}, False),
        ({"s3://bucket/overwritten.jsonl": OVERWRITE}, False),
        ({"stdout:": {"format": "jsonl"}}, False),
        ({"%(run_id)s.csv": {}}, False),
        ({"%(run_id)s.json": {"fields": ["url"]}}, False),
        ({"%(run_id)s.json": {"view": {"limit": 2}}}, False),
        ({"%(run_id)s.json": {"view": {"omit": "type"}}}, False),
    ],
)
def test_old_run_is_deleted_only_if_a_feed_holds_its_records(
    store, finish_run, monkeypatch, feeds, is_deleted
):
    monkeypatch.setattr(planning, "_validate_destination", lambda *_: None)
    monkeypatch.setattr(S3FeedStorage, "__init__", lambda *_, **__: None)
    monkeypatch.setattr(S3FeedStorage, "store", lambda *_: None)
    finish_run(feeds)
    newest = finish_run(feeds)
    assert count_remaining_runs(store) == (1 if is_deleted else 2)
    assert store.list_runs()[0].id == newest.id


def test_run_with_data_outside_its_feed_is_kept(store, finish_run):
    feeds = {"%(run_id)s-%(batch_id)d.jsonl": {"batch_item_count": 2}}
    with_snapshot, with_value, with_lost_batch, _, _ = (finish_run(feeds) for _ in range(5))
    snapshot = {"position": 1, "request_id": "a", "name": "a", "url": "a", "html": b""}
    with closing(with_snapshot), with_snapshot.database.write() as connection:
        connection.execute(schema.snapshots.insert().values(run=with_snapshot.number, **snapshot))
    with closing(with_value):
        KeyValueStore(with_value).set_value("key", b"value", "text/plain")
    Path(f"{with_lost_batch.id}-1.jsonl").unlink()
    assert count_remaining_runs(store) == 4


@pytest.mark.parametrize(("keep_runs", "expected"), [(0, 3), (2, 2)])
def test_explicit_keep_runs_overrides_keep_exported_runs(store, finish_run, keep_runs, expected):
    for feeds in ({}, {"a.jsonl": {}}, {}):
        finish_run(feeds)
    assert count_remaining_runs(store, LEGACY_KEEP_RUNS=keep_runs) == expected


def test_scrapyd_profile_deletes_only_exported_runs():
    settings = Settings()
    apply_profiles(settings, "scrapyd")
    assert (settings["LEGACY_KEEP_RUNS"], settings["LEGACY_KEEP_EXPORTED_RUNS"]) == (None, 10)
